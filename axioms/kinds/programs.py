"""A rule in another language: one process, which answers each line of JSON with one line."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import threading
import weakref
from collections.abc import Callable, Sequence, Sized
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import IO, Any, ClassVar, Self, TypeAlias

from allocators import InputError
from axioms.core.processes.child import Child, ChildEndedError
from axioms.subjects.answers import BadAnswerError
from axioms.subjects.watchdog import Hang

Reader: TypeAlias = Callable[[str], Sized | None]
"""From a line to the answer in it, or None if it holds none."""

JSON_COST = 8
"""A call of a program counts as so many times the work of a call in Python."""

WITHOUT_SEED = "if the program makes no use of its seed"
"""A limit of every proof about a program, which is always sent a seed."""

_LONGEST_LINE = 2**26
_KEPT_BYTES, _SHOWN_LINES = 2_000, 8
_SECONDS_TO_LEAVE, _SECONDS_FOR_LAST_WORDS = 1.0, 0.2
_DOUBTS = 3


def read_command(line: str | Sequence[str]) -> tuple[str, ...]:
    """The words that start the program. Raises InputError if there is no such program."""
    words = split_command(line) if isinstance(line, str) else tuple(map(os.fspath, line))
    if not words:
        raise InputError('The command is empty. Give a program, as in "Rscript rule.R".')
    if shutil.which(words[0]) is None:
        raise InputError(
            f"There is no program {words[0]!r} that can be run. A command starts without a "
            'shell, so name the interpreter too, as in "Rscript rule.R".'
        )
    return words


def split_command(line: str) -> tuple[str, ...]:
    lexer = shlex.shlex(line, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    if sys.platform == "win32":
        lexer.escape = ""  # There a backslash separates the folders of a path.
    try:
        return tuple(lexer)
    except ValueError as error:
        raise InputError(f"Cannot read the command {line!r}: {error}.") from None


class Command:
    """The program as a function. After a failure, the next call starts it afresh.

    Each kind of rule has a subclass, whose `__call__` words the problem and reads the answer.
    """

    # No __dict__, which a declaration would copy, process and all.
    is_program = True
    __slots__ = ("_folder", "_program", "_words")

    answers_with: ClassVar[str]

    def __init__(self, words: tuple[str, ...], folder: Path) -> None:
        self._words, self._folder = words, folder
        self._program: _Program | None = None

    @classmethod
    def like(cls, other: "Command") -> Self:
        """The same program, for another kind of rule."""
        return cls(other._words, other._folder)

    @property
    def __name__(self) -> str:
        return shlex.join(self._words)

    def __reduce__(self) -> tuple[Any, ...]:
        return _one_for_each_worker, (type(self), self._words, self._folder)

    def ask(self, problem: dict[str, Any], read: Reader, length: int, wanted: str) -> Any:
        """What `read` makes of the answer, which should be the `wanted`, and so many of them."""
        protocol = (
            f"It must answer each line of its input with one line of {self.answers_with}, "
            "flush it, and read on."
        )
        # It is put back only after a good answer, so no late line is taken for the next one's.
        program = self._program or _Program(self._words, self._folder, protocol)
        self._program = None
        try:
            answer = program.ask(problem, read, length, wanted)
        except BaseException as error:
            program.child.process.kill()
            if isinstance(error, Hang):
                raise Hang(f"{protocol} {program.last_output()}") from None
            program.close()
            raise
        self._program = program
        return answer


@cache
def _one_for_each_worker(kind: type[Command], words: tuple[str, ...], folder: Path) -> Command:
    return kind(words, folder)


class _Program:
    def __init__(self, words: tuple[str, ...], folder: Path, protocol: str) -> None:
        self._protocol = protocol
        try:
            self.child = Child(words, _read_line, stderr=subprocess.PIPE, cwd=folder)
        except OSError as error:
            raise InputError(f"Cannot start {words[0]}: {error.strerror}.") from None
        self.close = weakref.finalize(self, self.child.close, _SECONDS_TO_LEAVE)
        self._answer, self._errors, self._doubts = "", bytearray(), _DOUBTS
        arguments = self.child.process.stderr, self._errors
        self._listener = threading.Thread(target=_keep_the_end, args=arguments, daemon=True)
        self._listener.start()

    def ask(self, problem: dict[str, Any], read: Reader, length: int, wanted: str) -> Sized:
        try:
            self._refuse_more(0)
            self.child.send(f"{json.dumps(problem)}\n".encode())
            earlier, self._answer = self._answer, self.child.receive(float("inf"))
            if (answer := read(self._answer)) is None:
                if earlier:  # This line may be a late part of the answer before.
                    self._refuse_more(_SECONDS_FOR_LAST_WORDS)
                raise self._failure(f"printed something other than {wanted}")
            if len(answer) != length and self._doubts:
                self._doubts -= 1
                self._refuse_more(_SECONDS_FOR_LAST_WORDS)  # Is it printing one item to a line?
        except ChildEndedError as ending:
            raise self._failure(f"ended ({ending})") from None
        return answer

    def _refuse_more(self, seconds: float) -> None:
        with suppress(TimeoutError):
            self._answer += f"\n{self.child.receive(seconds)}"
            raise self._failure("printed more than one line for a problem")

    def _failure(self, what: str) -> BadAnswerError:
        self.child.process.kill()
        self._listener.join(_SECONDS_FOR_LAST_WORDS)
        return BadAnswerError(f"The command {what}. {self._protocol} {self.last_output()}")

    def last_output(self) -> str:
        streams = {"output": self._answer, "error": self._errors.decode(errors="replace")}
        parts = [
            "\n    ".join([f"Its last lines on standard {name}:", *_last_lines(text)])
            for name, text in streams.items()
            if text.strip()
        ]
        return "".join(f"\n  {part}" for part in parts) or "It printed nothing."


def _last_lines(text: str) -> list[str]:
    return text[-_KEPT_BYTES:].strip().splitlines()[-_SHOWN_LINES:]


def _read_line(stream: IO[bytes]) -> str:
    if not (line := stream.readline(_LONGEST_LINE)):
        raise EOFError
    return line.decode("utf-8-sig", "replace").strip()


def _keep_the_end(stream: IO[bytes], kept: bytearray) -> None:
    with stream:
        while chunk := os.read(stream.fileno(), 2**16):
            kept[:] = (kept + chunk)[-_KEPT_BYTES:]
