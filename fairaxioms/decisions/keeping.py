"""Files that no result may destroy: read-only ones, and the records of earlier draws."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from allocators.errors import InputError

_ANYONE_MAY_WRITE = 0o222
_RECORD_FIELDS = (b'"kind"', b'"seed"', b'"built_in"')
_RECORD_HEAD = 100_000  # bytes, within which a record has those fields, whatever its seed


def refuse_read_only(outputs: Iterable[Path | None]) -> None:
    """A file is replaced by renaming another, which its own permissions would not stop."""
    for path in filter(None, outputs):
        if path.is_file() and not (
            os.access(path, os.W_OK) and path.stat().st_mode & _ANYONE_MAY_WRITE
        ):
            raise InputError(f"Cannot write {path}: it is read-only. Choose another name.")


def holds_record(path: Path) -> bool:
    """Going by its first fields, so that a record of any format, or a damaged one, is spared."""
    if not (path.is_file() and os.access(path, os.R_OK)):
        return False
    with path.open("rb") as file:
        head = file.read(_RECORD_HEAD)
    return head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{") and all(
        field in head for field in _RECORD_FIELDS
    )


@contextmanager
def keeping(path: Path) -> Iterator[str]:
    """Copy a file to the first free name, and yield the words that say so.

    The copy goes again if the block, which is to replace the file, fails.
    """
    from axioms.files import read_limited, write_whole

    names = (path.with_name(f"{path.stem}.{number}{path.suffix}") for number in count(1))
    kept = next(name for name in names if not os.path.lexists(name))
    write_whole(kept, read_limited(path, path.stat().st_size))
    shutil.copymode(path, kept)
    try:
        yield f"{path} held an earlier record, which is kept as {kept}."
    except InputError:
        kept.unlink()
        raise
