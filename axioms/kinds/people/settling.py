"""What a sample leaves open, settled by calling the rule: its frame, its id and its generator.

A default stands unless the rule fails with it. What the user has said always stands.
"""

import os
from collections.abc import Callable, Iterator
from itertools import product
from typing import Any, cast

from allocators import InputError
from axioms.kinds.people.cells import Record
from axioms.kinds.people.disguising import is_date
from axioms.kinds.people.selector import SelectOptions, Selector

_ROWS = 12
_MOST_IDS = 3


def settled(rule: Selector, answers: Callable[[Selector, list[Record]], bool]) -> Selector:
    """The rule, or the same function declared with the options that it turns out to need.

    `answers` tells whether a rule gives an answer that can be read to a table of these rows.
    """
    if not rule.whole_sample or not (others := list(_other_options(rule))):
        return rule
    chosen, options = rule, dict[str, Any]()
    if not answers(rule, _head(rule)):
        for options in others:
            if (other := _with(rule, options)) and answers(other, _head(other)):
                chosen = other
                break
        else:
            return rule
    # The search makes copies of people, which a rule that knows them by name cannot tell apart.
    first = chosen.columns.names[0]
    if first in _possible_ids(chosen):
        one, two, *rest = _head(chosen)
        if not answers(chosen, [one, two | {first: one[first]}, *rest]):
            other = _with(rule, options | {"id": first})
            chosen = other if other and answers(other, _head(other)) else chosen
    return chosen


def _head(rule: Selector) -> list[Record]:
    return rule.whole_sample[:_ROWS]


def _with(rule: Selector, options: dict[str, Any]) -> Selector | None:
    try:
        other = type(rule)(rule.function, cast(SelectOptions, {**rule.given, **options}))
    except InputError:
        return None  # The sample cannot be read that way.
    other.found_out, other.refuses = options, rule.refuses
    return other.replacing(rule)


def _other_options(rule: Selector) -> Iterator[dict[str, Any]]:
    """The fewest changes first."""
    given = rule.given
    is_file = isinstance(given.get("like"), str | os.PathLike)
    choices = {
        "frame": ["records", "polars"] * (is_file and "frame" not in given),
        "id": _possible_ids(rule),
        "rng": ["numpy"] * ("rng" in rule.takes and "rng" not in given),
    }
    every = product(*([None, *values] for values in choices.values()))
    sets = [{n: v for n, v in zip(choices, one, strict=True) if v is not None} for one in every]
    return iter(sorted(sets, key=len)[1:])


def _possible_ids(rule: Selector) -> list[str]:
    """If the id is one that the checker added, the columns of text that could take its place."""
    rows, columns = rule.whole_sample, rule.columns
    if not rule.has_added_id or len(rows) < 2:
        return []

    def identifies(name: str) -> bool:
        cells = {row[name] for row in rows}
        return len(cells) == len(rows) and all(type(c) is str and not is_date(c) for c in cells)

    free = (name for name in columns.further if name not in rule.declared.names)
    return list(filter(identifies, free))[:_MOST_IDS]
