"""Where things go: results to standard output or a file, the rest to standard error."""

import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from allocators.errors import InputError
from allocators.labels import columns, printable

__all__ = [
    "BAD_INPUT",
    "UNDECIDED",
    "UNEXPECTED",
    "columns",
    "emit",
    "progress_bar",
    "protect",
    "tell",
]

UNEXPECTED = 1
BAD_INPUT = 2
UNDECIDED = 3


def tell(text: str) -> None:
    """Write a summary, warning or error to standard error."""
    print(_harmless(text), file=sys.stderr)


def emit(result: str | dict[str, Any], output: Path | None = None) -> None:
    """Write a command's result, as text or as JSON."""
    text = _harmless(result) if isinstance(result, str) else json.dumps(result, indent=2)
    if output is None:
        print(text)
    else:
        from axioms.results.files import write_whole

        write_whole(output, f"{text}\n".encode())


def protect(inputs: Iterable[Path | None], outputs: Iterable[Path | None]) -> None:
    """Refuse, before any work, an output that is also an input or another output."""
    taken = [path for path in inputs if path is not None]
    for output in outputs:
        if output is None:
            continue
        try:
            _refuse_clash(output, taken)
        except OSError as error:
            raise InputError(f"Cannot write {output}: {error.strerror}.") from None
        taken.append(output)


def _refuse_clash(output: Path, taken: Iterable[Path]) -> None:
    for path in taken:
        both_exist = output.exists() and os.path.exists(path)
        if output.samefile(path) if both_exist else output.resolve() == path.resolve():
            raise InputError(f"Writing {output} would overwrite {path}. Choose another name.")
    if output.is_dir():
        raise InputError(f"Cannot write {output}: it is a folder.")
    if not output.parent.is_dir():
        raise InputError(f"Cannot write {output}: there is no folder {output.parent}.")


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    """Yield `update(what, done, total)`, which draws a passing bar if stderr is a terminal."""
    if not sys.stderr.isatty():
        yield lambda what, done, total: None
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
            task, description=printable(what), completed=done, total=total
        )


def _harmless(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))
