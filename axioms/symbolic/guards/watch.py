"""Tracing a call: which instructions run outside trusted code, and whether each is safe."""

import dis
import gc
import importlib.util
import numbers
import sys
from collections.abc import Callable, Iterable, Iterator
from enum import Enum, EnumType
from functools import lru_cache
from types import CodeType, FrameType
from typing import Any, NamedTuple, TypeAlias, TypeVar

from allocators import Bucket
from allocators.numbers import StandIn
from axioms.symbolic.guards import places
from axioms.symbolic.guards.allowed import HARMLESS_ERRORS
from axioms.symbolic.guards.reach import KEEPS_STATE, Reach
from axioms.symbolic.symbol import Unfollowable, cannot_follow

T = TypeVar("T")
Trail: TypeAlias = list[tuple[str, int]]
"""The place and the offset of each instruction that ran."""

MAX_STEPS = 500_000

_ATTRIBUTES = ("LOAD_ATTR", "LOAD_METHOD", "LOAD_SUPER_ATTR", "STORE_ATTR", "DELETE_ATTR")
_FORBIDDEN = {
    "LOAD_BUILD_CLASS": "defines a class",
    "LOAD_NAME": "runs code outside a function",
}
_CHECKED = {
    *(*_ATTRIBUTES, *_FORBIDDEN),
    *("LOAD_GLOBAL", "LOAD_CONST", "IMPORT_NAME", "IMPORT_FROM", "IS_OP"),
}


class _Listing(NamedTuple):
    instructions: list[dis.Instruction]
    marks: dict[int, tuple[str, int]]
    checked: dict[int, int]  # From offset to position in `instructions`.


@lru_cache(maxsize=512)
def _listing(code: CodeType, filename: str) -> _Listing:
    listing, offsets, jumped_to = _Listing([], {}, {}), [], False
    for one in dis.get_instructions(code):
        # An instruction with a long argument may be reported at the offset of its prefix.
        offsets.append(one.offset)
        jumped_to |= one.is_jump_target
        if one.opname == "EXTENDED_ARG":
            continue
        line = one.positions and one.positions.lineno
        for offset in offsets:
            listing.marks[offset] = places.place(filename, line or code.co_firstlineno), offset
            if one.opname in _CHECKED:
                listing.checked[offset] = len(listing.instructions)
        listing.instructions.append(one._replace(offset=-1) if jumped_to else one)
        offsets, jumped_to = [], False
    return listing


