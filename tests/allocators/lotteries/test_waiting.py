import random
from collections import Counter
from itertools import chain, pairwise

import pytest

from allocators import RULES, InputError, Instance, Q, eo_mixture, eo_ranked
from allocators.lotteries import Randomness, waiting, waiting_list
from allocators.lotteries.rounding import round_matrix
from allocators.rules.small_groups import WithMinGroup
from tests.allocators.lotteries.choices import every_run, small_instance

OFFERED = [rule for rule in RULES.values() if "resource_monotonicity" in rule.keeps]


def has_exact_marginals(rule, instance):
    places = range(1, int(instance.size) + 1)
    chances = Counter()
    for probability, ranks in every_run(lambda r: waiting_list(rule, instance, r)):
        assert sorted(chain(*ranks)) == list(places)
        for bucket, held in enumerate(ranks):
            for member, rank in enumerate(held):
                chances[bucket, member, rank] += probability
    return all(
        sum(chances[bucket, member, rank] for rank in places[:k]) == share
        for k in places
        for bucket, share in enumerate(rule(instance, k))
        for member in range(int(instance.buckets[bucket].size))
    )


@pytest.mark.parametrize("rule", OFFERED)
def test_everyone_is_in_every_prefix_with_exactly_their_share(rule):
    source = random.Random(1)
    for people in [1, 2, 3, 3, 3, *[4] * 12, 5, 5]:
        assert has_exact_marginals(rule, small_instance(source, people))


def test_the_enumeration_notices_a_missing_bend(monkeypatch):
    instance = Instance({"A": {"3/4": 1, "1/4": 1}, "B": {"1": 1, "1/3": 1}})
    assert has_exact_marginals(eo_ranked, instance)
    monkeypatch.setitem(waiting._BENDS, eo_ranked, lambda instance: [])
    assert not has_exact_marginals(eo_ranked, instance)


def is_linear_in_blocks(rule, instance):
    for start, stop in pairwise(waiting._cuts(rule, instance)):
        ends = list(zip(rule(instance, start), rule(instance, stop), strict=True))
        for k in range(start + 1, stop):
            part = Q(k - start, stop - start)
            if list(rule(instance, k)) != [a + part * (b - a) for a, b in ends]:
                return False
    return True


@pytest.mark.parametrize("rule", OFFERED)
def test_shares_are_linear_inside_every_block_of_larger_instances(rule):
    source = random.Random(2)
    for _ in range(8):
        assert is_linear_in_blocks(rule, small_instance(source, 40))


@pytest.mark.parametrize("rule", OFFERED)
def test_shares_are_linear_inside_every_block_when_small_groups_are_left_out(rule):
    instance = Instance(
        {
            "A": {"9/10": 5, "1/2": 3, 0: 4},
            "B": {"2/3": 4, "1/5": 7},
            **{small: {"3/4": 1 + small, "1/4": 6 - small} for small in range(6)},
        }
    )
    assert is_linear_in_blocks(WithMinGroup(rule, 8), instance)


def test_rounding_keeps_sums_and_expectations():
    source = random.Random(3)
    for _ in range(6):
        matrix = [[Q(0)] * 4 for _ in range(4)]
        for weight in (Q(1, 2), Q(1, 3), Q(6, 7), Q(13, 42)):
            for row, column in enumerate(source.sample(range(4), 4)):
                matrix[row][column] += weight
        mean = [[Q(0)] * 4 for _ in range(4)]
        runs = every_run(lambda r, m=matrix: round_matrix(4, lambda at: enumerate(m[at]), r))
        for probability, rounded in runs:
            assert [row.total() for row in rounded] == [2] * 4
            assert sum(rounded, Counter()) == dict.fromkeys(range(4), 2)
            for i, row in enumerate(rounded):
                for j in range(4):
                    assert abs(row[j] - matrix[i][j]) < 1
                    mean[i][j] += probability * row[j]
        assert mean == matrix


@pytest.mark.parametrize(
    ("rule", "reason"),
    [(eo_mixture, "not resource monotone"), (lambda instance, k: [], "only for built-in rules")],
)
def test_other_rules_are_refused_with_the_reason(rule, reason):
    with pytest.raises(InputError, match=reason):
        waiting_list(rule, Instance({"A": {1: 1}}), Randomness(0))


def test_limits():
    with pytest.raises(InputError, match="10,000,000 people"):
        waiting_list(eo_ranked, Instance({"A": {1: 10**9}}), Randomness(0))
    distinct = Instance({"A": {Q(i, 5000): 1 for i in range(5000)}})
    with pytest.raises(InputError, match="Add --bands 200"):
        waiting_list(eo_ranked, distinct, Randomness(0))
