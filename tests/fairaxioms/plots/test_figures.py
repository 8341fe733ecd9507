import subprocess
import sys

import matplotlib
import pytest

from allocators import InputError, Instance, Q, maximum_curve
from fairaxioms.plots import figure_bytes, save_figure
from fairaxioms.plots.frontier import frontier_figure
from fairaxioms.plots.geometry import geometry_figure
from fairaxioms.plots.reordering import reordering_figure

PAIR = Instance({"A": {"3/4": 4, "1/4": 4}, "B": {1: 4}})
THREE = Instance({"A": {1: 1, "2/3": 3, "1/3": 3, 0: 1}, "B": {"3/4": 4, "1/2": 2, "1/4": 4}})

pytestmark = pytest.mark.filterwarnings("error")


def legend(figure):
    (box,) = figure.legends or [figure.axes[0].get_legend()]
    return [text.get_text() for text in box.get_texts()]


def drawn(axes):
    return [line.get_xydata().tolist() for line in axes.lines]


def test_the_geometry_shows_the_curve_the_line_and_the_optimum():
    lines = drawn(geometry_figure(PAIR, 3).axes[0])
    assert [[0, 0], [0.75, 0.25], [1, 1]] in lines
    assert [[0, 0.75], [0.375, 0]] in lines
    assert lines[-1] == [[9 / 28, 3 / 28]]


def test_the_frontier_starts_at_its_limit_and_ends_at_one():
    fair, *_, even = drawn(frontier_figure(PAIR).axes[0])[:5]
    assert (fair[0], fair[-1]) == ([0, 6 / 7], [12, 1])
    assert (even[0], even[-1]) == ([0, 2 / 3], [12, 1])


def test_the_reordered_border_visits_every_corner():
    path = reordering_figure(THREE, "A").axes[2].collections[0].get_segments()
    ends = [segment[1].tolist() for segment in path]
    for corner in maximum_curve(THREE)[1:]:
        assert pytest.approx([float(value) for value in corner]) in ends


@pytest.mark.parametrize(
    ("population", "k"),
    [
        ({"A": {0: 2}, "B": {0: 1}}, 1),
        ({"A": {1: 2}}, 2),
        ({"A": {"1/2": 1}}, 0),
        ({"A": {1: 2}, "B": {0: 3}}, 5),
        ({"A": {"1e-400": 10**9, 0: 1}, "B": {0: 1}}, "1/3"),
    ],
)
def test_degenerate_instances_are_drawn(population, k):
    for draw in (frontier_figure, geometry_figure):
        assert b"<svg" in figure_bytes(draw(Instance(population), k), "svg")


def test_labels_stay_text_and_no_global_setting_changes():
    names = ["$x$", "_x", r"$\broken{$", "<b>", "a\nb", "漢字"]
    before = matplotlib.rcParams.copy()
    figure = geometry_figure(Instance({name: {"3/4": 1, 0: 2} for name in names}), title=names[2])
    assert legend(figure)[:6] == ["$x$", "_x", r"$\broken{$", "<b>", r"a\nb", "漢字"]
    assert b"<b>" not in figure_bytes(figure, "svg")
    assert dict.items(matplotlib.rcParams) == dict.items(before)


def test_many_groups_are_all_drawn_and_the_limiting_one_is_named():
    population = {"g" * 99 + str(i): {Q(60 + i, 100): 50, 0: 50} for i in range(39)}
    figure = geometry_figure(Instance({**population, "limit": {"1/2": 1}}), 100)
    assert legend(figure)[5:7] == ["limit", "34 more groups"]
    assert len(figure.axes[0].collections[0].get_segments()) == 34
    figure.draw_without_rendering()
    assert figure.axes[0].get_legend().get_window_extent().x1 <= figure.bbox.x1


def test_many_buckets_give_a_bounded_number_of_points():
    instance = Instance({g: {Q(i, 6000 + g): 1 for i in range(6000)} for g in (1, 2)})
    for figure in (frontier_figure(instance), geometry_figure(instance, 9)):
        assert 500 < max(map(len, drawn(figure.axes[0]))) < 4100
    with pytest.raises(InputError, match="6,000 buckets"):
        reordering_figure(instance, 1)


@pytest.mark.parametrize(("name", "start"), [("a.png", b"\x89PNG"), ("a.PDF", b"%PDF")])
def test_the_name_chooses_the_format(tmp_path, name, start):
    save_figure(geometry_figure(PAIR), tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(start)


def test_a_figure_that_cannot_be_drawn_leaves_the_old_file(tmp_path):
    figure, path = geometry_figure(PAIR), tmp_path / "a.png"
    figure.text(0, 0, r"$\broken{$")
    path.write_text("old")
    with pytest.raises(ValueError, match="broken"):
        save_figure(figure, path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_pyplot_is_never_imported():
    code = (
        "import sys; from allocators import Instance; from fairaxioms.plots import figure_bytes;"
        "from fairaxioms.plots.frontier import frontier_figure as draw;"
        "figure_bytes(draw(Instance({0: {1: 1}})), 'svg');"
        "print('matplotlib.pyplot' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
