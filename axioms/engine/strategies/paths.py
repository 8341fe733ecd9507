"""The path of one call through the user's code: its branches, loops and comparisons."""

from collections import Counter
from types import FrameType
from typing import Any, TypeAlias

from axioms.engine.strategies.operands import comparisons_in, difference
from axioms.subjects.tracing import Coverage

Site: TypeAlias = tuple[object, ...]

_LOOKS_AT_A_LINE = 12


class PathTracer(Coverage):
    """Follows every line, and crosses those off for the check's own tracer."""

    def __init__(self, tracer: Coverage) -> None:
        self.spans, self.left = tracer.spans, tracer.left
        self._comparisons = {file: comparisons_in(file) for file in self.left}
        self.start()

    def start(self) -> None:
        self.jumps = Counter[tuple[str, int, int]]()
        """How often the call went from one line of a file to another."""
        self.differences: dict[Site, list[float]] = {}
        """Left minus right, at the first few turns of each comparison that could be read."""

    def is_needed(self) -> bool:
        return True

    def _follower(self, frame: FrameType, left: set[int], span: set[int]) -> Any:
        file, jumps, last = frame.f_code.co_filename, self.jumps, -frame.f_lineno
        comparisons = self._comparisons[file]

        def follow(frame: FrameType, event: str, argument: Any) -> Any:
            nonlocal last
            line = frame.f_lineno if event == "line" else 0
            jump, last = (file, last, line), line
            jumps[jump] = turns = jumps.get(jump, 0) + 1
            left.discard(line)
            if line in comparisons and turns <= _LOOKS_AT_A_LINE:
                for number, sides in enumerate(comparisons[line]):
                    if (gap := difference(sides, frame)) is not None:
                        self.differences.setdefault((file, line, number), []).append(gap)
            self.step()
            return follow

        return follow
