"""The one tracer that watches a rule's lines.

Another tracer, such as a coverage tool's, is set aside for each traced call and then put back.
"""

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from types import CodeType, FrameType
from typing import Any, TypeAlias, TypeVar

T = TypeVar("T")

Lines: TypeAlias = Mapping[str, frozenset[int]]
"""Line numbers, by file."""

MOST_STEPS = 200_000
"""A longer call is traced no further, so that tracing cannot make it seem to hang."""


TraceFunction: TypeAlias = Callable[[FrameType, str, Any], Any]


class Tracer(ABC):
    """Watches calls of the rule. A subclass says what to do in each frame."""

    def is_needed(self) -> bool:
        return True

    def call(self, function: Callable[[], T]) -> T:
        outer, self.steps = sys.gettrace(), 0
        sys.settrace(self.entering)
        try:
            return function()
        finally:
            sys.settrace(outer)

    @abstractmethod
    def entering(self, frame: FrameType, event: str, argument: Any) -> TraceFunction | None:
        """What is to follow a new frame line by line, as for `sys.settrace`."""

    def step(self) -> None:
        """A trace function counts each line with this."""
        self.steps += 1
        if self.steps > MOST_STEPS:
            sys.settrace(None)


class Coverage(Tracer):
    """Which lines of the user's rule have run. It is needed until all have."""

    def __init__(self, codes: Iterable[CodeType]) -> None:
        self.spans: dict[tuple[str, int], set[int]] = {}
        """The lines of each function, by its file and first line."""
        self.left: dict[str, set[int]] = {}
        for code in filter(_is_run_by_calls, codes):
            lines = {line for _, _, line in code.co_lines() if line} - {code.co_firstlineno}
            self.spans.setdefault((code.co_filename, code.co_firstlineno), set()).update(lines)
            self.left.setdefault(code.co_filename, set()).update(lines)

    @property
    def unreached(self) -> Lines:
        return {file: frozenset(lines) for file, lines in sorted(self.left.items()) if lines}

    def is_news(self, unreached: Lines) -> bool:
        """Whether a copy that is left with these lines has reached any that this one has not."""
        return any(lines.difference(unreached.get(file, ())) for file, lines in self.left.items())

    def merge(self, unreached: Lines) -> None:
        for file, lines in self.left.items():
            lines.intersection_update(unreached.get(file, ()))

    def is_needed(self) -> bool:
        return any(self.left.values())

    def entering(self, frame: FrameType, event: str, argument: Any) -> TraceFunction | None:
        code = frame.f_code
        if (left := self.left.get(code.co_filename)) is None:
            return None
        span = self.spans.get((code.co_filename, code.co_firstlineno))
        return None if span is None else self._follower(frame, left, span)

    def _follower(self, frame: FrameType, left: set[int], span: set[int]) -> TraceFunction | None:
        def follow(frame: FrameType, event: str, argument: Any) -> Any:
            left.discard(frame.f_lineno)
            self.step()
            return follow

        return None if left.isdisjoint(span) else follow


def _is_run_by_calls(code: CodeType) -> bool:
    """Python 3.14 puts annotations, type aliases and bounds in functions that run on demand."""
    return code.co_name != "__annotate__" and code.co_varnames[:1] != (".format",)
