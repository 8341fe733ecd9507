"""The statistics of an audit of past decisions, against SciPy and against enumeration."""

from itertools import product
from random import Random

import pytest
from scipy import stats
from scipy.stats.contingency import relative_risk

import fairaxioms
from fairaxioms.decisions.intervals import Proportion, ratio_interval


def audit(tallies, **options):
    """Each tally is a group's (chosen, people)."""
    rows = [
        {"group": f"g{group}", "won": won, "count": count}
        for group, (chosen, people) in enumerate(tallies)
        for won, count in ((1, chosen), (0, people - chosen))
    ]
    return fairaxioms.measure(rows, decided="won", **options)


def fisher(tally, tallies):
    chosen, people = tally
    rest_chosen, rest = (sum(one[i] for one in tallies) - tally[i] for i in (0, 1))
    return stats.fisher_exact([[chosen, people - chosen], [rest_chosen, rest - rest_chosen]]).pvalue


def random_tallies(seed):
    rng = Random(seed)
    rate, sizes = rng.random(), [rng.choice([1, 3, 10, 40, 900]) for _ in range(4)]
    return [(sum(rng.random() < rate for _ in range(size)), size) for size in sizes]


@pytest.mark.parametrize(
    "tallies",
    [
        *map(random_tallies, range(12)),
        [(400, 500), (200, 500), (1, 1)],
        [(2, 10), (8, 10)],  # Both tails are equally likely.
        [(0, 5), (0, 7)],
        [(5, 5), (7, 7)],
        [(0, 40_000), (30_000, 30_000)],
        [(500_900, 1_000_000), (999_000, 2_000_000), (3, 3)],
    ],
)
def test_p_values_and_intervals_are_scipys(tallies):
    for tally, row in zip(tallies, audit(tallies).groups, strict=True):
        assert row.selection.p_value == pytest.approx(fisher(tally, tallies), rel=1e-6, abs=1e-290)
        interval = stats.binomtest(*tally).proportion_ci(method="wilson")
        assert row.selection.interval == pytest.approx(tuple(interval))


def test_corrected_chances_are_those_of_all_possible_draws():
    tallies = [(3, 3), (1, 9), (5, 12)]
    sizes, k = [people for _, people in tallies], 9
    draws = [one for one in product(*(range(size + 1) for size in sizes)) if sum(one) == k]
    smallest = {}
    for drawn in draws:
        pairs = list(zip(drawn, sizes, strict=True))
        smallest[drawn] = min(fisher(pair, pairs) for pair in pairs)
    found = audit(tallies)
    for tally, row in zip(tallies, found.groups, strict=True):
        as_far = [one for one in draws if smallest[one] <= fisher(tally, tallies) * (1 + 1e-9)]
        exact = stats.multivariate_hypergeom.pmf(as_far, sizes, k).sum()
        assert float(row.selection.chance) == pytest.approx(exact, abs=found.lottery.margin)
    # Uncorrected, the group of three would raise an alarm.
    assert found.groups[0].selection.p_value < 0.05 and not found.differing


def test_two_groups_are_one_test():
    tallies = [(30, 100), (44, 100)]
    luck = audit(tallies).lottery
    assert float(luck.selection_gap) == pytest.approx(fisher(tallies[0], tallies), abs=0.006)


def test_rates_from_outcomes_are_tested_among_positives_and_among_negatives():
    positives, negatives = [(12, 20), (9, 31), (2, 2)], [(3, 14), (8, 11), (0, 4)]
    rows = [
        {"group": f"g{group}", "good": good, "won": won, "count": count}
        for good, tallies in ((1, positives), (0, negatives))
        for group, (chosen, people) in enumerate(tallies)
        for won, count in ((1, chosen), (0, people - chosen))
    ]
    groups = fairaxioms.measure(rows, decided="won", outcome="good").groups
    for name, tallies in (("true_positive", positives), ("false_positive", negatives)):
        expected = [fisher(tally, tallies) for tally in tallies]
        assert [row.rates[name].p_value for row in groups] == pytest.approx(expected)


def test_the_ratios_interval_is_close_to_scipys_for_large_groups():
    tallies = [(4_000, 9_000), (900, 3_000), (2_000, 5_000)]
    for tally, row in list(zip(tallies, audit(tallies).groups, strict=True))[1:]:
        expected = relative_risk(*tally, *tallies[0]).confidence_interval(1 - 0.05 / 2)
        assert row.ratio.interval == pytest.approx(tuple(expected), rel=1e-3)


@pytest.mark.parametrize(("size", "top", "bottom"), [(3, 0.3, 0.5), (10, 0.1, 0.4), (25, 0.8, 0.9)])
def test_the_ratios_interval_covers_the_truth_for_small_groups(size, top, bottom):
    tops, bottoms = (
        stats.binom.pmf(range(size + 1), size, top),
        stats.binom.pmf(range(41), 40, bottom),
    )
    covered = 0
    for a, b in product(range(size + 1), range(1, 41)):
        low, high = ratio_interval(Proportion(a / size, size), Proportion(b / 40, 40), 0.05)
        covered += tops[a] * bottoms[b] * (low <= top / bottom <= high)
    assert 0.93 < covered < 0.99
