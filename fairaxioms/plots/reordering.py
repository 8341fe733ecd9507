"""The paper's Figures 1 and 3: one group's buckets, its border, and Lemma 5's reordering."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, chain
from typing import TYPE_CHECKING, Any

from allocators import InputError, Instance, border, maximum_curve
from allocators.geometry import is_mixed
from allocators.labels import Group, group_name
from allocators.numbers import readable
from allocators.windows import Piece, pieces, windows
from fairaxioms.plots import style
from fairaxioms.plots.geometry import SHADE, coordinates, unit_square

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.typing import ColorType

__all__ = ["reordering_figure"]

MOST_BUCKETS = 1000
MOST_CORNERS = 1000
MOST_DOTS = 30


def reordering_figure(instance: Instance, group: Group) -> "Figure":
    """Three panels, in which each bucket of the group keeps its colour."""
    name = style.short_label(group_name(group), 24)
    if not is_mixed(instance, group):
        raise InputError(f"Group {name} has only positives or only negatives: nothing to reorder.")
    buckets, curve = instance.buckets_of(group), maximum_curve(instance)
    if len(buckets) > MOST_BUCKETS or len(curve) > MOST_CORNERS:
        raise InputError(
            f"Group {name} has {len(buckets):,} buckets and the maximum curve {len(curve):,} "
            f"corners. The limits for a reordering are {MOST_BUCKETS:,} and {MOST_CORNERS:,}."
        )
    figure, (bars, in_order, reordered) = style.new_figure(10.0, 3.7, columns=3)
    colours = _colours(len(buckets))

    style.label_axes(bars, x="people, by falling p", y="probability p", title=f"(a) Group {name}")
    sizes = [float(bucket.size) for bucket in buckets]
    starts = list(accumulate(sizes, initial=0.0))
    heights = [float(bucket.probability) for bucket in buckets]
    placed: dict[str, Any] = {"x": starts[:-1], "width": sizes, "align": "edge", "linewidth": 0}
    bars.bar(height=1, color=colours, alpha=0.22, **placed)
    positives = bars.bar(height=heights, color=colours, **placed)
    bars.set(xlim=(0, starts[-1]), ylim=(0, 1), box_aspect=1)
    bars.xaxis.set_major_formatter("{x:,.10g}")
    bars.locator_params(axis="x", nbins=4, integer=True)
    bars.grid(visible=False)

    vertices = border(instance, group)
    for axes, title, path in (
        (in_order, "(b) Its border", pieces(vertices)),
        (reordered, "(c) Reordered to visit each corner", chain(*windows(vertices, curve))),
    ):
        unit_square(axes, title)
        axes.fill(*coordinates(vertices), color=SHADE, linewidth=0, zorder=0.4)
        _draw_path(axes, path, colours)
        dots = "o" if len(curve) <= MOST_DOTS else ""
        (line,) = axes.plot(
            *coordinates(curve), color=style.INK, linewidth=0.9, marker=dots, ms=3, clip_on=False
        )

    shown = range(len(buckets)) if len(buckets) <= len(style.COLOURS) else (0, len(buckets) - 1)
    entries = [(positives[i], f"p = {readable(buckets[i].probability, 12)}") for i in shown]
    style.add_legend(
        figure, [*entries, (line, "maximum curve")], loc="outside lower center", ncols=7
    )
    return figure


def _colours(count: int) -> list["ColorType"]:
    from matplotlib import colormaps

    if count <= len(style.COLOURS):
        return list(style.COLOURS[:count])
    return [colormaps["viridis"](0.92 * index / (count - 1)) for index in range(count)]


def _draw_path(axes: "Axes", path: Iterable[Piece], colours: Sequence["ColorType"]) -> None:
    from matplotlib.collections import LineCollection

    x = y = 0.0
    segments, used = [], []
    for bucket, length, slope in path:
        start = x, y
        x, y = x + float(length * (1 - slope)), y + float(length * slope)
        segments.append([start, (x, y)])
        used.append(colours[bucket])
    lines = LineCollection(segments, colors=used, linewidths=2.6, capstyle="round", clip_on=False)
    axes.add_collection(lines, autolim=False)
