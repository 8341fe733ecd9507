"""From a `Page` to its file. Jinja escapes every value, and there is no script and no link out."""

import base64
import hashlib
import os
import re
from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from allocators.errors import require
from allocators.labels import printable
from axioms import __version__
from axioms.files import write_whole
from axioms.reporting import as_html
from fairaxioms.plots import figure_bytes
from fairaxioms.report.page import Chart, Page, Plot, label

if TYPE_CHECKING:
    from fairaxioms.population.loading import TablePopulation

# Control characters, and those that turn the direction of the text that follows.
_STEERING = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def require_libraries() -> None:
    """Name a missing extra before a long search, not after it."""
    for library in ("jinja2", "matplotlib"):
        require(library, "plots")


def write_page(
    path: Path, page: Page, population: "TablePopulation | None", inputs: Iterable[Path | None]
) -> None:
    """`inputs` are the files that the command read."""
    jinja2, markup = require("jinja2", "plots"), require("markupsafe", "plots").Markup
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.tests.update(
        chart=lambda block: isinstance(block, Chart), plot=lambda block: isinstance(block, Plot)
    )
    # The renderer of documents escapes all text itself, so Jinja must not do so again.
    environment.filters.update(html=lambda block: markup(as_html([block])), png=_png, label=label)
    content = environment.get_template("page.html").render(
        page=page, inputs=_hashes(population, inputs), today=date.today(), version=__version__
    )
    content = _STEERING.sub(lambda found: printable(found[0]), content)
    write_whole(path, content.encode(errors="backslashreplace"))


def _png(plot: Plot) -> str:
    return f"data:image/png;base64,{base64.b64encode(figure_bytes(plot.figure, 'png')).decode()}"


def _hashes(
    population: "TablePopulation | None", inputs: Iterable[Path | None]
) -> list[tuple[str, str | None]]:
    """Each input's name and SHA-256. A table has that of the bytes that were really read."""
    tables = [population.table, population.history] if population else []
    known = {Path(table.source): table.file_sha256 for table in tables if table is not None}
    return [(one.name, known.get(one) or _hash(one)) for one in dict.fromkeys(inputs) if one]


def _hash(path: Path) -> str | None:
    if not os.path.isfile(path):
        return None  # A pipe cannot be read again.
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
