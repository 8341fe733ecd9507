"""Options that several commands share, so that each is spelt and explained once."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"


FormatOption = Annotated[
    Format,
    typer.Option("--format", case_sensitive=False, help="Words, or JSON with exact numbers."),
]
OutputOption = Annotated[
    Path | None,
    typer.Option("--output", "-o", help="Write the result here instead of to standard output."),
]
PlotOption = Annotated[
    Path | None, typer.Option("--plot", help="Draw the result in this .png, .svg or .pdf file.")
]
ReportOption = Annotated[
    Path | None, typer.Option("--report", help="Write one self-contained HTML page here.")
]
