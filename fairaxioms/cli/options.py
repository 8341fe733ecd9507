"""Options that several commands share, so that each is spelt and explained once."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import fields, is_dataclass
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated, Any, get_args, is_typeddict

import typer

from fairaxioms.cli.completion import COMPLETIONS
from fairaxioms.options import flag_name

RULE_HELP = "A built-in name, file.py:name or module:name."


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"


FormatOption = Annotated[
    Format,
    typer.Option("--format", case_sensitive=False, help="Words, or JSON with exact numbers."),
]


class DocumentFormat(StrEnum):
    """For a result that is worded as a document."""

    TEXT = "text"
    JSON = "json"
    LATEX = "latex"


DocumentFormatOption = Annotated[
    DocumentFormat,
    typer.Option(
        "--format", case_sensitive=False, help="Words, JSON with exact numbers, or a LaTeX file."
    ),
]
OutputOption = Annotated[
    Path | None,
    typer.Option("--output", "-o", help="Write the result here instead of to standard output."),
]
PlotOption = Annotated[
    Path | None, typer.Option("--plot", help="Draw the result in this .png, .svg or .pdf file.")
]
DataOption = Annotated[
    Path | None,
    typer.Option(
        "--data", metavar="FILE", help="Use the people in this table, or in file.py:name."
    ),
]
BudgetOption = Annotated[
    str | None, typer.Option("-k", metavar="K", help="With --data: this budget, not every one.")
]
ReportOption = Annotated[
    Path | None, typer.Option("--report", help="Write one self-contained HTML page here.")
]


def spread(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer each bundle of options as its single flags, and gather them again for the call.

    A bundle is a TypedDict from `fairaxioms.options`, or a dataclass of Typer's own options.
    """
    parameters: list[inspect.Parameter] = []
    bundles = {}
    for parameter in inspect.signature(command).parameters.values():
        if is_typeddict(bundle := parameter.annotation) or is_dataclass(bundle):
            bundles[parameter.name] = bundle
            parameters += _parameters(bundle)
        else:
            parameters.append(parameter.replace(kind=parameter.KEYWORD_ONLY))

    for parameter in parameters:
        for info in getattr(parameter.annotation, "__metadata__", ()):
            info.autocompletion = info.autocompletion or COMPLETIONS.get(info.metavar)

    def gathered(**given: Any) -> None:
        for name, bundle in bundles.items():
            values = {option: given.pop(option) for option in bundle.__annotations__}
            given[name] = _read(bundle, values) if is_typeddict(bundle) else bundle(**values)
        command(**given)

    gathered.__doc__ = command.__doc__
    gathered.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    gathered.__annotations__ = {one.name: one.annotation for one in parameters}
    return gathered


def _parameters(bundle: Any) -> Iterator[inspect.Parameter]:
    parameter = partial(inspect.Parameter, kind=inspect.Parameter.KEYWORD_ONLY)
    if is_dataclass(bundle):
        yield from (parameter(f.name, default=f.default, annotation=f.type) for f in fields(bundle))
        return
    for name, annotation in bundle.__annotations__.items():
        own_type, flag = get_args(annotation)
        option = typer.Option(
            *(flag.names or [flag_name(name)]),
            metavar=flag.metavar,
            help=flag.help,
            case_sensitive=False,
        )
        typed = (flag.typed or own_type) | None
        yield parameter(name, default=None, annotation=Annotated[typed, option])


def _read(bundle: Any, values: dict[str, Any]) -> dict[str, Any]:
    """The options that were given, each as its flag reads it."""
    return {
        name: get_args(bundle.__annotations__[name])[1].read(value)
        for name, value in values.items()
        if value is not None and value is not False and value != []
    }
