"""What the rule's own code computes in one call."""

import linecache
import re
import sys
import traceback
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from functools import cached_property
from types import CodeType, FrameType
from typing import Any, NamedTuple

from axioms.causes.copies import UNKNOWN, Copier, Copy, Layout
from axioms.causes.outline import Statement, statements
from axioms.core.ownership import is_users_file, our_module
from axioms.subjects.tracing import MOST_STEPS, TraceFunction, Tracer

_MOST_WORK = 100_000
_COMPREHENSIONS = ("<listcomp>", "<setcomp>", "<dictcomp>", "<genexpr>")
_TOOLKITS = (
    *("numpy", "pandas", "polars", "pyarrow", "narwhals", "scipy", "sklearn", "sympy", "mpmath"),
    *("cvxpy", "pulp", "ortools", "pyomo", "mip", "highspy", "torch", "jax", "numba"),
)
"""A rule computes with these, but they hold no part of it."""


class Event(Enum):
    VARIABLE = auto()
    RETURN = auto()
    BRANCH = auto()


class Site(NamedTuple):
    file: str
    line: int
    name: str  # Of a variable or a function, or the text of a condition.
    event: Event


class Sighting(NamedTuple):
    value: Any
    about: tuple[Any, ...]
    """The loop variables and arguments at the time, which may tell whose value it is."""


class Recording(Tracer):
    """Follows the user's files, and these installed packages."""

    def __init__(self, packages: Iterable[str]) -> None:
        self.packages = frozenset(packages)
        self.sightings: dict[Site, list[Sighting]] = {}
        """In the order in which the sites were first reached."""
        self.arguments: tuple[Any, ...] = ()
        """Of the rule itself."""
        self.called: set[str] = set()
        """The other packages that the followed code calls, and that may hold a part of the rule."""
        self.codes: dict[CodeType, dict[int, Statement]] = {}
        self.copier = Copier()
        self._latest: dict[Site, object] = {}
        self._failed = False

    @property
    def is_whole(self) -> bool:
        return not self._failed and self.steps <= MOST_STEPS

    def is_field(self, key: object) -> bool:
        """Whether the code spells out this key. One that comes from the data is never shown.
        If the source has it only once, then the field is set and never read."""
        if type(key) is not str or key not in self._words:
            return False
        files = {code.co_filename for code in self.codes}
        source = "".join(line for file in files for line in linecache.getlines(file))
        return len(re.findall(rf"(?<!\w){re.escape(key)}(?!\w)", source)) != 1

    @cached_property
    def _words(self) -> set[str]:
        return set(_texts(self.codes))

    def entering(self, frame: FrameType, event: str, argument: Any) -> TraceFunction | None:
        code = frame.f_code
        if code not in self.codes and not self._admit(frame):
            return None
        recorder = _FrameRecorder(self, code)

        def follow(frame: FrameType, event: str, argument: Any) -> Any:
            self.step()
            try:
                recorder.see(frame, event, argument)
            except Exception:
                # An error in a tracer would be raised inside the rule.
                self._failed = True
            if self._failed or self.copier.work > _MOST_WORK:
                self._failed = True
                sys.settrace(None)
            return follow

        return follow(frame, event, argument)  # type: ignore[no-any-return]

    def _admit(self, frame: FrameType) -> bool:
        code = frame.f_code
        file, package = code.co_filename, str(frame.f_globals.get("__name__")).partition(".")[0]
        if our_module(file) or package in _TOOLKITS or code.co_name in _COMPREHENSIONS:
            return False
        if not (is_users_file(file) or package in self.packages):
            caller = frame.f_back
            while caller and caller.f_code.co_name in _COMPREHENSIONS:
                caller = caller.f_back
            if caller and caller.f_code in self.codes and package not in sys.stdlib_module_names:
                self.called.add(package)
            return False
        # Libraries generate code that has no file, such as the methods of a dataclass.
        is_first_file = not self.codes or next(iter(self.codes)).co_filename == file
        # Python 3.13 also keeps the text of `python -c` under that code's name, "<string>".
        has_source = file != "<string>" and linecache.getline(file, 1)
        if code.co_name == "<module>" or not (is_first_file or has_source):
            return False
        self.codes[code] = statements(file)
        return True

    def has_caller(self, frame: FrameType) -> bool:
        """Whether the frame was called, directly or not, by code that is followed."""
        callers = traceback.walk_stack(frame.f_back)
        return any(caller.f_code in self.codes for caller, _ in callers)

    def note(self, site: Site, value: object, about: tuple[Any, ...]) -> None:
        """Of a container that one statement fills bit by bit, only the last state is kept."""
        sightings, copy = self.sightings.setdefault(site, []), self.copier.copy(value)
        mutable = isinstance(copy, Copy) and copy.layout is not Layout.TUPLE
        if mutable and site.event is Event.VARIABLE and self._latest.get(site) is value:
            sightings.pop()
        sightings.append(Sighting(copy, about))
        self._latest[site] = value


