"""Options that several commands share, so that each is spelt and explained once."""

import inspect
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, get_origin

import typer

from fairaxioms.cli.completion import COMPLETIONS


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
SheetOption = Annotated[
    str | None,
    typer.Option("--sheet", metavar="SHEET", help="A workbook's sheet, by name or number from 1."),
]
HistorySheetOption = Annotated[
    str | None, typer.Option("--history-sheet", metavar="SHEET", help="The same for --history.")
]
ReportOption = Annotated[
    Path | None, typer.Option("--report", help="Write one self-contained HTML page here.")
]


def spread(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer each dataclass parameter as its annotated fields, and gather them for the call."""
    parameters, bundles = [], {}
    for parameter in inspect.signature(command).parameters.values():
        if not is_dataclass(bundle := parameter.annotation):
            parameters.append(parameter.replace(kind=parameter.KEYWORD_ONLY))
            continue
        shown = [one for one in fields(bundle) if get_origin(one.type) is Annotated]
        bundles[parameter.name] = bundle, [one.name for one in shown]
        parameters += [
            inspect.Parameter(
                one.name, parameter.KEYWORD_ONLY, default=one.default, annotation=one.type
            )
            for one in shown
        ]

    for parameter in parameters:
        for info in getattr(parameter.annotation, "__metadata__", ()):
            info.autocompletion = info.autocompletion or COMPLETIONS.get(info.metavar)

    def gathered(**given: Any) -> None:
        for name, (bundle, names) in bundles.items():
            given[name] = bundle(**{field: given.pop(field) for field in names})  # type: ignore[operator]
        command(**given)

    gathered.__doc__ = command.__doc__
    gathered.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    gathered.__annotations__ = {one.name: one.annotation for one in parameters}
    return gathered
