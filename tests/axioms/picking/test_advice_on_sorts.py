"""Advice to pass kind="stable" is given only where that makes the case pass."""

import numpy as np
import pandas as pd
import pytest

from axioms import check, selects

# Beyond 16 values, the default sorts are unstable on every processor.
TIED = [{"group": "AB"[n % 2], "score": (0.25, 0.5, 0.5)[n % 3]} for n in range(24)]


def frame_sort(people, k, **options):
    return people.sort_values("score", ascending=False, **options).head(k)


def column_sort(people, k, **options):
    return people.loc[people["score"].sort_values(ascending=False, **options).index[:k]]


def array_sort(people, k, **options):
    return np.argsort(-people["score"].to_numpy(), **options)[:k]


def no_library_sort(people, k):
    rows = people.to_dict("records")[:: 1 if len(people) % 2 else -1]
    return sorted(rows, key=lambda row: -row["score"])[:k]


def ties_by_parity(people, k):
    return frame_sort(people[:: 1 if len(people) % 2 else -1], k, kind="stable")


def sort_is_not_the_cause(people, k):
    return ties_by_parity(people, k).sort_values("id")


def audit(rule):
    options = {"axioms": ["population_monotonicity"], "effort": "quick"}
    return check(selects(rule, frame="pandas"), instance=TIED, **options).results[0]


@pytest.mark.parametrize("rule", [frame_sort, column_sort, array_sort])
def test_the_advice_names_the_line_and_following_it_helps(rule):
    sorts = np.argsort, pd.DataFrame.sort_values
    line = rule.__code__.co_firstlineno + 1
    assert f'kind="stable" on line {line} of test_advice_on_sorts.py' in str(audit(rule))
    assert sorts == (np.argsort, pd.DataFrame.sort_values)
    assert audit(lambda people, k: rule(people, k, kind="stable")).status != "violated"


@pytest.mark.parametrize("rule", [no_library_sort, ties_by_parity, sort_is_not_the_cause])
def test_a_tie_that_flips_for_another_reason_gets_no_advice(rule):
    result = audit(rule)
    assert result.status == "violated"
    assert "stable" not in str(result)
