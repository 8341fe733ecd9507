"""Filling a template. Jinja escapes every value, and a page has no script and no links out."""

import base64
import re
from pathlib import Path
from typing import TYPE_CHECKING

from allocators.errors import require
from allocators.labels import group_name, printable
from axioms import __version__
from axioms.files import write_whole
from axioms.reporting import Code, TextTable, as_html, count, listing, people
from fairaxioms.plots import figure_bytes
from fairaxioms.report.pictures import percent

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Control characters, and those that turn the direction of the text that follows.
_STEERING = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def require_libraries() -> None:
    """Name a missing extra before a long search, not after it."""
    for library in ("jinja2", "matplotlib"):
        require(library, "plots")


def fill(template: str, path: Path, **values: object) -> None:
    """Write a page from a template in this folder. Each extends frame.html, which needs `seed`."""
    jinja2 = require("jinja2", "plots")
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(percent=percent, name=group_name, people=people, listing=listing)
    environment.filters.update(amount=lambda value: f"{float(value):,.1f}", counted=count)
    # The renderer of documents escapes all text itself, so Jinja must not do so again.
    markup = require("markupsafe", "plots").Markup
    environment.globals.update(
        document=lambda *blocks: markup(as_html(blocks)), Code=Code, TextTable=TextTable
    )
    page = environment.get_template(template).render(version=__version__, **values)
    page = _STEERING.sub(lambda found: printable(found[0]), page)
    write_whole(path, page.encode(errors="backslashreplace"))


def embedded(figure: "Figure") -> str:
    """A figure as the address of an image that is inside the page."""
    return f"data:image/png;base64,{base64.b64encode(figure_bytes(figure, 'png')).decode()}"
