"""What to call a rule in a report, and how a test can import it."""

import functools
import sys
from pathlib import Path
from typing import NamedTuple

from allocators import RULES


class RuleName(NamedTuple):
    shown: str
    module: str | None = None
    """Where `from module import shown` finds the rule, if anywhere."""
    builtin: bool = False


def name_rule(rule: object) -> RuleName:
    inner = rule.func if isinstance(rule, functools.partial) else rule
    name = str(getattr(inner, "__name__", type(inner).__name__))
    if RULES.get(name) is rule:
        return RuleName(name, "allocators", builtin=True)
    module = sys.modules.get(getattr(rule, "__module__", ""))
    if module is None or getattr(module, name, None) is not rule:
        return RuleName(name)
    if module.__name__.startswith("_"):
        # A script, or a file loaded under a private name, is imported by its file name.
        return RuleName(name, Path(getattr(module, "__file__", None) or "").stem or None)
    return RuleName(name, module.__name__)
