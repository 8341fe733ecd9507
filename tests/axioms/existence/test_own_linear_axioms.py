import json
import math
import numbers
import pickle
import reprlib
import sysconfig
from collections import Counter
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from itertools import count

import numpy as np
import pytest

from allocators import InputError, Instance, Q
from axioms import (
    Departure,
    LargerBudget,
    Variants,
    all_equal,
    assume,
    at_least,
    axiom,
    check,
    equal,
    exists,
    replay,
)
from axioms.existence import rows
from axioms.kinds import CATALOGUE
from axioms.results.tradeoffs import AGAINST_OPTIMALITY


def own_copy(name):
    """The same definition, which now has none of a built-in axiom's shortcuts."""
    builtin = CATALOGUE[name]
    return type(builtin)(f"my_{name}", "", "", builtin.obligations, builtin.change)


def about_the_first(demand):
    @axiom
    def mine(run):
        yield demand(run.shares[0], run.shares[1], run)

    return mine


@pytest.mark.parametrize(
    "name", ["population_monotonicity", "consistency", "envy_freeness", "score_monotonicity"]
)
def test_an_own_copy_of_an_axiom_clashes_as_the_built_in_one_does(name, tmp_path):
    mine = own_copy(name)
    answer = exists(["optimality", mine])
    assert answer.certificate.people == AGAINST_OPTIMALITY[name]
    (file := tmp_path / "answer.json").write_text(json.dumps(answer.to_dict()))
    assert replay(file, axioms=[mine]).ok
    with pytest.raises(InputError, match="Supply it"):
        replay(file)
    weaker = type(mine)(mine.name, "", "", lambda *runs: (), mine.change)
    assert not replay(file, axioms=[weaker]).ok


def test_consistency_by_its_definition_gives_the_same_bound_as_by_substitution():
    answer = exists(["equalized_odds", own_copy("consistency")], people=3, ratio=True)
    assert (answer.status, answer.ratio, answer.rule) == ("open", Q(4, 9), None)


def test_an_own_axiom_borrows_no_claim_by_its_name():
    @axiom
    def score_order(run):
        yield all_equal(run.shares)

    assert exists(["optimality", score_order]).status == "impossible"


def test_variants_lead_to_larger_runs_and_never_outside_the_universe():
    def arrivals(instance, k):
        for group, p, _ in instance.buckets:
            yield Instance.from_rows([*instance.buckets, (group, p, 1)]), k
            yield Instance.from_rows([*instance.buckets, (group, 0, 1)]), k

    def strangers(instance, k):
        yield Instance.from_rows([*instance.buckets, ("A", "1/3", 1)]), k
        yield Instance.from_rows([*instance.buckets, ("A", 0, "1/2")]), k
        yield instance, k + Q(1, 2)

    def helps_nobody(before, after):
        for _, old, new in after.since(before):
            yield at_least(old, new)

    found = exists(["optimality", axiom(change=Variants(arrivals))(helps_nobody)])
    assert (found.status, found.certificate.people) == ("impossible", 3)
    idle = exists(["optimality", axiom(change=Variants(strangers))(helps_nobody)], people=3)
    assert idle.status == "open" and "helps_nobody" in idle.reason


def test_the_order_of_the_groups_is_not_assumed_to_mean_nothing():
    def reversed_groups(instance, k):
        yield Instance.from_rows(reversed(instance.buckets)), k

    @axiom(change=Variants(reversed_groups))
    def going_first_pays(before, after):
        group = before.instance.groups[0]
        if 0 < before.k < before.instance.size:
            yield at_least(
                before.shares.mean_share(group), after.shares.mean_share(group) + Q(1, 9)
            )

    answer = exists([going_first_pays], people=3, ratio=True)
    assert answer.status == "open"
    assert check(answer.rule, axioms=[going_first_pays, "feasibility"], effort="quick").ok


@pytest.mark.parametrize("fifth", [Q(1, 5), Fraction(1, 5), 0.2, np.float64(0.2)])
def test_a_linear_axiom_may_be_spelt_in_any_ordinary_way(fifth):
    @axiom
    def near_parity(run):
        means = np.array([run.shares.mean_share(g) for g in run.instance.groups], dtype=object)
        for mean in means:
            yield at_least(mean, (means * fifth).sum() / 2, "{0} is low")

    answer = exists(["equalized_odds", near_parity], people=2, ratio=True)
    assert (answer.status, answer.ratio) == ("open", Q(9, 10))
    assert exists(["optimality", near_parity]).certificate.people == 2


