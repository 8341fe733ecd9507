"""Where things go: results to standard output or a file, the rest to standard error."""

import errno
import io
import json
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from allocators.errors import InputError
from allocators.labels import columns, printable
from fairaxioms.cli.options import DocumentFormat, Format
from fairaxioms.decisions.keeping import holds_record, keeping, refuse_read_only
from fairaxioms.jobs import protection

if TYPE_CHECKING:
    from axioms.reporting import Document
    from fairaxioms.jobs.audits import Audited

__all__ = [
    "BAD_INPUT",
    "INTERNAL_ERROR",
    "UNDECIDED",
    "UNEXPECTED",
    "columns",
    "emit",
    "names_a_table",
    "progress_bar",
    "protect",
    "rendered",
    "sparing_a_record",
    "tell",
    "tell_table_warnings",
    "tell_warnings",
    "wants_json",
    "write_out",
]

UNEXPECTED = 1
BAD_INPUT = 2
UNDECIDED = 3
INTERNAL_ERROR = 70  # EX_SOFTWARE in sysexits.h.

_SECONDS_BETWEEN_LINES = 10


def protect(inputs: Iterable[Path | None], outputs: Sequence[Path | None]) -> None:
    """Refuse, before any work, an output that would destroy an input, code or a read-only file."""
    protection.protect(inputs, outputs)
    refuse_read_only(outputs)


@contextmanager
def sparing_a_record(output: Path) -> Iterator[None]:
    """If the file that the block replaces is the record of a draw, keep it under another name."""
    if not holds_record(output):
        yield
        return
    with keeping(output) as note:
        yield
    tell(f"Warning: {note}")


def tell(text: str) -> None:
    """Write a summary, warning or error to standard error, unless nobody reads that any more."""
    try:
        print(_harmless(text), file=sys.stderr)
    except OSError as error:
        if not _is_closed_pipe(error):
            raise
        # What is left in the buffer would fail again at exit, and change the exit status.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())


def _is_closed_pipe(error: OSError) -> bool:
    """Windows reports it as an invalid argument."""
    return error.errno in (errno.EPIPE, errno.EINVAL)


def tell_warnings(warnings: Sequence[str], summary: str = "") -> None:
    """Write any headline among the warnings, then the summary, then the other warnings."""
    from fairaxioms.population.warnings import Headline

    lines = [f"{warning}\n" for warning in warnings if isinstance(warning, Headline)]
    lines += [summary] * bool(summary)
    lines += [f"Warning: {warning}" for warning in warnings if not isinstance(warning, Headline)]
    for line in lines:
        tell(line)


def tell_table_warnings(population: "Audited") -> None:
    from fairaxioms.population.warnings import table_warnings

    tell_warnings(table_warnings(population))


def emit(result: str | dict[str, Any], output: Path | None = None) -> None:
    """Write a command's result, as text or as JSON."""
    text = _harmless(result) if isinstance(result, str) else json.dumps(result, indent=2)
    write_out(f"{text}\n".encode(), output)
    if names_a_table(output):
        tell(f"Warning: {output} has the name of a table, but this command's result is not one.")


def rendered(document: "Document", style: DocumentFormat) -> str:
    from axioms.reporting import as_latex, as_text

    return as_latex(document) if style is DocumentFormat.LATEX else as_text(document)


def wants_json(style: Format, output: Path | None) -> bool:
    """For a command whose result can also be a table, which the file's name then decides."""
    if style is Format.JSON and names_a_table(output):
        raise InputError(f"{output} is the name of a table, so leave out --format json.")
    return style is Format.JSON or (output is not None and output.suffix.lower() == ".json")


def names_a_table(output: Path | None) -> bool:
    return output is not None and output.suffix.lower() in (".csv", ".tsv", ".xlsx", ".parquet")


def write_out(content: bytes, output: Path | None = None) -> None:
    """Write all of a result, to a file or to standard output, or else raise `InputError`."""
    if output is not None:
        from axioms.files import write_whole

        with sparing_a_record(output):
            write_whole(output, content)
        return
    if sys.stdout is None:
        raise InputError("Cannot write the result: standard output is closed.")
    try:
        sys.stdout.flush()
        # Python's own stream may be unbuffered, and then a write can stop short without an error.
        with open(sys.stdout.fileno(), "wb", closefd=False) as stream:
            stream.write(content)
    except io.UnsupportedOperation:
        sys.stdout.write(content.decode())  # A caller has put a stream in memory in its place.
    except OSError as error:
        cause = os.strerror(errno.EPIPE) if _is_closed_pipe(error) else error.strerror
        raise InputError(f"Cannot write the whole result: {cause}.") from None


@contextmanager
def progress_bar(or_lines: bool = False) -> Iterator[Callable[[str, int, int], None]]:
    """Yield `update(what, done, total)`, which draws a passing bar if stderr is a terminal.

    Where it is not, `or_lines` asks for a line now and then.
    """
    if not sys.stderr.isatty():
        yield _progress_lines() if or_lines else lambda what, done, total: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    with Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task("starting", total=None)
        yield lambda what, done, total: bar.update(
            task, description=printable(what), completed=done, total=total or None
        )


def _progress_lines() -> Callable[[str, int, int], None]:
    last = time.monotonic()

    def update(what: str, done: int, total: int) -> None:
        nonlocal last
        if 0 < done < total and time.monotonic() - last >= _SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            tell(f"Still {what}: {done / total:.0%} done.")

    return update


def _harmless(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))
