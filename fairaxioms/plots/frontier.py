"""The paper's Figure 4: the price of each axiom at every budget."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from allocators import Instance, Q, exact
from allocators.allocation import budget
from allocators.frontier import CURVES, ONE_LEAVER, Frontier
from fairaxioms.plots import style

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D

__all__ = ["frontier_figure"]

SAMPLES = 600
MOST_BREAKPOINTS = 2000
# The one-leaver bound passes over all buckets at each budget, so it gets fewer budgets if need be.
LEAVER_SAMPLES, FEWEST_LEAVER_SAMPLES, LEAVER_WORK = 120, 12, 1_000_000

# The last three curves often coincide, so each is drawn narrower than the one beneath it.
_LOOKS: dict[str, dict[str, Any]] = {
    "equalized_odds": {"color": style.BLUE, "linewidth": 2.2, "zorder": 2.2},
    "paper_bound": {"color": style.RED, "linewidth": 1.4, "dashes": (4, 2), "zorder": 2.5},
    "newcomer_bound": {"color": "#F3CF80", "linewidth": 4.5, "zorder": 2.1},
    "eo_banded": {"color": style.GREEN, "linewidth": 2.4, "dashes": (1, 1.6), "zorder": 2.3},
    "uniform": {"color": style.INK, "linewidth": 0.8, "zorder": 2.4},
}


def frontier_figure(source: Instance | Frontier, k: object = None, *, title: str = "") -> "Figure":
    """Each curve's efficiency as a ratio to greedy's. If `k` is given, that budget is marked."""
    frontier = source if isinstance(source, Frontier) else Frontier(source)
    figure, (axes,) = style.new_figure(6.4, 4.6)
    marked = [] if k is None else [budget(frontier.instance, k)]
    if entries := draw_frontier(axes, frontier, marked, title):
        style.add_legend(figure, entries, loc="outside lower center", handlelength=3.2)
    return figure


def draw_frontier(
    axes: "Axes", frontier: Frontier, marked: Sequence[Q], title: str
) -> list[style.LegendEntry]:
    instance = frontier.instance
    style.label_axes(axes, x="budget k", y="efficiency, as a ratio to greedy", title=title)
    axes.set_xlim(0, float(instance.size))
    axes.xaxis.set_major_formatter("{x:,.10g}")
    if not frontier.worst:
        style.say(axes, "Nobody can be positive, so every rule has efficiency 0.")
        return []

    budgets = _budgets(frontier)
    # The ratios are constant up to the first breakpoint, which gives their limit at k = 0.
    across = [0.0, *map(float, budgets)]
    entries: list[style.LegendEntry] = []
    for name, ratios in frontier.ratios(budgets).items():
        heights = [float(ratio) for ratio in (ratios[0], *ratios) if ratio is not None]
        (line,) = axes.plot(across, heights, **_LOOKS[name])
        entries.append((line, CURVES[name]))
    beside = list(CURVES).index("paper_bound") + 1
    entries.insert(beside, _draw_one_leaver(axes, frontier, budgets[0]))

    lowest = float(frontier.worst["uniform"].ratio)
    margin = max(1 - lowest, 0.02) / 9
    axes.set_ylim(max(0, lowest - max(margin, 0.02)), 1 + margin / 2)
    entries.append((_mark_worst(axes, frontier), "worst ratio over all budgets"))
    if lines := [style.mark_budget(axes, k) for k in marked]:
        entries.append((lines[0], "k = " + "; ".join(f"{float(k):,.10g}" for k in marked)))
    return entries


def _budgets(frontier: Frontier) -> list[Q]:
    """An even grid, the worst budgets, and the breakpoints, thinned out if there are many."""
    bends = frontier.breakpoints()
    return sorted(
        {
            *(frontier.instance.size * step / SAMPLES for step in range(1, SAMPLES + 1)),
            *(worst.k for worst in frontier.worst.values()),
            *bends[:: len(bends) // MOST_BREAKPOINTS + 1],
        }
    )


def _draw_one_leaver(axes: "Axes", frontier: Frontier, first: Q) -> tuple["Line2D", str]:
    instance, bound = frontier.instance, frontier.one_leaver
    count = max(min(LEAVER_WORK // len(instance.buckets), LEAVER_SAMPLES), FEWEST_LEAVER_SAMPLES)
    budgets = sorted({first, *(instance.size * step / count for step in range(1, count + 1))})
    best = frontier.efficiencies(budgets)["greedy"]
    heights = [
        float(exact(bound.estimate(k)) / most) for k, most in zip(budgets, best, strict=True)
    ]
    (line,) = axes.plot(
        [0.0, *map(float, budgets)],
        [heights[0], *heights],
        color=style.PURPLE,
        linewidth=1.4,
        zorder=2.45,
    )
    return line, ONE_LEAVER


def _mark_worst(axes: "Axes", frontier: Frontier) -> "Artist":
    marked = {
        (worst.k, worst.ratio): None
        for worst in (frontier.worst["equalized_odds"], frontier.worst["uniform"])
    }
    points = [(float(k), float(ratio)) for k, ratio in marked]
    for point, (k, _) in zip(points, marked, strict=True):
        on_the_left = 2 * k < frontier.instance.size
        axes.annotate(
            f"{point[1]:.4f}",
            point,
            xytext=(4 if on_the_left else -4, -5),
            textcoords="offset points",
            ha="left" if on_the_left else "right",
            va="top",
            size=style.FONT_SIZE - 1,
            color=style.INK,
        )
    (dots,) = axes.plot(
        *zip(*points, strict=True), "o", ms=4.5, mfc="white", mec=style.INK, clip_on=False, zorder=3
    )
    return dots
