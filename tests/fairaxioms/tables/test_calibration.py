import random

import numpy as np
import pytest
from scipy.optimize import isotonic_regression

import fairaxioms
from allocators import InputError, Instance, Q
from fairaxioms.decisions.held_out import _halves
from fairaxioms.population.calibration import ScoreCounts, fit
from fairaxioms.population.loading import load_population

PAST = {
    "group": ["A"] * 8,
    "score": [10, 10, 20, 20, 30, 30, 40, 40],
    "outcome": [1, 0, 1, 0, 1, 0, 1, 0],
    "count": [1, 3, 2, 1, 1, 3, 5, 1],
}


def probabilities(data, **options):
    population = load_population(data, **options)
    return [population.instance.buckets[index].probability for index in population.bucket_of]


def test_violators_are_pooled_into_exact_rates():
    instance = load_population(PAST, outcome="outcome").instance
    assert instance == Instance({"A": {"1/4": 4, "3/7": 7, "5/6": 6}})


def test_a_new_score_gets_the_rate_of_the_nearest_worse_one_or_else_the_lowest():
    new = {"group": ["A"] * 5, "score": ["5", "19.9", "20.0", "39", "1e3"]}
    assert probabilities(new, history=PAST) == [Q(1, 4), Q(1, 4), Q(3, 7), Q(3, 7), Q(5, 6)]


def test_lower_is_better_mirrors_the_curve():
    mirrored = {**PAST, "score": [-score for score in PAST["score"]]}
    new = {"group": ["A"] * 3, "score": [-5, -39, -40]}
    found = probabilities(new, history=mirrored, lower_is_better=True)
    assert found == [Q(1, 4), Q(3, 7), Q(5, 6)]


def test_lower_is_better_without_outcomes_takes_one_minus_the_score():
    table = {"group": ["A", "A"], "score": [0.9, 0.3]}
    assert probabilities(table, lower_is_better=True) == [Q(1, 10), Q(7, 10)]


def test_the_fit_agrees_with_scipy():
    source = random.Random(0)
    for _ in range(60):
        rows = [
            (source.choice("ABC"), score, source.random() < score / 30, source.randint(1, 4))
            for score in source.choices(range(30), k=source.randint(1, 150))
        ]
        table = dict(zip(PAST, map(list, zip(*rows, strict=True)), strict=True))
        ours = np.array(probabilities(table, outcome="outcome"), dtype=float)
        group, score, outcome, count = map(np.array, table.values())
        for name in set(group):
            own = group == name
            level = np.unique(score[own], return_inverse=True)[1]
            people = np.bincount(level, count[own])
            rates = np.bincount(level, (count * outcome)[own]) / people
            assert ours[own] == pytest.approx(isotonic_regression(rates, weights=people).x[level])


def test_one_late_violator_pools_a_long_rising_run():
    people = np.append(np.full(999, 1000), 10**9)
    positives = np.append(np.arange(1, 1000), 0)
    steps = fit(ScoreCounts(np.arange(1000), people, positives), 1000).steps
    assert [part.tolist() for part in steps] == [[0], [people.sum()], [positives.sum()]]


@pytest.mark.parametrize(
    ("good", "bad", "positive"),
    [
        ("Yes", "no", None),
        (True, False, None),
        (1.0, 0.0, None),
        (0, 1, 0),
        (2, 1, 2),
        ("paid", "Lost", "PAID"),
    ],
)
def test_spellings_of_outcomes(good, bad, positive):
    past = {**PAST, "outcome": [good, bad] * 4}
    found = probabilities(past, outcome="outcome", positive=positive)
    assert found == probabilities(PAST, outcome="outcome")


@pytest.mark.parametrize(
    ("outcomes", "options", "message"),
    [
        (["paid", "lost"] * 4, {}, "row 1, column 'outcome'.*--positive"),
        ([1, 0, 0.5, 0] * 2, {}, "row 3, column 'outcome'"),
        ([1, None] * 4, {}, "row 2, column 'outcome': the value is missing"),
        (["paid", "lost", "open", "lost"] * 2, {"positive": "paid"}, "'open' is a third"),
        (["paid", "lost"] * 4, {"positive": "payed"}, "no row has 'payed'"),
    ],
)
def test_unclear_outcomes_are_refused(outcomes, options, message):
    with pytest.raises(InputError, match=message):
        load_population({**PAST, "outcome": outcomes}, outcome="outcome", **options)


def test_small_groups_and_reversed_scores_are_warned_of(applicants, history):
    with pytest.warns(fairaxioms.TableWarning, match="Too small to trust.*: A"):
        fairaxioms.allocate(PAST, 1, outcome="outcome")
    options = {"score": "points", "history": history}
    assert load_population(applicants, **options).warnings == ()
    (warning,) = load_population(applicants, lower_is_better=True, **options).warnings
    assert "--lower-is-better" in warning


def test_the_halves_of_the_history_make_up_the_whole():
    whole = ScoreCounts(np.arange(3), np.array([400, 500, 600]), np.array([100, 250, 600]))
    first, second = _halves(whole)
    assert (first.people + second.people).tolist() == whole.people.tolist()
    assert (first.positives + second.positives).tolist() == whole.positives.tolist()
    assert abs(first.people.sum() - 750) < 80


def test_the_held_out_gap_exposes_a_curve_that_fits_noise():
    source = np.random.default_rng(0)

    def gap(rows):
        group, score = source.integers(2, size=rows), source.random(rows)
        table = {"group": group, "score": score, "outcome": source.random(rows) < score}
        summary = fairaxioms.summarize(table, rows // 3, outcome="outcome")
        assert summary.true_positive_gap == summary.false_positive_gap == 0
        assert "fitted rates" in summary.notes[0]
        return summary.held_out.true_positive_gap + summary.held_out.false_positive_gap

    assert 0 < gap(40_000) < Q(4, 100) < gap(100)


def test_held_out_rates_are_those_of_the_real_outcomes():
    past = {"group": ["A", "A", "B", "B"], "score": [2, 1, 1, 1], "outcome": [1, 0, 1, 0]}
    past["count"] = [1000] * 4
    rates = fairaxioms.summarize(past, 500, outcome="outcome", rule="greedy").held_out.rates
    assert rates["B"] == (0, 0)
    assert rates["A"].y == 0 and abs(rates["A"].x - Q(1, 2)) < Q(1, 20)


def test_a_lottery_on_half_the_history_is_not_reported_as_no_gap():
    past = {"group": [*"AABB"], "score": [2, 1] * 2, "outcome": [1, 0] * 2, "count": [500] * 4}
    assert fairaxioms.summarize(past, 300, outcome="outcome").held_out is not None
    for tiny in range(20):  # in half the history, one of these has a flat curve
        past["group"] += [f"tiny {tiny}"] * 4
        past["score"] += [2, 2, 1, 1]
        past["outcome"] += [1, 0, 1, 0]
        past["count"] += [2, 1, 1, 2]
    summary = fairaxioms.summarize(past, 300, outcome="outcome")
    assert summary.efficiency > summary.uniform_efficiency
    assert summary.held_out is None
    assert any("could not be measured" in warning for warning in summary.warnings)
