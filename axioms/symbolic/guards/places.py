"""Whose code is running, and which line to name in a reason."""

import heapq
import sys
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from types import CodeType, FrameType

_ROOT = Path(__file__).parents[3]
_STANDARD = Path(heapq.__file__).parent

# Code that is known to treat a symbol as it treats a Q, and to keep no state that shows.
_OUR_TRUSTED = (
    *(f"allocators/{name}.py" for name in ("allocation", "geometry", "instance", "labels")),
    *(f"axioms/{name}.py" for name in ("answers", "domain", "obligations", "runs")),
    "allocators/numbers.py",
    "allocators/rules/",
    "axioms/calling/watchdog.py",
    "axioms/catalogue/",
    "axioms/changes/",
    "axioms/symbolic/",
)
_STANDARD_TRUSTED = frozenset(
    {
        *("abc", "collections", "_collections_abc", "enum", "fractions", "functools", "heapq"),
        *("importlib._bootstrap", "numbers", "typing"),
    }
)


@cache
def our_name(filename: str) -> str:
    """The path inside this distribution, or "" for another's file."""
    path = Path(filename)
    ours = any(path.is_relative_to(_ROOT / package) for package in ("allocators", "axioms"))
    return path.relative_to(_ROOT).as_posix() if ours else ""


@cache
def standard_module(filename: str) -> str:
    """The module of the standard library that a file belongs to, or ""."""
    if filename.startswith("<frozen "):
        return filename.removeprefix("<frozen ").removesuffix(">")
    path = Path(filename)
    if not path.is_relative_to(_STANDARD):
        return ""
    name = path.relative_to(_STANDARD).parts[0].removesuffix(".py")
    return name if name in sys.stdlib_module_names else ""


@cache
def is_trusted_file(filename: str) -> bool:
    name = our_name(filename)
    return name.startswith(_OUR_TRUSTED) or standard_module(filename) in _STANDARD_TRUSTED


def is_dataclass_method(code: CodeType) -> bool:
    return code.co_filename == "<string>" and code.co_qualname.startswith("__create_fn__.")


def is_trusted(code: CodeType) -> bool:
    makes_named_tuple = code.co_filename == "<string>" and code.co_names == ("_tuple_new",)
    return is_trusted_file(code.co_filename) or is_dataclass_method(code) or makes_named_tuple


@lru_cache(maxsize=4096)
def place(filename: str, line: int | None) -> str:
    return f"{Path(filename).name}, line {line}"


def blame(frames: Sequence[tuple[CodeType, int | None]]) -> str:
    """Of these frames, innermost first, the place that a rule's author would want to see."""

    def remoteness(frame: tuple[CodeType, int | None]) -> int:
        filename = frame[0].co_filename
        if is_trusted(frame[0]) or standard_module(filename):
            return 3 if our_name(filename).startswith("axioms") else 2
        return int("site-packages" in filename or bool(our_name(filename)))

    code, line = min(frames, key=remoteness)
    return place(code.co_filename, line)


def here(frame: FrameType | None = None) -> str:
    """The place to blame in the followed call that is under way."""
    frames: list[tuple[CodeType, int | None]] = []
    frame = frame or sys._getframe(1)
    while frame:
        frames.append((frame.f_code, frame.f_lineno))
        outermost = our_name(frame.f_code.co_filename) == "axioms/symbolic/following.py"
        frame = None if outermost else frame.f_back
    return blame(frames)
