"""What allocate, draw and waitlist share: their checks before the work, and their output."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import typer

from allocators import Rule
from fairaxioms.cli.output import (
    UNEXPECTED,
    emit,
    progress_bar,
    protect,
    tell,
    tell_warnings,
    write_out,
)
from fairaxioms.cli.table_options import Destination, GuaranteeOptions

if TYPE_CHECKING:
    from fairaxioms.tables.result import ResultTable


@contextmanager
def deciding(
    rule: str | None,
    guarantee: GuaranteeOptions,
    inputs: Sequence[Path | None],
    destination: Destination,
    *others: Path | None,
    timeout: float | None = None,
    tiers: str | None = None,
) -> Iterator[Rule]:
    """Check the outputs first, then yield the rule, and set the exit status if it fails."""
    destination.kind()  # first, as it names a missing extra
    from fairaxioms.decisions.guarantee import with_min_group
    from fairaxioms.decisions.record import MismatchError
    from fairaxioms.decisions.shares import RuleError, supervised_rule
    from fairaxioms.jobs.loading import source_file

    protect([*inputs, source_file(rule or "")], [destination.output, *others])
    try:
        with supervised_rule(guarantee.spec(rule, tiers), timeout) as chosen:
            yield with_min_group(chosen, guarantee.min_group)
    except (MismatchError, RuleError) as error:
        tell(f"Error: {error}")
        raise typer.Exit(UNEXPECTED) from None


class Account(NamedTuple):
    """What is said about a decision: in words, and as the fields of its JSON."""

    text: str
    warnings: Sequence[str]
    fields: Mapping[str, object]


def deliver(
    decision: "ResultTable",
    destination: Destination,
    account: Account,
    beforehand: Callable[[], Sequence[str]],
) -> None:
    """Write the table, then the summary and the warnings.

    `beforehand` writes any other files, once the table is known to fit its format and before
    anybody can see it. It returns its own warnings.
    """
    from fairaxioms.decisions.json_result import write_json
    from fairaxioms.tables.writing import write_table

    notes: list[str] = []
    if (kind := destination.kind()) == "json":
        content = write_json(decision, {**account.fields, "warnings": account.warnings})
    else:
        with progress_bar(or_lines=True) as update:
            header, columns, progress = (
                decision.header(),
                decision.columns(),
                partial(update, "writing"),
            )
            content, notes = write_table(header, columns, kind, decision.origin(), progress)
    notes += [*_hidden_column_notes(decision, kind), *beforehand()]
    try:
        _show(content, destination.output)
    finally:  # A reader such as `head` may have stopped early, and should still be warned.
        tell_warnings([*account.warnings, *notes], account.text)


def _hidden_column_notes(decision: "ResultTable", kind: str) -> Iterator[str]:
    origin, header = decision.origin(), decision.header()
    for position in origin.hidden_columns() if origin else ():
        fate = "stays hidden, but is still in the file" if kind == "xlsx" else "is in plain view"
        yield (
            f"The column {header[position]!r} is hidden in the table. In the result it {fate}. "
            "Delete it before you publish the result, unless everyone may read it."
        )


def _show(content: bytes, output: Path | None) -> None:
    if output is None and sys.stdout is not None and sys.stdout.isatty():
        emit(content.decode().removesuffix("\n"))
    else:
        write_out(content, output)
