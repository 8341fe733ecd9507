"""Turning a figure into a file, whole or not at all."""

import io
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

from allocators import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DOTS_PER_INCH = 200

_UNDATED: dict[str, dict[str, None]] = {
    "png": {},
    "svg": {"Date": None},
    "pdf": {"CreationDate": None},
}


def plot_format(path: str | Path) -> str:
    """The format that a file name asks for. Call it before any long work."""
    kind = Path(path).suffix.lower().removeprefix(".")
    if kind not in _UNDATED:
        raise InputError(f"Cannot draw {path}: the name must end in .png, .svg or .pdf.")
    return kind


def figure_bytes(figure: "Figure", kind: str) -> bytes:
    """The figure as the content of a "png", "svg" or "pdf" file."""
    content = io.BytesIO()
    with warnings.catch_warnings():
        # A letter that the font lacks is drawn as a box, which says as much as the warning.
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        figure.savefig(content, format=kind, dpi=DOTS_PER_INCH, metadata=_UNDATED[kind])
    return content.getvalue()


def save_figure(figure: "Figure", path: str | Path) -> None:
    """Write a .png, .svg or .pdf file. If drawing fails, an existing file is left as it was."""
    from axioms.files import write_whole

    write_whole(path, figure_bytes(figure, plot_format(path)))
