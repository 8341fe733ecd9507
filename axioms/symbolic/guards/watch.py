"""Making a call with the rule's functions rewritten, and making sure that nothing else ran."""

import gc
import sys
import threading
from collections.abc import Callable, Iterable
from types import CodeType, FrameType, FunctionType
from typing import Any, TypeVar

from axioms.symbolic.guards import places
from axioms.symbolic.guards.addresses import NOTICING
from axioms.symbolic.guards.call import APPLYING, Call, Substitutes, Trail, current
from axioms.symbolic.guards.reach import Reach
from axioms.symbolic.guards.rewriting import is_rewritten, rewritten
from axioms.symbolic.symbol import Path

T = TypeVar("T")

_SWAPPING = threading.RLock()
_ALWAYS = {**APPLYING, **NOTICING}


class Watch:
    """Watches calls that start from `roots`. `reach.doubt` is the first reason not to trust them.

    Calls on symbols use `substitutes`. `general` is that of the paths.
    """

    def __init__(self, roots: Iterable[object], substitutes: Substitutes, general: bool) -> None:
        self.reach = Reach(self._swap_in)
        self.steps = 0  # In all calls so far: a measure of work that does not depend on a clock.
        self._roots, self._substitutes = list(roots), {**_ALWAYS, **substitutes}
        self._general = general
        self._swaps: list[tuple[FunctionType, CodeType, CodeType]] = []
        self._vetted: dict[int, CodeType] = {}

    def call(self, path: Path | None, function: Callable[..., T], *rest: Any) -> tuple[T, Trail]:
        """Call it on the symbols of this path, or on plain numbers."""
        call = Call(self.reach, path, self._substitutes if path else _ALWAYS, self._general)
        # A plain run that repeats a symbolic one step for step meets whatever code that one met.
        traced = path is None or path.general
        with _SWAPPING:
            tracer, collecting, outer = sys.gettrace(), gc.isenabled(), current.get()
            try:
                gc.disable()  # A collection runs other people's code.
                current.set(call)
                for swapped, _, code in self._swaps:
                    swapped.__code__ = code
                while self._roots:
                    self.reach.load(self._roots[0], places.definition(self._roots.pop(0)))
                if traced:
                    sys.settrace(self._entering)
                result = function(*rest)
                if traced and sys.gettrace() != self._entering:
                    self.reach.suspect("ran partly unwatched")
                return result, call.trail
            finally:
                if traced:
                    sys.settrace(tracer)
                for swapped, code, _ in self._swaps:
                    swapped.__code__ = code
                current.set(outer)
                if collecting:
                    gc.enable()
                self.steps += len(call.trail)
                self.reach.check_unchanged()

    def _swap_in(self, function: FunctionType) -> None:
        code = rewritten(function.__code__, id(dict) in self._substitutes)
        self._swaps.append((function, function.__code__, code))
        function.__code__ = code

    def _entering(self, frame: FrameType, event: str, argument: object) -> None:
        code = frame.f_code
        if id(code) not in self._vetted and not self.reach.busy:
            self._vetted[id(code)] = code
            if not (is_rewritten(code) or places.is_trusted(code)):
                self.reach.suspect(f"runs {code.co_qualname} unwatched", places.here(frame))