def swallowing(a, b, run):
    with suppress(BaseException):
        if a >= 0:
            return at_least(1, 0)
    return at_least(0, 1)


CALLS = count()
NOT_LINEAR = {
    "multiplies shares": lambda a, b, run: at_least(a * b, 2),
    "divides by a share": lambda a, b, run: at_least(a / b, 2),
    "compares shares": lambda a, b, run: at_least(max(a, b), 2),
    "compares": swallowing,
    "branches on a share": lambda a, b, run: at_least(1 if a else 0, 2),
    "branches": lambda a, b, run: at_least(len({a, b}), 3),
    "absolute value": lambda a, b, run: at_least(-1, abs(a - b)),
    "takes a power": lambda a, b, run: equal(a**2, 2),
    "into a float": lambda a, b, run: equal(math.sqrt(a), 2),
    "rounds a share": lambda a, b, run: equal(round(a), 2),
    "takes a share apart": lambda a, b, run: equal(a.denominator, 0),
    "rounded float": lambda a, b, run: equal(a, 4 / 3),
    "the rounded float": lambda a, b, run: equal(a, Decimal(4) / 3),
    "needs shares that are numbers": lambda a, b, run: equal(Q(a), 2),
    "tests a share's type": lambda a, b, run: at_least(a, 0 if isinstance(a, Q) else 2),
    "other things": lambda a, b, run: at_least(a, 2 + next(CALLS)),
    "other": lambda a, b, run: at_least(a, 0 if type(a) is Q and a == 0 else 2),
    "into text": lambda a, b, run: at_least(a, 0 if str(a) == "1/7" else 2),
}


@pytest.mark.parametrize("what", NOT_LINEAR)
def test_an_axiom_that_is_not_linear_is_named_and_gives_unknown(what):
    answer = exists(["optimality", about_the_first(NOT_LINEAR[what])], people=3)
    assert (answer.status, answer.certificate) == ("unknown", None)
    assert "The axiom mine is not linear" in answer.reason and what in answer.reason
    assert "(test_own_linear_axioms.py, line " in answer.reason


def converts_to_the_rare_share(convert):
    def test(share):
        try:
            return convert(share) == Q(7, 13)
        except (TypeError, AttributeError):
            return False

    return test


@pytest.mark.parametrize(
    "is_rare",
    [
        lambda share: isinstance(share, numbers.Real) and share == Q(7, 13),
        lambda share: type(share) is Q and share == Q(7, 13),
        lambda share: hasattr(share, "as_integer_ratio") and share == Q(7, 13),
        *map(converts_to_the_rare_share, [Q, Fraction, lambda s: Q(*s.as_integer_ratio())]),
    ],
)
def test_an_exception_for_one_value_that_only_a_number_can_reach_proves_nothing(is_rare):
    @axiom
    def needs_the_rare_share(run):
        if run.k == 1 and not is_rare(run.shares[0]):
            yield at_least(run.shares[0], 2)

    answer = exists([needs_the_rare_share], people=2)
    assert answer.status == "unknown" and "is not linear" in answer.reason


RARE = Q(7, 13)


@pytest.mark.parametrize(
    "show",
    [str, repr, ascii, reprlib.repr, "{}".format, "%s".__mod__, lambda share: f"{[share]}"],
)
@pytest.mark.parametrize("swallow", [(), (Exception,)])
def test_an_axiom_that_reads_the_text_of_a_share_proves_nothing(show, swallow):
    """A rule that gives the first bucket 7/13 whenever k is 1 keeps this axiom."""

    @axiom
    def needs_the_rare_share(run):
        assume(run.k == 1)
        text = ""
        with suppress(*swallow):
            text = show(run.shares[0])
        if text != show(RARE):
            yield at_least(run.shares[0], 2, f"The share is {text}.")

    answer = exists([needs_the_rare_share], people=2)
    assert (answer.status, answer.certificate) == ("unknown", None)
    assert "into text (test_own_linear_axioms.py, line " in answer.reason
    assert "{0}" in answer.reason


