"""A rule in another language: one process, which answers each line of JSON with a line of ids."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import threading
import weakref
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import IO, Any, Unpack

from allocators import InputError
from axioms.core.processes.child import Child, ChildEndedError
from axioms.kinds.people.columns import ID, Record
from axioms.kinds.people.declaring import selects
from axioms.kinds.people.selector import SelectOptions, Selector
from axioms.subjects.answers import BadAnswerError
from axioms.subjects.watchdog import Hang

_LONGEST_LINE = 2**26
_KEPT_BYTES, _SHOWN_LINES = 2_000, 8
_SECONDS_TO_LEAVE, _SECONDS_FOR_LAST_WORDS = 1.0, 0.2
_DOUBTS = 3
_PROTOCOL = "It must answer each line of its input with one line of ids, flush it, and read on."


def command(line: str | Sequence[str], /, **options: Unpack[SelectOptions]) -> Selector:
    """A rule that picks people, run by a program such as "Rscript rule.R".

    The program starts once, in the present folder and without a shell. For each problem it reads
    a line of JSON with `rows`, `k` and `seed`, and prints the winners' ids on one line: as a JSON
    list, or with commas or spaces between them. The options are those of `selects`.
    """
    words = split_command(line) if isinstance(line, str) else tuple(map(os.fspath, line))
    if not words:
        raise InputError('The command is empty. Give a program, as in "Rscript rule.R".')
    if shutil.which(words[0]) is None:
        raise InputError(
            f"There is no program {words[0]!r} that can be run. A command starts without a "
            'shell, so name the interpreter too, as in "Rscript rule.R".'
        )
    if str(options.get("frame", "records")).lower() != "records":
        raise InputError("A command gets its rows as JSON, so leave out the frame or --selects.")
    return selects(Command(words, Path.cwd()), **options)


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
    """The program as a function. After a failure, the next call starts it afresh."""

    # No __dict__, which `selects` would copy, process and all.
    is_program = True
    __slots__ = ("_folder", "_program", "_words")

    def __init__(self, words: tuple[str, ...], folder: Path) -> None:
        self._words, self._folder = words, folder
        self._program: _Program | None = None

    @property
    def __name__(self) -> str:
        return shlex.join(self._words)

    def __reduce__(self) -> tuple[Any, ...]:
        return _one_for_each_worker, (self._words, self._folder)

    def __call__(self, people: list[Record], k: int, seed: int = 0) -> list[str]:
        # It is put back only after a good answer, so no late line is taken for the next one's.
        program, self._program = self._program or _Program(self._words, self._folder), None
        try:
            winners = program.ask(people, k, seed)
        except BaseException as error:
            program.child.process.kill()
            if isinstance(error, Hang):
                raise Hang(f"{_PROTOCOL} {program.last_output()}") from None
            program.close()
            raise
        self._program = program
        return winners


@cache
def _one_for_each_worker(words: tuple[str, ...], folder: Path) -> Command:
    return Command(words, folder)


class _Program:
    def __init__(self, words: tuple[str, ...], folder: Path) -> None:
        try:
            self.child = Child(words, _read_line, stderr=subprocess.PIPE, cwd=folder)
        except OSError as error:
            raise InputError(f"Cannot start {words[0]}: {error.strerror}.") from None
        self.close = weakref.finalize(self, self.child.close, _SECONDS_TO_LEAVE)
        self._answer, self._errors, self._doubts = "", bytearray(), _DOUBTS
        arguments = self.child.process.stderr, self._errors
        self._listener = threading.Thread(target=_keep_the_end, args=arguments, daemon=True)
        self._listener.start()

    def ask(self, rows: list[Record], k: int, seed: int) -> list[str]:
        try:
            self._refuse_more(0)
            self.child.send(f"{json.dumps({'rows': rows, 'k': k, 'seed': seed})}\n".encode())
            self._answer = self.child.receive(float("inf"))
            winners = _ids(self._answer, {str(row[ID]) for row in rows})
            if winners is None:
                raise self._failure("printed something other than ids from the table")
            if len(winners) != k and self._doubts:
                self._doubts -= 1
                self._refuse_more(_SECONDS_FOR_LAST_WORDS)  # Is it printing one id to a line?
        except ChildEndedError as ending:
            raise self._failure(f"ended ({ending})") from None
        return winners

    def _refuse_more(self, seconds: float) -> None:
        with suppress(TimeoutError):
            self._answer += f"\n{self.child.receive(seconds)}"
            raise self._failure("printed more than one line for a problem")

    def _failure(self, what: str) -> BadAnswerError:
        self.child.process.kill()
        self._listener.join(_SECONDS_FOR_LAST_WORDS)
        return BadAnswerError(f"The command {what}. {_PROTOCOL} {self.last_output()}")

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


def _ids(line: str, known: set[str]) -> list[str] | None:
    """The first reading of the line in which every item is an id."""
    readings = [[line], *([part.strip() for part in line.split(mark)] for mark in ",\t")]
    readings.append(line.split())
    with suppress(ValueError, RecursionError):
        value = json.loads(line)
        readings.append(list(map(str, value if isinstance(value, list) else [value])))
    return next(filter(known.issuperset, readings), None)
