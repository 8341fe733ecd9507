from allocators import Instance
from fairaxioms.plots.geometry import geometry_figure


def test_combined_group_names_are_shown_whole():
    groups = [("African-American", sex, "Greater than 45") for sex in ("Female", "Male")]
    figure = geometry_figure(Instance({group: {"3/4": 4, "1/4": 4} for group in groups}), 3)
    figure.draw_without_rendering()
    legend = figure.axes[0].get_legend()
    assert [text.get_text() for text in legend.get_texts()[:2]] == list(map(" / ".join, groups))
    assert legend.get_window_extent().x1 <= figure.bbox.x1
