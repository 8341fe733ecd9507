"""The frontier, and beside it what each gap buys at some budgets."""

from collections.abc import Sequence
from itertools import cycle
from typing import TYPE_CHECKING

from allocators import Q, exact
from allocators.frontier import Frontier
from allocators.gaps import ROUND_GAPS, GapPrices
from fairaxioms.plots import style
from fairaxioms.plots.frontier import draw_frontier

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Each point is an exact optimum, so a large population gets fewer of them.
MOST_SAMPLES, SAMPLING_WORK = 40, 200_000


def gaps_figure(frontier: Frontier, prices: Sequence[GapPrices]) -> "Figure":
    """Every one of `prices` must have some efficiency to compare with."""
    figure, (left, right) = style.new_figure(11.5, 4.8, columns=2)
    marked = [one.k for one in prices]
    entries = draw_frontier(left, frontier, marked, "What each axiom costs")
    style.add_legend(figure, entries, loc="outside lower left", handlelength=3.2)
    style.label_axes(
        right,
        x="gap allowed in each of the two rates, on a square-root scale",
        y="efficiency, as a ratio to greedy",
        title="What each gap buys",
    )
    widest = float(max(one.enough for one in prices)) or 0.1
    right.set_xscale("function", functions=(lambda x: x.clip(0) ** 0.5, lambda x: x**2))
    if len(ticks := [float(gap) for gap in ROUND_GAPS if gap <= widest]) > 2:
        right.set_xticks(ticks)
    right.set_xlim(0, min(1, 1.05 * widest))
    right.xaxis.set_major_formatter(lambda gap, _: f"{100 * gap:g}%")
    right.ticklabel_format(axis="y", useOffset=False)
    right.margins(y=0.1)
    entries = [
        _draw_budget(right, one, colour, labelled=len(prices) == 1)
        for one, colour in zip(prices, cycle(style.COLOURS))
    ]
    key = style.INK if len(prices) > 1 else style.COLOURS[0]
    (dashes,) = right.plot([], [], color=key, linewidth=1, dashes=(4, 2))
    entries.append((dashes, "equal opportunity, with any false-positive gap"))
    style.add_legend(figure, entries, loc="outside lower right", handlelength=3.2)
    return figure


def _draw_budget(
    axes: "Axes", prices: GapPrices, colour: str, *, labelled: bool
) -> style.LegendEntry:
    def ratio(efficiency: Q) -> float:
        return float(efficiency / prices.greedy)

    instance = prices.instance
    count = min(MOST_SAMPLES, SAMPLING_WORK // (len(instance.buckets) + len(instance.groups) ** 2))
    # Evenly spaced on the scale, and with few digits, which is quicker.
    gaps = {exact(f"{float(prices.enough) * (step / count) ** 2:.3g}") for step in range(count)}
    points = sorted(({gap: prices.at(gap) for gap in gaps} | prices.listed).items())
    across, up = [float(gap) for gap, _ in points], [ratio(value) for _, value in points]
    (line,) = axes.plot([*across, 1], [*up, 1], color=colour, linewidth=2)
    axes.axhline(ratio(prices.equal_opportunity), color=colour, linewidth=1, dashes=(4, 2))
    for gap, value in prices.listed.items():
        point = (float(gap), ratio(value))
        axes.plot(*point, "o", ms=4.5, mfc="white", mec=colour, clip_on=False, zorder=3)
        if labelled and gap < prices.enough:
            axes.annotate(
                f"{point[1]:.3f}",
                point,
                xytext=(5, -4),
                textcoords="offset points",
                va="top",
                size=style.FONT_SIZE - 1,
                color=style.INK,
                bbox={"color": "white", "pad": 0.5},
            )
    reached = f"as good as greedy from a gap of {float(100 * prices.enough):.3g}%"
    return line, f"k = {float(prices.k):,.10g}: {reached}"
