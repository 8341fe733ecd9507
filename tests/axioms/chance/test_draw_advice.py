"""What is wrong with a draw is said only where an experiment shows it."""

import random

import numpy as np
import polars as pl
import pytest
from numpy.random import default_rng

from axioms import check, selects

PARADOXES = ["population_monotonicity", "resource_monotonicity", "consistency"]
THREE = [{"id": name, "score": 1} for name in "abc"]


def advice(rule, axiom="equal_treatment", k=1, **options):
    rule = selects(rule, group=None, **options)
    (result,) = check(rule, axioms=[axiom], instance=THREE, k=k, effort="quick")
    assert result.status == "violated"
    said = (result.shrunk or result.counterexample).advice
    assert said in " ".join(str(result).split())
    return said


def reseeded(people, k):
    random.seed(7)
    return sorted(people, key=lambda person: random.random())[:k]


@pytest.mark.parametrize(
    ("rule", "options"),
    [
        (lambda people, k: np.argsort(default_rng(2025).random(len(people)))[:k], {}),
        (lambda people, k: people.sample(k, random_state=2026), {"frame": "pandas"}),
        (reseeded, {}),
    ],
)
def test_a_fixed_seed_deals_tickets_by_row_position(rule, options):
    said = advice(rule, "population_monotonicity", **options)
    assert "The cause is the fixed seed" in said and "from the seed and their id" in said


def test_the_ticket_that_the_advice_gives_mends_it():
    def rule(people, k):
        return sorted(people, key=lambda person: random.Random(f"7/{person['id']}").random())[:k]

    assert check(selects(rule, group=None), axioms=PARADOXES, instance=THREE, effort="quick").ok


def test_a_fixed_seed_is_not_blamed_for_another_fault():
    def rule(people, k):
        random.Random(7).random()
        return people[:k] if len(people) == 3 else people[::-1][:k]

    assert not advice(rule, "population_monotonicity")


def test_one_seed_used_twice():
    def by_shuffles(people, k, seed):
        for _ in range(2):
            random.Random(seed).shuffle(people)
        return people[:k]

    assert "one seed used twice" in advice(by_shuffles)


@pytest.mark.parametrize(
    ("rule", "options"),
    [
        (lambda people, k, rng: sorted(people, key=lambda _: rng.randint(1, 3))[:k], {}),
        (lambda people, k: np.argsort(np.random.rand(3).round(), kind="stable")[:k], {}),
        (
            lambda people, k: (
                people.with_columns(t=pl.Series(np.random.rand(3).round()))
                .sort("t", maintain_order=True)
                .head(k)
            ),
            {"frame": "polars"},
        ),
    ],
)
def test_ties_between_tickets(rule, options):
    said = advice(rule, **options)
    assert "ties between tickets" in said and "of test_draw_advice.py" in said


def test_ties_between_scores_after_a_biased_shuffle_are_not_called_tickets():
    def rule(people, k, rng):
        people.insert(0, people.pop(rng.randrange(2)))
        return sorted(people, key=lambda person: -person["score"])[:k]

    assert not advice(rule)
