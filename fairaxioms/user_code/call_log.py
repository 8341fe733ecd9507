"""Each process notes the call in progress in a memory-mapped file, for the supervisor to read."""

import faulthandler
import marshal
import mmap
import os
import re
import signal
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from allocators import Instance, Q
from axioms.core.ownership import is_checkers_file
from axioms.core.runs import Problem

_HEADER = struct.Struct("QQQ")  # A counter that is odd during a call, and the two lengths.
_FILE = re.compile(r'\s*File "(.*)", line')


class Call(NamedTuple):
    pid: int
    number: int


class CallLog:
    """The examiner's observer. A copy that is sent to a worker opens a file of its own."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._map: mmap.mmap | None = None
        self._instance: Instance | None = None
        self._length = self._counter = 0

    def __reduce__(self) -> tuple[Any, ...]:
        return CallLog, (self.folder,)

    def starting(self, instance: Instance, k: Q) -> None:
        budget = str(k).encode()
        rows = b""
        if instance is not self._instance:
            rows = marshal.dumps([(group, str(p), str(n)) for group, p, n in instance.buckets])
            self._instance, self._length = instance, len(rows)
        end = _HEADER.size + self._length
        if self._map is None or len(self._map) < end + len(budget):
            self._map = self._open(2 * (end + len(budget)) + 2**16)
        self._map[end - len(rows) : end + len(budget)] = rows + budget
        self._counter = (self._counter + 2) | 1
        _HEADER.pack_into(self._map, 0, self._counter, self._length, len(budget))

    def finished(self) -> None:
        if self._map is not None:
            _HEADER.pack_into(self._map, 0, self._counter + 1, 0, 0)

    def _open(self, size: int) -> mmap.mmap:
        if self._map is None:
            # The file stays open for as long as faulthandler may write to it.
            stack = (self.folder / f"{os.getpid()}.stack").open("w")
            faulthandler.enable(stack, all_threads=False)
            if hasattr(signal, "SIGUSR1"):
                faulthandler.register(signal.SIGUSR1, stack, all_threads=False)
        with (self.folder / f"{os.getpid()}.call").open("a+b") as file:
            file.truncate(max(size, file.tell()))
            return mmap.mmap(file.fileno(), size)

    def calls_in_progress(self) -> Iterator[Call]:
        for path in self.folder.glob("*.call"):
            with path.open("rb") as file:
                counter = _HEADER.unpack(file.read(_HEADER.size).ljust(_HEADER.size, b"\0"))[0]
            if counter % 2:
                yield Call(int(path.stem), counter)

    def problem(self, call: Call) -> Problem:
        content = (self.folder / f"{call.pid}.call").read_bytes()
        _, rows, budget = _HEADER.unpack_from(content)
        end = _HEADER.size + rows
        instance = Instance.from_rows(marshal.loads(content[_HEADER.size : end]))
        return Problem(instance, Q(content[end : end + budget].decode()))

    def stack(self, call: Call) -> str | None:
        """Where the rule was, innermost call first, as faulthandler wrote it."""
        lines = (self.folder / f"{call.pid}.stack").read_text(errors="replace").splitlines()
        frames: list[str] = []
        for line in lines:
            if (place := _FILE.match(line)) and is_checkers_file(place[1]):
                if frames:
                    break
                continue
            if line.lstrip().startswith(("File", "Fatal")):
                frames.append(line)
        return "\n".join(frames) or None
