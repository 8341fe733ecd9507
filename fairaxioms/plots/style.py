"""One look for every figure, set on each figure itself and never globally."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, SupportsFloat, TypeAlias

from allocators.errors import require
from allocators.labels import printable

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.legend import Legend

LegendEntry: TypeAlias = tuple["Artist", str]

# Okabe and Ito's colours, which stay apart under colour blindness.
BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PURPLE, SKY = "#CC79A7", "#56B4E9"
COLOURS = (BLUE, ORANGE, PURPLE, SKY, RED, GREEN)
INK, GREY, GRID = "#1a1a1a", "#8c8c8c", "#e6e6e6"

FONT_SIZE = 9
LONGEST_LABEL = 60


def new_figure(
    width: float = 6.4, height: float = 4.0, *, rows: int = 1, columns: int = 1, **grid: Any
) -> "tuple[Figure, list[Axes]]":
    """A figure of this size in inches, and its styled panels, row by row."""
    figure = require("matplotlib.figure", "plots").Figure(
        figsize=(width, height), layout="constrained", facecolor="white"
    )
    panels = list(figure.subplots(rows, columns, squeeze=False, **grid).flat)
    for axes in panels:
        axes.spines[["top", "right"]].set_visible(False)
        axes.spines[["left", "bottom"]].set_color(GREY)
        axes.tick_params(color=GREY, labelcolor=INK, labelsize=FONT_SIZE - 1, length=3)
        axes.grid(color=GRID, linewidth=0.6)
        axes.set_axisbelow(True)
    return figure, panels


def label_axes(axes: "Axes", *, x: str = "", y: str = "", title: str = "") -> None:
    """Name the axes and the panel. The words are drawn as they are, never read as TeX."""
    plain: dict[str, Any] = {"parse_math": False, "usetex": False, "color": INK}
    axes.set_xlabel(x, fontsize=FONT_SIZE, **plain)
    axes.set_ylabel(y, fontsize=FONT_SIZE, **plain)
    axes.set_title(title, loc="left", fontsize=FONT_SIZE + 1, **plain)


def say(axes: "Axes", note: str) -> None:
    """Words in the middle of a panel that has nothing to show."""
    axes.text(0.5, 0.5, note, ha="center", transform=axes.transAxes, size=FONT_SIZE)


def mark_budget(axes: "Axes", k: SupportsFloat) -> "Artist":
    return axes.axvline(float(k), color=GREY, linewidth=1, dashes=(2, 2))


def short_label(text: str, longest: int = LONGEST_LABEL) -> str:
    """A user's text on one line, cut in the middle if it would crowd out the plot."""
    text = printable(text)
    half = (longest - 1) // 2
    return text if len(text) <= longest else f"{text[:half]}…{text[-half:]}"


def add_legend(
    owner: "Axes | Figure", entries: Sequence[LegendEntry], **placement: Any
) -> "Legend":
    """A legend of (artist, label) pairs, in which `$x$` stays text and `_x` is not dropped."""
    options = {"frameon": False, "fontsize": FONT_SIZE - 1, "labelcolor": INK, **placement}
    legend = owner.legend([artist for artist, _ in entries], ["-"] * len(entries), **options)
    for text, (_, label) in zip(legend.get_texts(), entries, strict=True):
        text.set(text=short_label(label), parse_math=False, usetex=False)
    return legend
