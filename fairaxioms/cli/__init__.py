"""The command line. Each command is the function of the same name in its own module.

Command modules import heavy libraries inside their functions, so that `--help` is quick.
"""

import importlib
import io
import sys
import traceback
from itertools import chain
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from allocators.errors import InputError, MissingExtraError
from fairaxioms.cli.instances import split_fico
from fairaxioms.cli.options import spread
from fairaxioms.cli.output import BAD_INPUT, INTERNAL_ERROR, emit, tell
from fairaxioms.cli.parsing import StrictCommand, printing_as_a_result
from fairaxioms.cli.signals import stopping_in_order

_COMMANDS = {
    "Does my rule have a paradox?": ("check", "prove", "replay"),
    "How bad is it?": ("measure",),
    "Could any rule do better?": ("exists", "frontier", "geometry", "theorems"),
    "How do I allocate fairly?": ("allocate", "draw", "waitlist", "admit"),
}


class _ByQuestion(TyperGroup):
    """Lists each command under the question that it answers."""

    # Any, because newer typers keep click's classes private.
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        with printing_as_a_result():
            return super().parse_args(ctx, args)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for question, names in _COMMANDS.items():
            formatter.write(f"\n{question}\n")
            with formatter.indentation():
                formatter.write_dl(
                    [(n.ljust(width), self.commands[n].get_short_help_str(200)) for n in names]
                )


def _version(asked: bool) -> None:
    if asked:
        from axioms import __version__

        emit(f"fairaxioms {__version__}")
        raise typer.Exit


def build_app(first_word: str = "") -> typer.Typer:
    """If the first word typed is a command, the others are not loaded."""
    app = typer.Typer(
        cls=_ByQuestion,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )

    @app.callback()
    def fairaxioms(
        version: Annotated[
            bool,
            typer.Option(
                "--version", callback=_version, is_eager=True, help="Show the version and exit."
            ),
        ] = False,
    ) -> None:
        """Exact fair allocators, and a checker that finds paradoxes in any allocation rule."""

    names = list(chain.from_iterable(_COMMANDS.values()))
    for name in [first_word] if first_word in names else names:
        command = getattr(importlib.import_module(f"{__name__}.{name}"), name)
        app.command(name, cls=StrictCommand)(spread(command))
    return app


def main(arguments: list[str] | None = None) -> None:
    """Run a command. Always ends in SystemExit."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        with stopping_in_order():
            words = split_fico(sys.argv[1:] if arguments is None else arguments)
            build_app(*words[:1])(words, prog_name="fairaxioms")
    except (InputError, MissingExtraError) as error:
        tell(f"Error: {error}")
        sys.exit(BAD_INPUT)
    except Exception:
        tell(traceback.format_exc())
        tell("Internal error: this is a fault in fairaxioms itself. Please report the text above.")
        sys.exit(INTERNAL_ERROR)
