"""`selects`: declare that a function picks people from a table."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, Unpack, overload

import msgspec

from allocators import InputError, Rule
from allocators.rules.claims import BuiltinRule
from axioms.core.domain import Domain
from axioms.core.kind import Kind
from axioms.kinds.people.answering import ChanceTables, WinnerTables
from axioms.kinds.people.selector import SelectOptions, Selector, as_selector, read_select_options
from axioms.results.storage import convert


class _Declared(Selector):
    def kind(self, domain: Domain) -> Kind:
        return (ChanceTables if self.returns == "chances" else WinnerTables)(self, domain)


@overload
def selects(function: Callable[..., Any], /, **options: Unpack[SelectOptions]) -> Selector: ...
@overload
def selects(**options: Unpack[SelectOptions]) -> Callable[[Callable[..., Any]], Selector]: ...
def selects(
    function: Callable[..., Any] | None = None, /, **options: Unpack[SelectOptions]
) -> Selector | Callable[[Callable[..., Any]], Selector]:
    """Make `function(people, k)`, which returns the winners, a rule that `check` accepts.

    It may return their rows, their ids, their positions, or a mask of bools. A parameter named
    `rng` gets a generator, and one named `seed` or `random_state` an int.

    like: a sample of the table, as a frame, a list of dicts or a file.
    frame: what the function receives: "records" (a list of dicts), "pandas" or "polars".
    id, group, score: those columns' names. `group` may be several, and it or `score` None.
    scores: a range (low, high) or a list of values; without a sample, probabilities from 0 to 1.
    columns: for each column a range, a list of values or a Hypothesis strategy.
    privileges: yes-or-no columns that are meant only to help.
    lower_is_better: the score is a rank or a risk.
    returns: "winners", "ids", "positions", "ranking", "chances" or "column:NAME".
    eligible: a function of the table that gives a mask of those who may win.
    refuses: exceptions by which the function turns a problem down. Such cases are skipped.
    rng: "random" for a `random.Random`, or "numpy" for a `numpy.random.Generator`.
    """
    if function is None:
        read_select_options(options)
        return partial(selects, **options)
    if isinstance(function, Selector):
        return _Declared(function.function, function.given | options).replacing(function)
    if isinstance(function, BuiltinRule):
        raise InputError(
            f"{function.__name__} gives shares to buckets, and does not pick people from a table. "
            "Check it without selects or --selects."
        )
    if not callable(function):
        hint = f" Write selects(frame={function!r})." if isinstance(function, str) else ""
        raise InputError(f"selects takes a function (people, k), not {function!r}.{hint}")
    return _Declared(function, options)


class _StoredOptions(msgspec.Struct, omit_defaults=True):
    frame: str = "records"
    id: str = "id"
    group: str | list[str] | None = "group"
    score: str | None = "score"
    privileges: list[str] = []
    returns: str = "winners"
    rng: str = "random"
    lower_is_better: bool = False


def as_stored(rule: Rule, options: Mapping[str, Any]) -> Rule:
    """A rule that was checked through `selects` or its flags is called the same way again."""
    stored = msgspec.to_builtins(convert(options, _StoredOptions, "options of selects"))
    if selector := as_selector(rule):
        # What the rule says of itself stands: it may have been rewritten for another frame.
        stored = {n: v for n, v in stored.items() if n not in (*selector.given, "frame", "rng")}
    return selector if selector and not stored else selects(selector or rule, **stored)
