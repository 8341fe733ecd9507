"""What to call a rule in a report, and how a test can import it."""

import functools
import sys
from collections.abc import Mapping
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple, cast

from allocators import RULES, Rule
from allocators.apportionment import METHODS
from axioms.core.kind import Declared, is_program

_BUILTIN_RULES: Mapping[str, Mapping[str, Any]] = {
    "allocators": RULES,
    "allocators.apportionment": METHODS,
}
"""By the module that has them."""


class RuleName(NamedTuple):
    shown: str
    module: str | None = None
    """Where an import finds the rule under that name, if anywhere."""
    builtin: bool = False
    borrowed: bool = False
    """The name is that of a function which the rule wraps, so importing it gives another rule."""
    decorated: bool = False
    """Importing it gives a rule that is declared already, as by `selects`."""
    command: bool = False
    """The name is the line that starts a program."""
    source: str = ""
    """If the name is an expression, the lambda that it stands for."""
    imports: tuple[str, ...] = ()
    """The lines that the lambda needs."""


def name_rule(rule: object) -> RuleName:
    if is_program(rule):
        return RuleName(cast(Any, rule).__name__, command=True)
    if isinstance(carried := getattr(rule, "rule_name", None), RuleName):
        return carried
    inner = rule.func if isinstance(rule, functools.partial) else rule
    name = str(getattr(inner, "__name__", type(inner).__name__))
    for package, rules in _BUILTIN_RULES.items():
        if rules.get(name) is rule:
            return RuleName(name, package, builtin=True)
    home = getattr(inner, "__module__", "")
    if module := module_with(rule, name, home):
        return RuleName(name, module, decorated=isinstance(rule, Declared))
    if isinstance(rule, Declared):
        return name_rule(rule.function)
    wraps = inner is not rule or hasattr(rule, "__wrapped__")
    return RuleName(name, borrowed=wraps or hasattr(sys.modules.get(home), name))


def builtin_rule(name: str) -> Rule | None:
    return next((rules[name] for rules in _BUILTIN_RULES.values() if name in rules), None)


def module_with(thing: object, name: str, home: str) -> str | None:
    """The name by which to import the module `home`, if it has `thing` under that name."""
    module = sys.modules.get(home)
    if module is None or getattr(module, name, None) is not thing:
        return None
    return import_name(module) if home.startswith("_") else home


def import_name(module: ModuleType) -> str | None:
    if not module.__name__.startswith("_"):
        return module.__name__
    # A script, or a file loaded under a private name, is imported by its place on disk.
    file = getattr(module, "__file__", None)
    return dotted_name(Path(file)) if file else None


def dotted_name(file: Path) -> str:
    parts = [] if file.stem == "__init__" else [file.stem]
    for folder in file.resolve().parents:
        if not (folder / "__init__.py").is_file():
            break
        parts.insert(0, folder.name)
    return ".".join(parts)
