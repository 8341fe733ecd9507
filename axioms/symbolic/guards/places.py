"""Which running code is trusted, and which line to name in a reason."""

import sys
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from types import CodeType, FrameType

from axioms.core.ownership import is_checkers_file, is_trusted_file, our_module, standard_module


def is_dataclass_method(code: CodeType) -> bool:
    return code.co_filename == "<string>" and code.co_qualname.startswith("__create_fn__.")


def is_trusted(code: CodeType) -> bool:
    makes_named_tuple = code.co_filename == "<string>" and code.co_names == ("_tuple_new",)
    return is_trusted_file(code.co_filename) or is_dataclass_method(code) or makes_named_tuple


@lru_cache(maxsize=4096)
def place(filename: str, line: int | None) -> str:
    return f"{Path(filename).name}, line {line}"


def definition(function: object) -> str:
    """Where a function, a partial or a callable object is defined, or "" if that is not known."""
    for candidate in (function, getattr(function, "func", None), type(function).__call__):
        if isinstance(code := getattr(candidate, "__code__", None), CodeType):
            return place(code.co_filename, code.co_firstlineno)
    return ""


def blame(frames: Sequence[tuple[CodeType, int | None]]) -> str:
    """Of these frames, innermost first, the place that a rule's author would want to see."""

    def remoteness(frame: tuple[CodeType, int | None]) -> int:
        filename = frame[0].co_filename
        if is_trusted(frame[0]) or standard_module(filename):
            return 3 if is_checkers_file(filename) else 2
        return int("site-packages" in filename or bool(our_module(filename)))

    code, line = min(frames, key=remoteness)
    return place(code.co_filename, line)


def here(frame: FrameType | None = None) -> str:
    """The place to blame in the followed call that is under way."""
    frames: list[tuple[CodeType, int | None]] = []
    frame = frame or sys._getframe(1)
    while frame:
        frames.append((frame.f_code, frame.f_lineno))
        outermost = our_module(frame.f_code.co_filename) == "axioms.symbolic.following"
        frame = None if outermost else frame.f_back
    return blame(frames)
