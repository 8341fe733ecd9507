import math
from fractions import Fraction
from random import Random

import gmpy2
import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.stats import beta
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

from allocators import InputError, Q
from allocators.admissions import Problem, clopper_pearson, rank_bootstrap
from allocators.admissions.bootstrap import rank_limits
from allocators.binomial import upper_limit
from tests.allocators.admissions.problems import numbers


def binomial_tail(k, n, x):
    x = Fraction(str(x))
    return sum(math.comb(n, i) * x**i * (1 - x) ** (n - i) for i in range(k + 1))


def only_type(counts, failure, **given):
    return Problem(
        capacity=1,
        failure=failure,
        cost_admit=(0, 0),
        cost_deny=(1, 0),
        criterion="none",
        types=[{"type": "x", "group": "A", "rate": 1, "stay": 1, **given}],
        estimates=clopper_pearson({"x": counts}),
    ).types[0]


def test_known_interval():
    estimates = clopper_pearson({"x": (3, 10)}, "19/20")
    assert estimates.failure_rates["x"] == numbers("0.3 0.066739 0.652453")
    assert estimates.guaranteed


def test_the_level_is_shared_among_the_types():
    joint = clopper_pearson({"x": (3, 10), "y": (0, 0)}, "0.9").failure_rates
    assert joint == clopper_pearson({"x": (3, 10)}, "0.95").failure_rates


def test_each_limit_is_the_least_that_is_enough():
    random = Random(0)
    # The first three tails equal the level exactly, which intervals alone cannot decide.
    cases = [(0, 1, Q(1, 40)), (0, 2, Q(1, 100)), (1, 2, Q(19, 100))]
    for _ in range(60):
        n = random.randint(1, 150)
        cases.append((random.randrange(n), n, Q(1, random.choice((3, 40, 10**5, 10**40)))))
    for k, n, tail in cases:
        limit = upper_limit(k, n, tail)
        assert binomial_tail(k, n, limit) <= tail < binomial_tail(k, n, limit - Q(1, 10**6))


@pytest.mark.parametrize(("k", "n"), [(0, 10**6), (3 * 10**5, 10**6), (10**8, 10**9)])
def test_large_samples_agree_with_the_beta_quantile(k, n):
    assert 0 <= float(upper_limit(k, n, Q(1, 40))) - beta.isf(1 / 40, k + 1, n - k) <= 1e-6


@pytest.mark.parametrize("guess", [0.3, 0.9, math.nan])
def test_a_wrong_float_guess_changes_nothing(guess):
    assert upper_limit(3, 10, Q(1, 40), guess) == Q(652453, 10**6)
    assert gmpy2.get_context().precision == 53


def test_coverage_is_at_least_the_level_at_every_rate():
    n = 12
    rates = [clopper_pearson({"x": (k, n)}, "0.9").failure_rates["x"] for k in range(n + 1)]
    for q in (Q(j, 200) for j in range(201)):
        covering = [k for k, rate in enumerate(rates) if rate.low <= q <= rate.high]
        assert sum(math.comb(n, k) * q**k * (1 - q) ** (n - k) for k in covering) >= Q(9, 10)


def test_estimates_are_rounded_only_when_their_denominators_pile_up():
    assert clopper_pearson({"x": (1, 3)}).failure_rates["x"].estimate == Q(1, 3)
    many = clopper_pearson({str(n): (1, n) for n in range(3, 170)})
    assert many.failure_rates["3"].estimate == Q(333333, 10**6)


def test_failure_rates_map_back_to_p():
    x = only_type((3, 10), (0, 1))
    assert (x.p, x.p_low, x.p_high, x.source) == (*numbers("0.7 0.347547 0.933261"), "history")
    x = only_type((3, 10), ("1/2", 0))
    assert (x.p, x.p_low, x.p_high) == numbers("0.6 0.133478 1")


@pytest.mark.parametrize(
    ("counts", "failure", "source"),
    [
        ((0, 0), (0, 1), "no_records"),
        ((3, 10), ("1/2", "1/2"), "unidentified"),
        ((90, 100), (0, "1/2"), "misfit"),
    ],
)
def test_history_that_says_nothing_gives_the_whole_range(counts, failure, source):
    x = only_type(counts, failure)
    assert (x.p_low, x.p_high, x.source) == (0, 1, source)


def test_a_types_own_estimate_and_interval_are_kept():
    x = only_type((3, 10), (0, 1), p="0.1")
    assert (x.p, x.p_low, x.p_high) == numbers("0.1 0.1 0.933261")
    x = only_type((3, 10), (0, 1), p="0.1", p_low=0, p_high="0.2")
    assert (x.p_high, x.source) == (Q(1, 5), "supplied")


@pytest.mark.parametrize(
    ("counts", "message"),
    [((4, 3), "4 failed"), ((-1, 3), "negative"), ((1, 2.5), "whole"), (3, "two counts")],
)
def test_bad_counts_name_the_type(counts, message):
    with pytest.raises(InputError, match=f"type 'x'.*{message}"):
        clopper_pearson({"x": counts})


def test_rank_limits_hold_that_share_of_whole_resamples():
    random = np.random.default_rng(0)
    draws = random.normal(size=(2000, 5))
    low, high = rank_limits(draws, Q(9, 10), random)
    assert 0.9 <= ((low <= draws) & (draws <= high)).all(axis=1).mean() <= 0.92


@pytest.mark.parametrize("table", [list, np.array, pd.DataFrame, pl.DataFrame])
@pytest.mark.filterwarnings("error")
def test_the_bootstrap_wraps_a_classifier(table):
    failed = [1] * 20 + [0] * 80 + [1] * 70 + [0] * 30
    risk = [0] * 100 + [1] * 100
    rows = table([[x] for x in risk]) if table in (list, np.array) else table({"risk": risk})
    classifier = DecisionTreeClassifier()
    estimates = rank_bootstrap(classifier, rows, failed, {"low": [0], "high": [1]}, resamples=40)
    low, high = estimates.failure_rates.values()
    assert (low.estimate, high.estimate) == numbers("0.2 0.7")
    assert 0.05 < low.low < 0.2 < low.high < high.low < 0.7 < high.high < 0.9
    assert not estimates.guaranteed
    assert not hasattr(classifier, "tree_") and classifier.random_state is None


def test_the_bootstrap_is_seeded_and_survives_resamples_of_one_class():
    def run(seed):
        rows, failed = [[n] for n in range(6)], [0, 0, 0, 1, 0, 1]
        return rank_bootstrap(
            GaussianNB(var_smoothing=1), rows, failed, {"x": [4]}, resamples=40, seed=seed
        )

    assert run(1) == run(1) != run(2)
    assert run(1).failure_rates["x"].low == 0


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"classifier": object()}, "predict_proba"),
        ({"failed": [0, 2]}, "0 or a 1"),
        ({"failed": [0, 1, 1]}, "2 rows"),
        ({"types": {"x": [1, 2]}}, "1 features"),
        ({"resamples": 5}, "at least 40"),
    ],
)
def test_bad_bootstrap_arguments(change, message):
    good = {"classifier": GaussianNB(), "features": [[0], [1]], "failed": [0, 1]}
    with pytest.raises(InputError, match=message):
        rank_bootstrap(**{**good, "types": {"x": [0]}, **change})
