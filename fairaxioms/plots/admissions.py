"""Score intervals against the boundary (the paper's Figure 1), and cost against unfairness."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from allocators import InputError, Q
from allocators.admissions import Certificate, Solution, tradeoff
from allocators.admissions.curve import Point
from allocators.admissions.priority import falling
from fairaxioms.admissions.wording import CRITERION_NAMES, decimal
from fairaxioms.plots import style
from fairaxioms.plots.style import add_legend, label_axes, new_figure, short_label

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_NAMED = 40
_MOST_AS_VECTORS = 1_000
_KINDS = {
    "admit": ("safe to admit", style.BLUE, "^"),
    "fraction": ("safe fraction", style.GREEN, "D"),
    "deny": ("safe to deny", style.INK, "v"),
    "near_boundary": ("review: near the boundary", style.ORANGE, "o"),
    "wide_interval": ("review: wide interval", style.PURPLE, "s"),
    "uncertified": ("estimated score, not certified", style.GREY, "o"),
}


def admissions_figure(solution: Solution, certificate: Certificate) -> "Figure":
    """Both panels, or the scores alone if the criterion is none."""
    problem = solution.problem
    height = max(4.4, 1.8 + 0.17 * min(len(problem.types), _MOST_NAMED))
    panels = 1 + bool(problem.metrics)
    figure, axes = new_figure(1.6 + 4.6 * panels, min(height, 8), columns=panels)
    try:
        _draw_scores(axes[0], solution, certificate)
        if problem.metrics:
            _draw_tradeoff(axes[1], solution)
    except OverflowError:
        raise InputError("The numbers are too large to draw. Use larger units.") from None
    return figure


def _draw_scores(axes: "Axes", solution: Solution, certificate: Certificate) -> None:
    types, decisions = solution.problem.types, certificate.decisions
    scores = [decision.score for decision in decisions] or solution.scores
    ranges: list[tuple[Q, Q]] = [d.score_range for d in decisions] or [(s, s) for s in scores]
    kinds = [str(d.cause or d.verdict) for d in decisions] or ["uncertified"] * len(types)
    order, few = falling(scores), len(types) <= _MOST_NAMED
    dense = len(types) > _MOST_AS_VECTORS

    entries: list[style.LegendEntry] = []
    for kind, (name, colour, marker) in _KINDS.items():
        if not (rows := [(rank, i) for rank, i in enumerate(order, 1) if kinds[i] == kind]):
            continue
        ranks = [rank for rank, _ in rows]
        lows, highs = ([float(ranges[i][end]) for _, i in rows] for end in (0, 1))
        look: dict[str, Any] = {"color": colour, "rasterized": dense}
        axes.hlines(ranks, lows, highs, linewidth=1.6 if few else 0.4, **look)
        dots = [float(scores[i]) for _, i in rows]
        (dot,) = axes.plot(dots, ranks, marker, markersize=5 if few else 1.5, **look)
        entries.append((dot, name))

    low, high = certificate.boundary if decisions else (solution.boundary, solution.boundary)
    if low is not None and high is not None:
        band = axes.axvspan(
            float(low), float(high), facecolor=style.GRID, edgecolor=style.GREY, zorder=0.8
        )
        entries.append((band, "range of the boundary" if low < high else "boundary"))
    axes.use_sticky_edges = False
    axes.set_ylim(len(types) + 0.7, 0.3)
    axes.grid(axis="y", visible=False)
    if few:
        names = [
            f"{short_label(types[i].name, 32)} ({short_label(types[i].group, 12)})" for i in order
        ]
        axes.set_yticks(range(1, len(types) + 1), names, parse_math=False, usetex=False)
    test = "the sound test" if certificate.test == "sound" else "the paper's test"
    label_axes(
        axes,
        x="adjusted score" if solution.problem.metrics else "efficiency score",
        y="" if few else "types, by falling score",
        title=f"Decisions, by {test}" if decisions else "Scores and the boundary",
    )
    _legend_below(axes, entries, ncols=2, markerscale=1 if few else 3)


def _draw_tradeoff(axes: "Axes", solution: Solution) -> None:
    points, complete = tradeoff(solution.problem)
    gaps, costs = [float(p.gap) for p in points], [float(p.cost) for p in points]
    (curve,) = axes.plot(gaps, costs, ".-", color=style.BLUE, linewidth=1.4, markersize=4)
    entries = [(curve, "optima as eta grows" + " (sampled)" * (not complete))]
    _note(axes, points[0], "eta 0" if len(points) > 1 else "any eta", (0, 9), "center")
    if len(points) > 1:
        closing = solution.threshold if points[-1].gap == 0 else None
        text = f"eta* = {decimal(closing)}" if isinstance(closing, Q) else "large eta"
        _note(axes, points[-1], text, (9, 2), "left")

    ring: dict[str, Any] = {"markersize": 9, "fillstyle": "none"}
    (dot,) = axes.plot(float(solution.gap), float(solution.cost), "o", color=style.INK, **ring)
    entries.append((dot, f"optimal at eta {decimal(solution.problem.eta)}"))
    if (paper := solution.paper) is not None and paper.objective > solution.objective:
        # A far-off point would flatten the curve, so it is named in the legend and not drawn.
        near = paper.cost - points[0].cost <= 3 * (points[-1].cost - points[0].cost)
        where = ([float(paper.gap)], [float(paper.cost)]) if near else ([], [])
        (cross,) = axes.plot(*where, "X", color=style.RED, **ring)
        figures = f"off the chart: gap {decimal(paper.gap, 3)}, cost {decimal(paper.cost)}"
        entries.append((cross, "the paper's policy" if near else f"the paper's is {figures}"))
    axes.margins(0.1)
    axes.ticklabel_format(useOffset=False)
    name = CRITERION_NAMES[solution.problem.criterion]
    label_axes(axes, x="unfairness (gap between groups)", y="cost", title=f"The price of {name}")
    _legend_below(axes, entries, ncols=1)


def _note(axes: "Axes", point: Point, text: str, offset: tuple[int, int], side: str) -> None:
    axes.annotate(
        text,
        (float(point.gap), float(point.cost)),
        xytext=offset,
        textcoords="offset points",
        horizontalalignment=side,
        fontsize=style.FONT_SIZE - 1,
        color=style.INK,
    )


def _legend_below(axes: "Axes", entries: Sequence[style.LegendEntry], **more: object) -> None:
    below = -0.45 / (axes.figure.bbox.height / axes.figure.dpi - 1.4)
    add_legend(axes, entries, loc="upper center", bbox_to_anchor=(0.5, below), **more)
