import random
from itertools import pairwise

import pytest

from allocators import InputError, Instance, Q, eo_banded, one_leaver
from allocators.frontier import Frontier
from allocators.lp.constraints import Constraint
from allocators.lp.sparse import maximise

PAIR = Instance({"A": {"3/4": 4, "1/4": 4}, "B": {1: 4}})
ODD = [
    {"A": {1: 3}},
    {"A": {0: 3}, "B": {0: 1}},
    {"A": {"1/2": 1}},
    {"A": {1: 2}, "B": {0: 3}},
    {"A": {1: 2, "1/2": 1}, "B": {1: 2}},
    {"A": {"3/4": "1/8", "1/4": "1/4"}, "B": {1: "1/16"}},
    {"A": {"9/10": "5/2", "1/4": "1/3", 0: 1}},
    {"A": {1: 3, "3/4": 2}, "B": {"1/2": 1, "1/4": 1, 0: 1}},  # Here u alone binds.
    {"A": {"9/10": 10**12, "1e-9": 3}, "B": {"0.999999999": 7, "1/3": 10**9}},
]


def random_instance(seed):
    rng = random.Random(seed)
    return Instance.from_rows(
        (group, Q(rng.randint(0, 8), 8), rng.choice([1, 1, 2, 3, 7, 20]))
        for group in range(rng.randint(1, 3))
        for _ in range(rng.randint(1, 5))
    )


INSTANCES = [*map(Instance, ODD), *map(random_instance, range(40))]


def fair_rows(instance, k, sizes, first):
    """Shares from variable `first` on, then x and y."""
    x, y = first + len(sizes), first + len(sizes) + 1
    rows = [Constraint(dict(enumerate(sizes, first)), -k, equal=True)]
    for index in range(first, y + 1):
        rows += [Constraint({index: Q(1)}, Q(0)), Constraint({index: Q(-1)}, Q(1))]
    for group in instance.groups:
        members = range(len(sizes))[instance.span(group)]
        for rate, part in ((x, lambda p: p), (y, lambda p: 1 - p)):
            terms = {first + i: sizes[i] * part(instance.buckets[i].probability) for i in members}
            rows.append(Constraint({**terms, rate: -sum(terms.values())}, Q(0), equal=True))
    return rows


def leavers(instance):
    for index, (_, p, size) in enumerate(instance.buckets):
        if size >= 1 and p < instance.positives and 1 - p < instance.negatives:
            yield index


def best(instance, k, more_rows):
    rows = [*fair_rows(instance, k, [b.size for b in instance.buckets], 0), *more_rows]
    rows = [row._replace(terms={i: c for i, c in row.terms.items() if c}) for row in rows]
    gains = {i: b.probability * b.size for i, b in enumerate(instance.buckets) if b.probability}
    return maximise(gains, rows).value


def floor_rows(instance):
    x, y, P, N = (
        len(instance.buckets),
        len(instance.buckets) + 1,
        instance.positives,
        instance.negatives,
    )
    for index in leavers(instance):
        group, p, _ = instance.buckets[index]
        q, (_, own_P, own_N) = 1 - p, instance.totals(group)
        u = p * (P - p) / (own_P - p) if own_P > p else Q(0)
        v = q * (N - q) / (own_N - q) if own_N > q else Q(0)
        for a, b in [(u, v), *[(u, 0)] * (own_N < N), *[(0, v)] * (own_P < P)]:
            yield Constraint({index: a + b, x: p - a, y: q - b}, Q(0))


def second_runs(instance, k):
    """One more fair run for each way to leave, in which nobody who stays has less."""
    for count, leaver in enumerate(leavers(instance), start=1):
        sizes = [b.size - (i == leaver) for i, b in enumerate(instance.buckets)]
        first = count * (len(sizes) + 2)
        yield from fair_rows(instance, k, sizes, first)
        yield from (Constraint({first + i: Q(1), i: Q(-1)}, Q(0)) for i, n in enumerate(sizes) if n)


@pytest.mark.parametrize(
    ("instance", "k", "expected"),
    [
        (PAIR, 3, Q(114, 47)),
        (Instance({group: {"3/4": 2, "1/4": 2} for group in "AB"}), 2, Q(177, 142)),
        (
            Instance({"A": {"3/4": 40_000, "1/4": 40_000}, "B": {1: 40_000}}),
            30_000,
            Q(11999940000, 493331),
        ),
    ],
)
def test_known_values(instance, k, expected):
    assert Frontier(instance).one_leaver.at(k) == expected


def test_it_equals_its_linear_program_exactly():
    for instance in INSTANCES:
        bound = Frontier(instance).one_leaver
        for k in (instance.size * part / 20 for part in (0, 1, 9, 19, 20)):
            assert bound.at(k) == best(instance, k, floor_rows(instance)), (instance, k)
            assert bound.estimate(k) == pytest.approx(float(bound.at(k)), rel=1e-9)


def test_no_answer_that_survives_every_departure_is_above_it():
    for instance in filter(lambda instance: 2 <= instance.size < 100, INSTANCES):
        k = instance.size / 2
        reached = best(instance, k, second_runs(instance, k))
        assert eo_banded(instance, k).efficiency <= reached <= Frontier(instance).one_leaver.at(k)


def test_the_worst_ratio_is_the_least_at_any_bend_or_between():
    for instance in filter(lambda instance: instance.positives, INSTANCES):
        frontier = Frontier(instance)
        bends = frontier.breakpoints()
        budgets = [bends[0] / 1000, *bends, *((a + b) / 2 for a, b in pairwise(bends))]
        pairs = zip(budgets, frontier.efficiencies(budgets)["greedy"], strict=True)
        ratios = [frontier.one_leaver.at(k) / most for k, most in pairs]
        worst = frontier.one_leaver.worst
        assert (worst.ratio, worst.from_zero) == (min(ratios), ratios[0] == min(ratios)), instance


@pytest.mark.parametrize("misled", [0.0, 2.3, 2.5, 1e9])
def test_a_wrong_estimate_changes_no_exact_value(monkeypatch, misled):
    monkeypatch.setattr(one_leaver.OneLeaverBound, "estimate", lambda *_: misled)
    assert Frontier(PAIR).one_leaver.at(3) == Q(114, 47)


def test_groups_left_out_of_the_estimate_count_in_the_exact_value(monkeypatch):
    expected = [Frontier(instance).one_leaver.at(instance.size / 3) for instance in INSTANCES]
    monkeypatch.setattr(one_leaver, "MOST_ESTIMATED_GROUPS", 1)
    for instance, value in zip(INSTANCES, expected, strict=True):
        bound = Frontier(instance).one_leaver
        assert bound.at(instance.size / 3) == value <= bound.estimate(instance.size / 3) * 1.000001


def test_a_budget_out_of_range_is_refused():
    with pytest.raises(InputError, match="outside the range"):
        Frontier(PAIR).one_leaver.at(13)


def test_fico(fico):
    bound = Frontier(fico).one_leaver
    values = [round(float(bound.at(k)), 2) for k in (1_000, 50_000, 87_000, 130_000)]
    assert (values, bound.is_exact) == ([719.78, 35_986.53, 62_613.73, 93_538.55], True)