class Watch:
    """Watches calls that start from `roots`. `doubt` is the first reason not to trust them."""

    def __init__(self, roots: Iterable[object]) -> None:
        self.doubt: str | None = None
        self.state_doubt: str | None = None  # Unlike the others, it taints earlier proofs too.
        self.reach = Reach(self._suspect)
        self.each_step: Callable[[], None] | None = None
        self._tracers: dict[int, tuple[CodeType, Any]] = {}
        self._trail: Trail = []
        self.steps = 0  # In all calls so far: a measure of work that does not depend on a clock.
        for root in roots:
            self.reach.load(root, _definition(root))

    def _suspect(self, what: str, where: str) -> None:
        self.doubt = self.doubt or cannot_follow(what, where)
        if what == KEEPS_STATE:
            self.state_doubt = self.state_doubt or cannot_follow(what, where)

    def call(self, function: Callable[..., T], *arguments: Any) -> tuple[T, Trail]:
        tracer, collecting, enter = sys.gettrace(), gc.isenabled(), self._enter
        self._trail.clear()
        gc.disable()  # A collection runs other people's callbacks, which would be traced.
        sys._getframe().f_trace_opcodes = True  # Python 3.12 needs this before settrace.
        sys.settrace(enter)
        try:
            result = function(*arguments)
        finally:
            unbroken = sys.gettrace() is enter
            sys.settrace(tracer)
            self.steps += len(self._trail)
            if collecting:
                gc.enable()
            self.reach.check_unchanged()
        if not unbroken:
            self._suspect("ran partly unwatched", self._trail[-1][0] if self._trail else "")
        return result, self._trail.copy()

    def _enter(self, frame: FrameType, event: str, argument: object) -> Any:
        code = frame.f_code
        if (known := self._tracers.get(id(code))) is None:
            tracer = None if self.doubt or places.is_trusted(code) else self._tracer(code)
            known = self._tracers[id(code)] = code, tracer
        if (tracer := known[1]) is None or self.doubt:
            return None
        frame.f_trace = tracer
        frame.f_trace_lines, frame.f_trace_opcodes = False, True
        return tracer

    def _tracer(self, code: CodeType) -> Any:
        instructions, marks, checked = _listing(code, code.co_filename)
        pending, trail = checked.copy(), self._trail
        for one in instructions:
            # Even if it does not run now: it may have run once, before the watch began.
            if one.opname in ("STORE_GLOBAL", "DELETE_GLOBAL"):
                line = one.positions and one.positions.lineno
                self._suspect(KEEPS_STATE, places.place(code.co_filename, line))

        def step(frame: FrameType, event: str, argument: Any) -> Any:
            if event == "opcode":
                offset = frame.f_lasti
                trail.append(marks[offset])
                if offset in pending and self._check(frame, instructions, pending[offset]):
                    del pending[offset]
                if self.each_step:
                    self.each_step()
                if len(trail) > MAX_STEPS:
                    what = f"takes more than {MAX_STEPS:,} steps for one case"
                    raise Unfollowable(cannot_follow(what, places.here(frame)))
            elif event == "exception" and not issubclass(argument[0], HARMLESS_ERRORS):
                self._suspect(f"catches {argument[0].__name__}", places.here(frame))
            elif event == "return" and not trail:
                self._suspect("ran unwatched", places.here(frame))
            return step

        return step

    def _check(self, frame: FrameType, instructions: list[dis.Instruction], index: int) -> bool:
        """Vet an instruction that is about to run. True if it need not be vetted again."""
        name, argument = instructions[index].opname, instructions[index].argval
        if name == "IS_OP":
            if not any(map(_has_identity, _operands(frame, instructions, index))):
                self._suspect("compares with `is`", places.here(frame))
            return self.doubt is not None or instructions[index - 1].opname == "LOAD_CONST"
        where = places.here(frame)
        if name in _FORBIDDEN:
            self._suspect(_FORBIDDEN[name], where)
        elif name == "LOAD_GLOBAL":
            space = frame.f_globals if argument in frame.f_globals else frame.f_builtins
            self.reach.load_name(space, argument, where)
        elif name == "LOAD_CONST":
            self.reach.load(argument, where)
        elif name == "IMPORT_NAME":
            dots = "." * instructions[index - 2].argval
            full = importlib.util.resolve_name(dots + argument, frame.f_globals.get("__package__"))
            try:
                importlib.import_module(full)  # Here, inside the tracer, it is not traced.
            except Exception:
                self._suspect(f"imports {full}", where)
            self.reach.load((sys.modules.get(full), sys.modules.get(full.split(".")[0])), where)
        else:
            self.reach.attribute(argument, where)
        return True


def _operands(frame: FrameType, instructions: list[dis.Instruction], index: int) -> Iterator[Any]:
    """Those operands of a binary instruction that are names, constants or members of an Enum."""
    count = 0
    while count < 2 and instructions[index].offset >= 0:  # Not if a jump can land in between.
        index -= 1
        name, argument = instructions[index].opname, instructions[index].argval
        if name == "LOAD_CONST":
            values = [argument]
        elif name == "LOAD_GLOBAL":
            values = [frame.f_globals.get(argument, 0)]
        elif name == "LOAD_ATTR" and instructions[index].offset >= 0:
            load = instructions[index - 1]
            owner = frame.f_globals.get(load.argval) if load.opname == "LOAD_GLOBAL" else None
            if type(owner) is EnumType:
                yield getattr(owner, argument, 0)
            return
        elif name in ("LOAD_FAST", "LOAD_DEREF", "LOAD_FAST_CHECK", "LOAD_FAST_LOAD_FAST"):
            names = argument[::-1] if isinstance(argument, tuple) else [argument]
            values = [frame.f_locals.get(one, 0) for one in names]
        else:
            return
        yield from values[: 2 - count]
        count += len(values)


def _has_identity(value: object) -> bool:
    """Whether `is` says something that does not depend on how equal values were made."""
    by_value = isinstance(value, numbers.Number | StandIn | str | bytes | tuple)
    return not by_value or isinstance(value, bool | Bucket | Enum)


def _definition(root: Any) -> str:
    for candidate in (root, getattr(root, "func", None), type(root).__call__):
        if isinstance(code := getattr(candidate, "__code__", None), CodeType):
            return places.place(code.co_filename, code.co_firstlineno)
    return ""
