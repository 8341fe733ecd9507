"""Keeping results from overwriting what they were made from."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from allocators.errors import InputError


def protect(inputs: Iterable[Path | None], outputs: Iterable[Path | None]) -> None:
    """Refuse, before any work, an output that is also an input, another output or code."""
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
    with suppress(FileNotFoundError, NotADirectoryError):
        output.lstat()  # From Python 3.14, `exists` hides that a name cannot be used.
    for path in taken:
        both_exist = output.exists() and os.path.exists(path)
        if output.samefile(path) if both_exist else output.resolve() == path.resolve():
            raise InputError(f"Writing {output} would overwrite {path}. Choose another name.")
    if output.is_dir():
        raise InputError(f"Cannot write {output}: it is a folder.")
    # Which files a rule imports is not known until it has run, so all of them are spared.
    if output.exists() and ".py" in (output.suffix.lower(), output.resolve().suffix.lower()):
        raise InputError(f"Writing {output} would overwrite Python code. Choose another name.")
    if not output.parent.is_dir():
        raise InputError(f"Cannot write {output}: there is no folder {output.parent}.")
