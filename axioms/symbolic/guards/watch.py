"""Making a call with the rule's functions rewritten, and making sure that nothing else ran."""

import gc
import sys
import threading
from collections.abc import Callable, Iterable
from types import CodeType, FrameType, FunctionType
from typing import Any, TypeVar

from axioms.symbolic.guards import places
from axioms.symbolic.guards.addresses import CHECKED_SET_MAKERS
from axioms.symbolic.guards.call import HIGHER_ORDER, BranchLog, Call, Substitutes, current
from axioms.symbolic.guards.reach import OutsideValues
from axioms.symbolic.guards.rewriting import is_rewritten, rewritten
from axioms.symbolic.symbol import Path

T = TypeVar("T")

_SWAPPING = threading.RLock()
_ALWAYS = {**HIGHER_ORDER, **CHECKED_SET_MAKERS}


class Watch:
    """Makes calls with the guards in place. `outside.doubt` is the first reason to distrust them.

    `roots` are the user's functions and objects that the calls start from. Calls on symbols use
    `substitutes`. For `general`, see `Path.general`.
    """

    def __init__(self, roots: Iterable[object], substitutes: Substitutes, general: bool) -> None:
        self.outside = OutsideValues(self._swap_in)
        self.steps = 0  # Branches in all calls so far. This measures work without a clock.
        self._roots, self._substitutes = list(roots), {**_ALWAYS, **substitutes}
        self._general = general
        self._swaps: list[tuple[FunctionType, CodeType, CodeType]] = []
        self._vetted: dict[int, CodeType] = {}

    def call(
        self, path: Path | None, function: Callable[..., T], *rest: Any
    ) -> tuple[T, BranchLog]:
        """Call the function on the symbols of `path`, or on plain numbers if that is None."""
        call = Call(self.outside, path, self._substitutes if path else _ALWAYS, self._general)
        # The sweep traces only its plain runs, since they enter the same code as its symbolic ones.
        traced = path is None or path.general
        with _SWAPPING:
            tracer, collecting, outer = sys.gettrace(), gc.isenabled(), current.get()
            try:
                gc.disable()  # A collection could run unrelated finalizers under the tracer.
                current.set(call)
                for swapped, _, code in self._swaps:
                    swapped.__code__ = code
                while self._roots:
                    self.outside.load(self._roots[0], places.definition(self._roots.pop(0)))
                if traced:
                    sys.settrace(self._entering)
                result = function(*rest)
                if traced and sys.gettrace() != self._entering:
                    self.outside.distrust("ran partly unwatched")
                return result, call.branches
            finally:
                if traced:
                    sys.settrace(tracer)
                for swapped, code, _ in self._swaps:
                    swapped.__code__ = code
                current.set(outer)
                if collecting:
                    gc.enable()
                self.steps += len(call.branches)
                self.outside.check_unchanged()

    def _swap_in(self, function: FunctionType) -> None:
        code = rewritten(function.__code__, id(dict) in self._substitutes)
        self._swaps.append((function, function.__code__, code))
        function.__code__ = code

    def _entering(self, frame: FrameType, event: str, argument: object) -> None:
        """The trace function. It distrusts any code that is neither rewritten nor trusted."""
        code = frame.f_code
        if id(code) not in self._vetted and not self.outside.busy:
            self._vetted[id(code)] = code
            if not (is_rewritten(code) or places.is_trusted(code)):
                self.outside.distrust(f"runs {code.co_qualname} unwatched", places.here(frame))
