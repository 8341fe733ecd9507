"""Each group's rates under decisions that were already made."""

from typing import TYPE_CHECKING

from allocators.labels import group_name
from fairaxioms.plots import style

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from fairaxioms.decisions.decided import Decided

_MOST_GROUPS = 20


def rates_figure(decided: "Decided") -> "Figure":
    """Each group's true-positive and false-positive rate; the largest groups, if there are many."""
    groups = sorted(decided.groups, key=lambda row: -row.people)[:_MOST_GROUPS]
    figure, (axes,) = style.new_figure(6.4, 1.4 + 0.45 * len(groups))
    entries = []
    for offset, colour, label, rates in (
        (-0.19, style.BLUE, "of the positives", [row.true_positive_rate for row in groups]),
        (0.19, style.ORANGE, "of the others", [row.false_positive_rate for row in groups]),
    ):
        heights = [index + offset for index in range(len(groups))]
        bars = axes.barh(heights, [100 * float(rate or 0) for rate in rates], 0.36, color=colour)
        texts = ["nobody" if rate is None else f"{float(rate):.1%}" for rate in rates]
        axes.bar_label(bars, texts, padding=3, size=style.FONT_SIZE - 1)
        entries.append((bars[0], label))
    labels = [style.short_label(group_name(row.group), 30) for row in groups]
    axes.set_yticks(range(len(groups)), labels, parse_math=False)
    axes.invert_yaxis()
    axes.set_xlim(0, 110)
    axes.grid(axis="y", visible=False)
    style.label_axes(axes, x="part that got a place (%)", title="Who was chosen")
    style.add_legend(figure, entries, loc="outside lower center", ncols=2)
    return figure
