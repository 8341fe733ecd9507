"""Whose code a file holds: ours, a library's or the user's; and which of it a proof may trust."""

import csv
import heapq
import sys
import sysconfig
from contextlib import suppress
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
    "axioms.subjects.output",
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
    return not (filename.startswith(_LIBRARIES) or our_module(filename) or _is_installed(filename))


def _is_installed(filename: str) -> bool:
    """Whether an installer put the file there, for whichever interpreter.

    `pip install --target` can mix libraries with the user's files, so there the records decide.
    """
    path = Path(filename)
    return any(
        folder.name in ("site-packages", "dist-packages")
        or path.relative_to(folder).as_posix() in _recorded_files(folder)
        for folder in path.parents
    )


@cache
def _recorded_files(folder: Path) -> frozenset[str]:
    files: set[str] = set()
    for record in folder.glob("*.dist-info/RECORD"):
        with suppress(OSError), record.open(encoding="utf-8", errors="replace") as lines:
            files.update(row[0] for row in csv.reader(lines) if row)
    return frozenset(files)


@cache
def is_trusted_file(filename: str) -> bool:
    ours = f"{our_module(filename)}.".startswith(tuple(f"{name}." for name in OUR_TRUSTED))
    return ours or standard_module(filename) in STANDARD_TRUSTED
