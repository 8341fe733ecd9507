"""What holds for the words typed after any command."""

import io
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any

from typer.core import TyperCommand

from allocators.errors import InputError
from fairaxioms.cli.help import write_by_heading
from fairaxioms.cli.output import write_out


class StrictCommand(TyperCommand):
    """A command in which no value silently replaces an earlier one."""

    # Any, because newer typers keep click's classes private.
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        values, _, typed = self.make_parser(ctx).parse_args(list(args))
        for option, times in Counter(typed).items():
            if times > 1 and not ctx.resilient_parsing:
                _refuse_repeat(option, times, values)
        with printing_as_a_result():
            return super().parse_args(ctx, args)

    def format_options(self, ctx: Any, formatter: Any) -> None:
        if any("--call" in one.opts for one in self.params):
            write_by_heading(self.get_params(ctx), ctx, formatter)
        else:
            super().format_options(ctx, formatter)


def _refuse_repeat(option: Any, times: int, values: dict[str, Any]) -> None:
    """A repeatable option whose values are written NAME=VALUE takes one value for each name."""
    flag = max(option.opts, key=len)
    if not (option.multiple or option.is_flag):
        raise InputError(f"{flag} takes one value, and was given {times}. Keep the one you mean.")
    if option.multiple and "=" in (option.metavar or ""):
        names = Counter(
            value.partition("=")[0].strip() if "=" in value else "" for value in values[option.name]
        )
        name, times = names.most_common(1)[0]
        if times > 1:
            whose = f"for {name!r}" if name else "without a name"
            raise InputError(
                f"{flag} takes one value {whose}, and was given {times}. Keep the one you mean."
            )


@contextmanager
def printing_as_a_result() -> Iterator[None]:
    """Send what Typer prints itself, such as --help, the way that reports a failure to write."""
    printed = io.StringIO()
    try:
        with redirect_stdout(printed):
            yield
    finally:
        if text := printed.getvalue():
            write_out(text.encode(errors="backslashreplace"))