class _FrameRecorder:
    """Follows one frame. A statement's effects are read when the next one starts."""

    def __init__(self, recording: Recording, code: CodeType) -> None:
        self.recording, self.code, self.copy = recording, code, recording.copier.copy
        self.parameters = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
        self.running: Statement | None = None
        self.earlier: dict[str, Any] = {}
        self.about: tuple[Any, ...] = ()
        self.raising = False

    def see(self, frame: FrameType, event: str, argument: Any) -> None:
        if event == "call":
            if not self.recording.arguments:
                self.recording.arguments = tuple(self._copies(frame, self.parameters).values())
        elif event == "exception":
            self.raising = True
        elif event == "return":
            line = self.running.line if self.running else frame.f_lineno
            self._finish(frame, None)
            if argument is not None and self.recording.has_caller(frame):  # Else it is the answer.
                self._note(line, self.code.co_name, Event.RETURN, argument)
        elif (statement := self._statement_at(frame.f_lineno)) != self.running:
            self._finish(frame, statement.line)
            self._start(frame, statement)

    def _statement_at(self, line: int) -> Statement:
        if self.code.co_name == "<lambda>":
            return Statement(self.code.co_firstlineno, may_change=())
        return self.recording.codes[self.code].get(line) or Statement(line)

    def _start(self, frame: FrameType, statement: Statement) -> None:
        self.running, self.raising = statement, False
        self.earlier = self._copies(frame, statement.may_change)
        variables = frame.f_locals
        values = (variables.get(name) for name in (*statement.loop_variables, *self.parameters))
        self.about = tuple(self.copy(one, 2) for one in values if _may_be_one_member(one))

    def _finish(self, frame: FrameType, next_line: int | None) -> None:
        if (statement := self.running) is None or self.raising:
            return
        if statement.condition:
            taken = next_line is not None and next_line in statement.body
            self._note(statement.line, statement.condition, Event.BRANCH, taken)
        now = self._copies(frame, statement.may_change)
        changed = [name for name, copy in now.items() if copy != self.earlier.get(name, UNKNOWN)]
        variables = frame.f_locals
        for name in dict.fromkeys([*statement.sets, *changed]):
            if name in variables:
                self._note(statement.line, name, Event.VARIABLE, variables[name])

    def _copies(self, frame: FrameType, names: Iterable[str] | None) -> dict[str, Any]:
        variables = frame.f_locals
        wanted = list(variables) if names is None else names
        return {name: self.copy(variables[name]) for name in wanted if name in variables}

    def _note(self, line: int, name: str, event: Event, value: object) -> None:
        self.recording.note(Site(self.code.co_filename, line, name, event), value, self.about)


def _may_be_one_member(value: object) -> bool:
    """Whole tables are left out, since copying them for each statement would be slow."""
    return type(value).__name__ not in ("list", "ndarray", "DataFrame")


def _texts(constants: Iterable[Any]) -> Iterator[str]:
    for constant in constants:
        if type(constant) is str:
            yield constant
        elif type(constant) is tuple:
            yield from _texts(constant)
        elif type(constant) is CodeType:
            yield from _texts((constant.co_names, constant.co_consts))
