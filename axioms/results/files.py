"""Writing a file whole or not at all."""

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
