"""What allocate, draw and waitlist share: their checks before the work, and their output."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from allocators import InputError, Rule
from fairaxioms.cli.output import UNEXPECTED, emit, progress_bar, protect, tell
from fairaxioms.cli.table_options import TableOptions

if TYPE_CHECKING:
    from fairaxioms.decisions.columns import Decision
    from fairaxioms.decisions.record import Record


@contextmanager
def deciding(
    rule: str | None,
    inputs: Sequence[Path | None],
    table: Path | None,
    *others: Path | None,
    timeout: float | None = None,
) -> Iterator[Rule]:
    """Check the outputs first, then yield the rule, and set the exit status if it fails."""
    from fairaxioms.tables.writing import output_kind  # first, as it names a missing extra

    # isort: split
    from fairaxioms.decisions.record import MismatchError
    from fairaxioms.decisions.shares import RuleError, supervised_rule
    from fairaxioms.user_code.loading import source_file

    protect([*inputs, source_file(rule or "")], [table, *others])
    output_kind(table)
    try:
        with supervised_rule(rule or "eo_ranked", timeout) as chosen:
            yield chosen
    except (MismatchError, RuleError) as error:
        tell(f"Error: {error}")
        raise typer.Exit(UNEXPECTED) from None


def deliver(
    decision: "Decision", output: Path | None, summary: str, warnings: Iterable[str]
) -> None:
    """Write the table, then the summary and the warnings."""
    from axioms.results.files import write_whole
    from fairaxioms.tables.writing import output_kind, write_table

    content, notes = write_table(decision.header(), decision.columns(), output_kind(output))
    if output is not None:
        write_whole(output, content)
    elif sys.stdout.isatty():
        emit(content.decode().removesuffix("\n"))
    else:
        sys.stdout.flush()
        sys.stdout.buffer.write(content)
        sys.stdout.buffer.flush()
    tell(summary)
    for warning in (*warnings, *decision.warnings(), *notes):
        tell(f"Warning: {warning}")


def repeat_record(
    kind: str,
    path: Path,
    file: Path,
    table_options: TableOptions,
    rule: Rule | None,
    fixed: Iterable[object],
) -> tuple["Decision", str]:
    """Verify a record. `fixed` holds the options that it settles, each None unless it was given."""
    from fairaxioms.decisions.record import read_record, repeat

    if set(table_options.given()) - {"--history"} or any(option is not None for option in fixed):
        raise InputError("With --verify, the record gives the seed, k and columns: leave them out.")
    record = read_record(path)
    if record.kind != kind:
        raise InputError(f"{path} is the record of a {record.kind}: use fairaxioms {record.kind}.")
    with progress_bar() as update:
        decision = repeat(
            record, file, table_options.history, rule, lambda *done: update("ranking", *done)
        )
    return decision, _verified(record, rule is not None)


def _verified(record: "Record", rule_given: bool) -> str:
    places = "" if record.k is None else f", k = {record.k}"
    given = f"this table, {record.rule}{places} and seed {record.seed}"
    text = f"Verified: {given} give the recorded result."
    if record.built_in or rule_given:
        return text
    return (
        f"{text}\nThe shares are the record's own. Give --rule to check that the rule gives them."
    )
