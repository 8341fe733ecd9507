"""Writing a file whole or not at all, and reading one up to a limit."""

import os
import shutil
import uuid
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
