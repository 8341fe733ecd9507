"""Finding the rule or axiom that the user names on the command line."""

import builtins
import hashlib
import importlib
import importlib.util
import os
import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import AbstractContextManager, chdir, contextmanager, redirect_stdout
from pathlib import Path
from types import ModuleType
from typing import Any, cast

from allocators import RULES, InputError, Rule, eo_within
from allocators.apportionment import METHODS, Method
from allocators.errors import unknown_name
from allocators.rules.claims import BuiltinRule
from axioms import Axiom
from axioms.declarations import find_axiom
from axioms.sessions import PACKAGES, RuleName, dotted_name, name_rule
from fairaxioms.options.rules import is_own_axiom

PRIVATE = "_fairaxioms_user_"

_home: Path | None = None


def fix_home() -> None:
    """Read all later specs from the present folder, even if a user's code moves to another."""
    global _home
    _home = Path.cwd()


def from_home(path: Path) -> Path:
    """The file that the user meant by `path`, whichever folder their code has moved to."""
    return path if _home is None or _home == Path.cwd() else _home / path


def at_home() -> AbstractContextManager[None]:
    """A context in the folder where the user typed the command."""
    return chdir(_home or Path.cwd())


def is_users(spec: str | None) -> bool:
    """Whether a spec names code to load, and not something built in. For an axiom, which may have
    a colon in its name, ask `is_own_axiom`."""
    return ":" in (spec or "")


def built_in_rule(spec: str) -> BuiltinRule | Method | None:
    if within := re.fullmatch(r"eo[-_]within\(([^:]*)\)", spec, re.IGNORECASE):
        return eo_within(within[1])
    name = spec.lower().replace("-", "_")
    return RULES.get(name) or METHODS.get(name)


def load_rule(spec: str, *, methods: bool = False) -> Rule:
    """A built-in name, `eo_within(GAP)`, `file.py:name` or `module:name`.

    With `methods`, it may also name one that apportions.
    """
    if not is_users(spec):
        if spec.endswith(".py"):
            raise InputError(f"Name the function too, as in {spec}:my_rule.")
        if (rule := built_in_rule(spec)) is None:
            known = [*RULES, "eo_within(GAP)", *(METHODS if methods else ())]
            raise InputError(f"{unknown_name('rule', spec, known)} Or give file.py:name.")
        if isinstance(rule, Method) and not methods:
            raise InputError(f"{spec} divides seats by size, so use it with allocate.")
        return cast(Rule, rule)
    found = load_object(spec)
    if not callable(found):
        raise InputError(f"{spec} is {found!r}, not a function rule(instance, k).")
    return found  # type: ignore[no-any-return]


def typed_name(spec: str) -> RuleName:
    """The name in `file.py:name` or `module:name`, which a wrapped function's own may not be."""
    if rule := built_in_rule(spec):
        return name_rule(rule)
    place, _, name = spec.rpartition(":")
    file = source_file(spec)
    return RuleName(name, place if file is None else dotted_name(file))


def load_axiom(spec: str) -> Axiom:
    """A built-in name, `file.py:name` or `module:name`."""
    return find_axiom(load_object(spec) if is_own_axiom(spec) else spec)


def place_of(spec: str) -> str:
    """The file or module in `file.py`, `file.py:name` or `module:name`. Otherwise it is empty."""
    return spec if spec.endswith(".py") else spec.rpartition(":")[0]


def load_exception(name: str, place: str) -> object:
    """A name in the file or module `place`, a builtin, or a dotted name that starts at a module."""
    first, *rest = name.split(".")
    known = vars(builtins) | (vars(load_place(place)) if place else {})
    found = known.get(first) or find_module(first)
    for part in rest:
        if isinstance(found, ModuleType) and not hasattr(found, part):
            find_module(f"{found.__name__}.{part}")
        found = getattr(found, part, None)
    if found is None:
        raise InputError(
            f"--refuses {name}: there is no such exception. Give a builtin such as ValueError, "
            "a name in RULE's file, or a dotted name such as statistics.StatisticsError."
        )
    return found


def find_module(name: str) -> ModuleType | None:
    """Import the module, if there is one. The package that it is in must be imported already."""
    package, _, last = name.rpartition(".")
    if not last.isidentifier() or (package and not hasattr(sys.modules.get(package), "__path__")):
        return None
    with _user_code(name, _home or Path.cwd()):
        return importlib.import_module(name) if importlib.util.find_spec(name) else None


def source_file(spec: str) -> Path | None:
    """The file that a spec names, if it names one."""
    place = place_of(spec)
    return Path(place) if place.endswith(".py") else None


def load_object(spec: str) -> Any:
    """`file.py:name` or `module:name`."""
    place, _, name = spec.rpartition(":")
    if not place or not name:
        raise InputError(f"Write {spec!r} as file.py:name or module:name.")
    found: Any = load_place(place)
    for part in name.split("."):
        if not hasattr(found, part):
            public = [
                key
                for key, value in getattr(found, "__dict__", {}).items()
                if not key.startswith("_") and (callable(value) or isinstance(value, Axiom))
            ]
            clash = _clash(_home or Path.cwd()) if place.partition(".")[0] in PACKAGES else ""
            raise InputError(f"{place}: {unknown_name('name', part, public)}{clash}")
        found = getattr(found, part)
    return found


def names_table(spec: object) -> bool:
    """Whether it is `file.py:name`, and not the path of a table."""
    return isinstance(spec, str | Path) and source_file(str(spec)) is not None


def load_table(spec: str) -> Any:
    """The table that `file.py:name` is, or that it returns."""
    found = load_object(spec)
    if not callable(found):
        return found
    with at_home(), _user_code(spec, from_home(Path(spec)).resolve().parent):
        return found()


def load_place(place: str) -> ModuleType:
    """`file.py` or `module`, which runs only the first time."""
    home = _home or Path.cwd()
    if not place.endswith(".py"):
        with _user_code(place, home):
            return importlib.import_module(place)
    if not (home / place).is_file():
        raise InputError(f"There is no file {Path(place)}.")
    return _load_file((home / place).resolve())


def _load_file(path: Path) -> ModuleType:
    # The private name keeps a user's axioms.py or json.py from replacing the real one.
    name = PRIVATE + hashlib.sha256(os.fsencode(path)).hexdigest()[:12]
    if name not in sys.modules:
        spec = importlib.util.spec_from_file_location(name, path)
        assert spec is not None and spec.loader is not None
        module = sys.modules[name] = importlib.util.module_from_spec(spec)
        try:
            with _user_code(path.name, path.parent):
                spec.loader.exec_module(module)
        except InputError:
            del sys.modules[name]
            raise
    return sys.modules[name]


@contextmanager
def _user_code(what: str, folder: Path) -> Iterator[None]:
    """Let the code import its neighbours, keep its prints off the results, and name its errors."""
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    try:
        with redirect_stdout(sys.stderr):
            yield
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if Path(frame.filename).parent == folder]
        place = f" at {Path(own[-1].filename).name}, line {own[-1].lineno}" if own else ""
        clash = _clash(folder) if isinstance(error, ImportError | AttributeError) else ""
        raise InputError(
            f"Loading {what} failed{place}: {type(error).__name__}: {error}{clash}"
        ) from None


def _clash(folder: Path) -> str:
    for name in PACKAGES:
        if (file := folder / f"{name}.py").is_file():
            return (
                f" Your {file.name} has the same name as the package '{name}' of fairaxioms, so "
                f"'import {name}' does not reach it. Rename it, or name it as {file.name}:NAME."
            )
    return ""
