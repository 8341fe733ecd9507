import random
from collections import Counter

import pytest

from allocators import RULES, Allocation, InputError, Instance, Q, eo_ranked
from allocators.lotteries import Randomness, draw_counts, lottery, systematic
from tests.allocators.lotteries.choices import every_run, small_instance

T = Instance({"A": {"3/4": 4, "1/4": 4}, "B": {"3/4": 4, "1/4": 4}})


@pytest.mark.parametrize("rule", RULES.values())
def test_the_draw_is_the_listed_lottery_and_has_exact_expectations(rule):
    source = random.Random(0)
    for _ in range(40):
        instance = small_instance(source, source.randint(1, 12))
        k = source.randint(0, int(instance.size))
        allocation = rule(instance, k)
        drawn = Counter()
        for probability, counts in every_run(lambda r, a=allocation: draw_counts(a, r)):
            assert sum(counts) == k
            drawn[tuple(counts)] += probability
        assert drawn == {tuple(o.counts.values()): o.probability for o in lottery(allocation)}
        for index, (bucket, share) in enumerate(zip(instance.buckets, allocation, strict=True)):
            assert sum(p * counts[index] for counts, p in drawn.items()) == bucket.size * share
            assert all(abs(counts[index] - bucket.size * share) < 1 for counts in drawn)


def test_the_lottery_of_a_small_case():
    listed = [(o.probability, list(o.counts.values())) for o in lottery(eo_ranked(T, 3))]
    assert listed == [(Q(1, 2), [2, 0, 1, 0]), (Q(1, 2), [1, 0, 2, 0])]


@pytest.mark.parametrize(
    ("allocation", "message"),
    [
        (eo_ranked(T, "5/2"), "whole number of places"),
        (eo_ranked(Instance({"A": {"1/2": "3/2"}}), 1), "whole people"),
        (Allocation(T, ["5/4", "-1/4", 0, 0]), "not a probability"),
    ],
)
def test_what_cannot_be_drawn_is_refused(allocation, message):
    with pytest.raises(InputError, match=message):
        draw_counts(allocation, Randomness(0))


def test_a_lottery_too_long_to_list_is_refused(monkeypatch):
    monkeypatch.setattr(systematic, "MAX_LISTED", 7)
    with pytest.raises(InputError, match="2 outcomes over 4 buckets"):
        lottery(eo_ranked(T, 3))
