"""Whose code a file holds: ours, a library's or the user's; and which of it a proof may trust."""

import heapq
import sys
import sysconfig
from functools import cache
from pathlib import Path

ROOT = Path(__file__).parents[2]
PACKAGES = ("allocators", "axioms", "proofs", "fairaxioms")

# Modules and packages that are known to treat a symbol as they treat a Q, and to keep no state
# that shows. A test holds each name to a file, so that moving one cannot pass unnoticed.
OUR_TRUSTED = (
    "allocators.allocation",
    "allocators.geometry",
    "allocators.instance",
    "allocators.labels",
    "allocators.lp.cutting",
    "allocators.numbers",
    "allocators.rules",
    "axioms.catalogue",
    "axioms.changes",
    "axioms.core.axiom",
    "axioms.core.blocks",
    "axioms.core.change",
    "axioms.core.domain",
    "axioms.core.forms",
    "axioms.core.obligations",
    "axioms.core.ownership",
    "axioms.core.populations",
    "axioms.core.preconditions",
    "axioms.core.runs",
    "axioms.subjects.answers",
    "axioms.subjects.watchdog",
    "axioms.symbolic",
)
STANDARD_TRUSTED = frozenset(
    {
        *("abc", "collections", "_collections_abc", "enum", "fractions", "functools", "heapq"),
        *("importlib._bootstrap", "numbers", "typing"),
    }
)

_STANDARD = Path(heapq.__file__).parent
_LIBRARIES = (*(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")), "<frozen")


@cache
def our_module(filename: str) -> str:
    """The module of this distribution that a file holds, or "" for another's file."""
    path = Path(filename)
    if not any(path.is_relative_to(ROOT / package) for package in PACKAGES):
        return ""
    return ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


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


def is_checkers_file(filename: str) -> bool:
    """Whether this is our code that calls a rule, as opposed to the model that a rule calls."""
    return our_module(filename).partition(".")[0] in ("axioms", "fairaxioms")


@cache
def is_users_file(filename: str) -> bool:
    return not (filename.startswith(_LIBRARIES) or our_module(filename))


@cache
def is_trusted_file(filename: str) -> bool:
    ours = f"{our_module(filename)}.".startswith(tuple(f"{name}." for name in OUR_TRUSTED))
    return ours or standard_module(filename) in STANDARD_TRUSTED
