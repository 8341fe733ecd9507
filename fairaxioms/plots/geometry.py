"""The paper's Figure 2: the groups' regions, the maximum curve, the budget line and the optimum."""

from typing import TYPE_CHECKING, Any

from allocators import Instance, Q, best_signature, border, maximum_curve
from allocators.allocation import budget
from allocators.geometry import Chain, is_mixed, limiting_groups
from allocators.labels import Group, group_name
from fairaxioms.plots import style

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

__all__ = ["geometry_figure"]

RESOLUTION = 2000
MOST_DOTS = 16
SHADE = "#eeeeee"

_GROUP_COLOURS = (style.BLUE, style.ORANGE, style.PURPLE, style.SKY, style.RED, "#7A5195")
_INCHES_A_LETTER = 0.07


def geometry_figure(instance: Instance, k: object = None, *, title: str = "") -> "Figure":
    """The signatures that each group can reach and, if `k` is given, the best fair one.

    Six groups have colours of their own, first those that limit the optimum. The rest are grey.
    """
    k = None if k is None else budget(instance, k)
    figure, (axes,) = style.new_figure(7.0, 4.4)
    unit_square(axes, title)
    entries = _draw_groups(axes, instance, k)

    xs, ys = coordinates(maximum_curve(instance))
    (region,) = axes.fill(xs, ys, color=SHADE, linewidth=0, zorder=0.4)
    (curve,) = axes.plot(xs, ys, color=style.INK, linewidth=0.9, zorder=2.6, clip_on=False)
    entries += [(region, "within every group's reach"), (curve, "maximum curve")]
    if k is not None:
        entries += _draw_budget(axes, instance, k)
    extra_letters = max(0, *(len(label) - 28 for _, label in entries))
    figure.set_figwidth(figure.get_figwidth() + extra_letters * _INCHES_A_LETTER)
    style.add_legend(axes, entries, loc="upper left", bbox_to_anchor=(1.03, 1), borderaxespad=0)
    return figure


def unit_square(axes: "Axes", title: str) -> None:
    """The axes of signatures, with the diagonal of uniform allocations."""
    style.label_axes(
        axes, x="x: mean share of positives", y="y: mean share of negatives", title=title
    )
    axes.set(xlim=(0, 1), ylim=(0, 1), aspect="equal", anchor="W")
    axes.plot([0, 1], [0, 1], color=style.GREY, linewidth=0.8)


def coordinates(chain: Chain) -> tuple[list[float], list[float]]:
    """A chain's x and y, less the vertices that are too close together to be seen."""
    xs, ys = [0.0], [0.0]
    for exact_x, exact_y in chain[1:-1]:
        x, y = float(exact_x), float(exact_y)
        if (x - xs[-1] + y - ys[-1]) * RESOLUTION >= 1:
            xs.append(x)
            ys.append(y)
    return [*xs, 1.0], [*ys, 1.0]


def _draw_groups(axes: "Axes", instance: Instance, k: Q | None) -> list[style.LegendEntry]:
    from matplotlib.collections import LineCollection

    limiting = set() if k is None else set(limiting_groups(instance, k))
    by_interest = sorted(
        instance.groups, key=lambda group: (group not in limiting, -instance.totals(group).size)
    )
    named = set(by_interest[: len(_GROUP_COLOURS)])
    entries: list[style.LegendEntry] = []
    for group in filter(named.__contains__, instance.groups):
        colour = _GROUP_COLOURS[len(entries)]
        xs, ys = coordinates(border(instance, group))
        axes.fill(xs, ys, color=colour, alpha=0.12, linewidth=0, zorder=0.3)
        dots = "o" if len(xs) <= MOST_DOTS else ""
        (line,) = axes.plot(xs, ys, color=colour, linewidth=2.2, marker=dots, ms=4, clip_on=False)
        entries.append((line, _label(instance, group)))
    if others := by_interest[len(named) :]:
        borders = [list(zip(*coordinates(border(instance, g)), strict=True)) for g in others]
        lines = LineCollection(borders, colors=style.GREY, linewidths=0.6, alpha=0.6, zorder=1.5)
        axes.add_collection(lines, autolim=False)
        entries.append((lines, f"{len(others):,} more group{'s' * (len(others) > 1)}"))
    return entries


def _label(instance: Instance, group: Group) -> str:
    if is_mixed(instance, group):
        return style.short_label(group_name(group), 44)
    name = style.short_label(group_name(group), 30)
    return f"{name} (only {'positives' if instance.totals(group).positives else 'negatives'})"


def _draw_budget(axes: "Axes", instance: Instance, k: Q) -> list[style.LegendEntry]:
    positives, negatives = instance.positives, instance.negatives
    # The line enters the square where negatives are served first, and leaves where positives are.
    ends: list[tuple[float, float]] = []
    for to_positives in (max(k - negatives, Q(0)), min(k, positives)):
        x = to_positives / positives if positives else len(ends)
        y = (k - to_positives) / negatives if negatives else len(ends)
        ends.append((float(x), float(y)))
    (line,) = axes.plot(*zip(*ends, strict=True), color=style.GREEN, linewidth=1.5, zorder=2.7)
    entries: list[style.LegendEntry] = [(line, f"budget line, k = {float(k):,.10g}")]
    if not (positives and negatives):
        # One rate is undefined, so no single point is the signature.
        rate = "x" if positives else "y"
        return [(line, f"{entries[0][1]}: {rate} = {float(k / instance.size):.4g}")]

    look: dict[str, Any] = {"mec": style.INK, "mew": 0.7, "clip_on": False, "zorder": 3}
    even = float(k / instance.size)
    (dot,) = axes.plot(even, even, "o", ms=5, mfc="white", **look)
    best_x, best_y = map(float, best_signature(instance, k))
    (star,) = axes.plot(best_x, best_y, "*", ms=13, mfc="#F0E442", **look)
    return [*entries, (dot, "uniform"), (star, f"optimum ({best_x:.4g}, {best_y:.4g})")]
