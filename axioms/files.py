"""Writing a file whole or not at all, reading one up to a limit, and taking turns at one."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from allocators import InputError


def write_whole(path: str | Path, content: bytes) -> None:
    """Replace `path` with `content` in one step, so that no reader ever sees half a file."""
    try:
        if Path(path).exists() and not Path(path).is_file():
            # A device or pipe, such as /dev/stdout, must be written to and never replaced.
            Path(path).write_bytes(content)
            return
        target = Path(path).resolve()
        draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
        try:
            draft.write_bytes(content)
            if target.exists():
                shutil.copymode(target, draft)
            os.replace(draft, target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None


def read_limited(path: str | Path, most_bytes: int) -> bytes:
    """The content of a file or a stream, which is refused as soon as it proves too long."""
    try:
        with open(path, "rb") as file:
            too_long = os.fstat(file.fileno()).st_size > most_bytes
            content = b"" if too_long else file.read(most_bytes + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if too_long or len(content) > most_bytes:
        raise InputError(f"Cannot read {path}: it is larger than {most_bytes:,} bytes.")
    return content


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keep other processes and threads waiting, by a lock on an empty file beside this one."""
    from filelock import FileLock

    target = path.resolve()
    with ExitStack() as stack:
        # A file in a read-only folder can still be read, and cannot be replaced.
        if os.access(target.parent, os.W_OK):
            try:
                stack.enter_context(FileLock(target.with_name(f".{target.name}.lock")))
            except OSError as error:
                raise InputError(f"Cannot lock {path}: {error.strerror}.") from None
        yield