@pytest.mark.parametrize(
    "is_rare",
    [
        lambda share: pickle.dumps(share) == pickle.dumps(RARE),
        lambda share: share * isinstance(share, Q) == RARE,
        lambda share: share * isinstance(share, numbers.Rational) == RARE,
        lambda share: share * (share.__class__ is Q) == RARE,
        lambda share: share * (type(share).__name__ == "mpq") == RARE,
        lambda share: share * ("digits" in dir(share)) == RARE,
        lambda share: getattr(share, "real", 0) == RARE,
    ],
)
def test_a_share_answers_nothing_but_linear_arithmetic(is_rare):
    @axiom
    def needs_the_rare_share(run):
        if run.k == 1 and not is_rare(run.shares[0]):
            yield at_least(run.shares[0], 2)

    assert is_rare(RARE)
    answer = exists([needs_the_rare_share], people=2)
    assert answer.status == "unknown" and "(test_own_linear_axioms.py, line " in answer.reason


def test_an_installed_axiom_may_not_ask_for_the_type_of_a_share_either():
    source = "lambda a, b, run: at_least(a, 2 * (a * isinstance(a, Q) != RARE))"
    installed = eval(compile(source, f"{sysconfig.get_path('purelib')}/theirs.py", "eval"))
    assert "tests a share's type" in exists([about_the_first(installed)], people=2).reason


def test_numpy_may_average_shares():
    mine = about_the_first(lambda a, b, run: at_least(np.mean([a, b]), 2))
    assert exists([mine], people=2).status == "impossible"


def test_a_change_that_reads_the_text_of_a_share_proves_nothing():
    class UnlessRare(LargerBudget):
        def apply(self, run, step):
            return None if str(run.shares[0]) in "0 1 7/13" else super().apply(run, step)

    @axiom(change=UnlessRare())
    def never(before, after):
        yield at_least(0, 1)

    answer = exists([never], people=2)
    assert answer.status == "unknown" and "into text" in answer.reason


def test_a_budget_that_depends_on_the_shares_is_unknown_too():
    @axiom(change=Departure(with_shares=True))
    def small_budgets(before, after):
        if after.k < 5:
            yield at_least(0, 1)

    assert exists([small_budgets]).status == "unknown"


def test_an_axiom_that_no_allocation_meets_needs_one_row():
    answer = exists([about_the_first(lambda a, b, run: at_least(a - a, 1))])
    assert (answer.status, len(answer.certificate.steps)) == ("impossible", 1)


def test_an_assumption_skips_the_whole_case():
    @axiom
    def only_if_large(run):
        yield at_least(0, 1)
        assume(run.instance.size > 2)

    @axiom
    def only_if_served(run):
        yield at_least(0, 1)
        assume(run.shares[0])

    assert exists([only_if_large]).certificate.people == 3
    assert exists([only_if_served]).status == "unknown"


def test_a_change_that_is_not_repeatable_proves_nothing():
    calls = Counter()

    def only_at_first(instance, k):
        calls[instance, k] += 1
        if calls[instance, k] <= 2:
            yield instance, 0

    @axiom(change=Variants(only_at_first))
    def keeps_its_share(before, after):
        yield at_least(after.shares.spent, before.shares.spent)

    answer = exists([keeps_its_share])
    assert answer.status == "unknown" and "not repeatable" in answer.reason


def test_a_slip_in_an_axiom_is_bad_input():
    with pytest.raises(InputError, match=r"The axiom mine .*line \d+.*AttributeError"):
        exists([about_the_first(lambda a, b, run: run.budget)])
    with pytest.raises(InputError, match="The axiom mine"):
        exists([about_the_first(lambda a, b, run: a)])


def test_an_endless_axiom_reaches_a_limit(monkeypatch):
    monkeypatch.setattr(rows, "MAX_CHANGES", 20)

    def endless(run):
        return (at_least(n, 0) for n in count())

    def unchanged(before, after):
        return ()

    forever = Variants(lambda instance, k: ((instance, k) for _ in count()))
    for mine in (axiom(endless), axiom(change=forever)(unchanged)):
        assert "passes the limit" in exists([mine]).reason
