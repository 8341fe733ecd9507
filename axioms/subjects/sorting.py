"""An experiment that shows whether an unstable sort is behind a counterexample.

The default sorts of NumPy and pandas may put equal values in any order. A stable order is one of
those, so other code that runs during the experiment still gets a right answer.
"""

import sys
import threading
from collections.abc import Callable
from pathlib import PurePath
from typing import Any

from allocators.labels import printable
from axioms.core.ownership import is_users_file
from axioms.core.wording import listing

_SWAPPING = threading.RLock()


def advice_on_sorts(passes: Callable[[], bool]) -> str:
    """Advice to pass kind="stable", if a case that fails `passes` once the rule's sorts get it."""
    places: set[tuple[str, int]] = set()
    with _SWAPPING:
        sorts = [(owner, name, getattr(owner, name)) for owner, name in _unstable_sorts()]
        try:
            for owner, name, sort in sorts:
                setattr(owner, name, _made_stable(sort, places))
            helps = bool(sorts) and passes() and bool(places)
        finally:
            for owner, name, sort in sorts:
                setattr(owner, name, sort)
    if not helps:
        return ""
    lines = [f"line {line} of {printable(PurePath(file).name)}" for file, line in sorted(places)]
    return (
        f'This case passes with kind="stable" on {listing(lines)}. Without it, NumPy and pandas '
        "break ties in an order that differs between tables and between machines."
    )


def _unstable_sorts() -> list[tuple[object, str]]:
    """Those that can be replaced. The method `argsort` of an array belongs to a C type."""
    sorts: list[tuple[object, str]] = []
    if numpy := sys.modules.get("numpy"):
        sorts.append((numpy, "argsort"))
    if pandas := sys.modules.get("pandas"):
        sorts.append((pandas.Series, "argsort"))
        for owner in (pandas.DataFrame, pandas.Series):
            sorts += [(owner, "sort_values"), (owner, "sort_index")]
    return sorts


def _made_stable(sort: Callable[..., Any], places: set[tuple[str, int]]) -> Callable[..., Any]:
    def stable_sort(*arguments: Any, **options: Any) -> Any:
        caller = sys._getframe(1)
        stable = options.get("stable") or options.get("kind") in ("stable", "mergesort")
        # The user cannot add an argument to a call that a library makes.
        if not stable and is_users_file(caller.f_code.co_filename):
            places.add((caller.f_code.co_filename, caller.f_lineno))
            options["kind"] = "stable"
        return sort(*arguments, **options)

    return stable_sort
