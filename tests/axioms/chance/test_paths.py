import bisect
import copy
import heapq
import itertools
import math
import random
import secrets
from collections import Counter
from random import random as imported_random
from random import shuffle as imported_shuffle

import numpy as np
import pandas as pd
import pytest

from allocators import Q
from allocators.binomial import chance_limits
from axioms.subjects.chance import confirm_outcomes, exact_outcomes, global_state_restored, seeded

THREE = pd.DataFrame({"score": [1, 1, 0], "weight": [1, 2, 3]})
WEIGHTS = np.array([1, 2, 3])
BY_WEIGHT = [Q(5, 12), Q(11, 15), Q(17, 20)]
EVEN = [Q(2, 3)] * 3


def with_rng(function, kind="random"):
    return lambda inputs: tuple(int(i) for i in function(inputs.generator(kind)))


def chances_of(outcomes, people=3):
    return [sum(p for winners, p in outcomes.items() if i in winners) for i in range(people)]


def shuffled(shuffle, order):
    shuffle(order)
    return order[:2]


def one_at_a_time(pick):
    def draw(rng):
        left = [0, 1, 2]
        return [left.pop(pick(rng, [i + 1 for i in left])) for _ in range(2)]

    return draw


def by_subtracting(rng, weights):
    rest = rng.uniform(0, sum(weight / 10 for weight in weights))
    for index, weight in enumerate(weights):
        rest -= weight / 10
        if rest <= 0:
            return index
    raise AssertionError("only rounding could get here")


def by_bisecting(rng, weights):
    return bisect.bisect(list(itertools.accumulate(weights)), rng.random() * sum(weights))


def naive_shuffle(rng):
    order = [0, 1, 2]
    for i in range(3):
        j = rng.randrange(3)
        order[i], order[j] = order[j], order[i]
    return order[:1]


def keys_and_thresholds(rng):
    a, b, c = rng.random(), rng.random(), rng.random()
    return [i for i, wins in enumerate([a < 0.25 or a < b, max(a, b) < c, c > 0.5 > b]) if wins]


PLAIN = {
    "sample": (lambda rng: rng.sample(range(3), 2), EVEN),
    "shuffle": (lambda rng: shuffled(rng.shuffle, [0, 1, 2]), EVEN),
    "naive shuffle": (naive_shuffle, [Q(9, 27), Q(10, 27), Q(8, 27)]),
    "byte": (lambda rng: [rng.randbytes(1)[0] % 3], [Q(86, 256), Q(85, 256), Q(85, 256)]),
    "bits": (lambda rng: [rng.getrandbits(2) % 3], [Q(1, 2), Q(1, 4), Q(1, 4)]),
    "randint": (lambda rng: [rng.randint(0, 3) % 3], [Q(1, 2), Q(1, 4), Q(1, 4)]),
    "choices": (one_at_a_time(lambda rng, w: rng.choices(range(len(w)), w)[0]), BY_WEIGHT),
    "float weights": (lambda rng: rng.choices(range(3), [0.1] * 3), [Q(1, 3)] * 3),
    "subtracting": (one_at_a_time(by_subtracting), BY_WEIGHT),
    "bisecting": (one_at_a_time(by_bisecting), BY_WEIGHT),
    "scaled": (lambda rng: [int(rng.random() * 2.5)], [Q(2, 5), Q(2, 5), Q(1, 5)]),
    "towards zero": (lambda rng: [int(rng.uniform(-1, 3))], [Q(1, 2), Q(1, 4), Q(1, 4)]),
    "keys": (lambda rng: heapq.nlargest(2, range(3), key=lambda i: -rng.random()), EVEN),
    "jitter": (
        lambda rng: [max(range(3), key=lambda i: (i < 2) + rng.random() * 1e-6)],
        [Q(1, 2), Q(1, 2), 0],
    ),
    "keys and thresholds": (keys_and_thresholds, [Q(17, 32), Q(1, 3), Q(1, 4)]),
    "global": (lambda _: random.sample(range(3), 2), EVEN),
    "global keys": (lambda _: sorted(range(3), key=lambda i: random.random())[:2], EVEN),
    "imported": (lambda _: shuffled(imported_shuffle, [0, 1, 2]), EVEN),
}
NUMPY = {
    "choice": (lambda rng: rng.choice(3, 2, replace=False), EVEN),
    "weighted": (lambda rng: rng.choice([0, 1, 2], 2, False, WEIGHTS / 6), BY_WEIGHT),
    "with repeats": (lambda rng: rng.choice(3, size=2), [Q(5, 9)] * 3),
    "permutation": (lambda rng: rng.permutation(3)[:2], EVEN),
    "shuffle": (lambda rng: shuffled(rng.shuffle, np.arange(3)), EVEN),
    "integers": (lambda rng: [rng.integers(1, 2, endpoint=True)], [0, Q(1, 2), Q(1, 2)]),
    "byte": (lambda rng: [rng.bytes(1)[0] % 3], [Q(86, 256), Q(85, 256), Q(85, 256)]),
    "threshold": (lambda rng: [rng.uniform(0, 2) < WEIGHTS[0] / 2], [Q(3, 4), Q(1, 4), 0]),
    "frame": (lambda rng: THREE.sample(2, random_state=rng).index, EVEN),
    "global frame": (lambda _: THREE.sample(frac=1).index[:2], EVEN),
    "global weights": (lambda _: THREE.sample(weights="weight").index, [Q(1, 6), Q(1, 3), Q(1, 2)]),
    "global choice": (lambda _: np.random.choice(3, 2, False, WEIGHTS / 6), BY_WEIGHT),
    "global randint": (lambda _: np.random.randint(2, size=1), [Q(1, 2), Q(1, 2), 0]),
}
KNOWN = [
    pytest.param(with_rng(function, kind), expected, id=f"{kind} {name}")
    for kind, table in (("random", PLAIN), ("numpy", NUMPY))
    for name, (function, expected) in table.items()
]


@pytest.mark.parametrize(("draw", "expected"), KNOWN)
def test_exact_chances_are_the_known_ones_and_real_draws_agree(draw, expected):
    outcomes = exact_outcomes(draw, 1000)
    assert confirm_outcomes(draw, outcomes, 30)
    assert sum(outcomes.values()) == 1
    assert chances_of(outcomes) == expected
    with global_state_restored:
        seen = Counter(seeded(draw, seed)[0] for seed in range(200))
    assert seen.keys() <= outcomes.keys()
    for winners, chance in outcomes.items():
        low, high = chance_limits(seen[winners], 200, Q(1, 10**5))
        assert low <= chance <= high


def swallowing(rng):
    try:
        return [math.log(rng.random()) < -1]
    except BaseException:
        return [0]


def until_different(rng):
    winners = set()
    while len(winners) < 2:
        winners.add(rng.randrange(3))
    return winners


def reseeding(_):
    random.seed(4)
    return [random.randrange(3)]


OWN = random.Random(1)
SAMPLED = {
    "gauss": with_rng(lambda rng: [rng.gauss(0, 1) > 0]),
    "power": with_rng(lambda rng: [rng.random() ** 2 < 0.5]),
    "sum of keys": with_rng(lambda rng: [rng.random() + rng.random() < 0.5]),
    "overlapping keys": with_rng(lambda rng: [rng.random() < 2 * rng.random()]),
    "lost in rounding": with_rng(lambda rng: [1 + rng.random() * 1e-17 < 1 + rng.random() * 1e-17]),
    "text": with_rng(lambda rng: [str(rng.random())[3]]),
    "hash": with_rng(lambda rng: [hash(rng.random()) % 2]),
    "type test": with_rng(lambda rng: [isinstance(rng.random(), float)]),
    "swallowed": with_rng(swallowing),
    "endless": with_rng(until_different),
    "copied": with_rng(lambda rng: [copy.deepcopy(rng).randrange(2)]),
    "reseeded": with_rng(reseeding),
    "imported random": with_rng(lambda _: [imported_random() < 2]),
    "own generator": with_rng(lambda rng: [rng.randrange(2), OWN.getrandbits(40)]),
    "system": with_rng(lambda rng: [secrets.randbits(40)]),
    "seed": lambda inputs: inputs.seed() % 2,
    "normal": with_rng(lambda rng: [rng.normal() > 9], "numpy"),
    "spawn": with_rng(lambda rng: [rng.spawn(1)[0].random() > 2], "numpy"),
    "global normal": with_rng(lambda _: [np.random.normal() > 9]),
    "array": with_rng(lambda rng: np.argsort(rng.uniform(size=3))[:2], "numpy"),
    "global array": with_rng(lambda _: np.random.rand(3).argsort()[:2]),
    "searchsorted": with_rng(lambda rng: [np.searchsorted([0.5], rng.random())], "numpy"),
    "column": with_rng(lambda rng: THREE.score.map(lambda _: rng.random()).argsort()[:1]),
    "nlargest": with_rng(lambda rng: pd.Series(rng.random(3)).nlargest(1).index, "numpy"),
}


@pytest.mark.parametrize("name", SAMPLED)
def test_anything_else_is_left_to_sampling(name):
    assert exact_outcomes(SAMPLED[name], 300) is None
    seeded(SAMPLED[name], 0)


@pytest.mark.parametrize(
    "function",
    [
        lambda rng: rng.sample(range(9), 9),
        lambda rng: sorted(range(9), key=lambda i: rng.random()),
        lambda rng: [rng.random() < 0.5 for _ in range(30)],
        lambda rng: [rng.random() * 2**32],
        lambda rng: [rng.getrandbits(64)],
    ],
)
def test_too_many_paths_are_found_out_in_one_run(function):
    calls = []
    assert exact_outcomes(with_rng(lambda rng: calls.append(1) or function(rng)), 5000) is None
    assert len(calls) == 1


def test_only_weights_that_floats_may_round_count_as_rounded():
    assert exact_outcomes(with_rng(lambda rng: rng.choices([0, 1], [2**52, 2**52 + 1])), 9).rounded
    assert not exact_outcomes(with_rng(lambda rng: rng.choices([0, 1], [1, 2.0])), 9).rounded
    assert exact_outcomes(with_rng(lambda rng: rng.choices([0, 1], [1, 2**0.5])), 9).rounded


def test_real_draws_reject_a_rule_that_tells_scripted_generators_from_real_ones():
    draw = with_rng(lambda rng: [rng.integers(2 + (type(rng) is np.random.Generator)) > 0], "numpy")
    assert not confirm_outcomes(draw, exact_outcomes(draw, 9))


def test_a_rare_exception_is_raised_by_a_real_draw():
    with pytest.raises(IndexError):
        exact_outcomes(with_rng(lambda rng: [list(range(50))[rng.randint(0, 50)]]), 1000)


def test_generators_pass_for_real_ones_and_kept_functions_stay_random():
    kept = []

    def draw(inputs):
        kept.append(random.random)
        plain, other = inputs.generator("random"), inputs.generator("numpy")
        return isinstance(plain, random.Random) and isinstance(other, np.random.Generator)

    assert exact_outcomes(draw, 1) == {True: 1}
    assert len({kept[0]() for _ in range(5)}) == 5


def test_the_global_generators_are_left_as_they_were():
    def next_numbers(disturb):
        random.seed(1), np.random.seed(1), random.gauss(0, 1), np.random.normal()
        disturb()
        return random.gauss(0, 1), random.randrange(999), np.random.normal(), np.random.rand()

    def draw(_):
        return random.randrange(2), np.random.randint(2)

    def disturb():
        seeded(draw, 3), exact_outcomes(draw, 9), exact_outcomes(draw, 1)

    assert next_numbers(disturb) == next_numbers(lambda: None)


@pytest.mark.parametrize(
    "draw",
    [
        lambda inputs: inputs.generator("random").random(),
        lambda inputs: inputs.generator("numpy").integers(10**9, dtype="uint32"),
        lambda inputs: inputs.generator("numpy").spawn(1)[0].random(),
        lambda inputs: inputs.seed(),
        lambda inputs: imported_random(),
        lambda inputs: np.random.normal(),
    ],
)
def test_a_seeded_draw_repeats_and_says_that_it_used_luck(draw):
    assert seeded(draw, 5) == seeded(draw, 5) != seeded(draw, 6)
    assert seeded(draw, 5)[1]


def test_generators_that_are_only_held_are_no_luck():
    assert seeded(
        lambda inputs: bool(inputs.generator("random") and inputs.generator("numpy")), 0
    ) == (
        True,
        False,
    )


def test_the_sources_of_one_draw_are_different_streams():
    def draw(inputs):
        return (
            inputs.generator("random").random(),
            random.Random(inputs.seed()).random(),
            random.random(),
        )

    assert len(set(seeded(draw, 7)[0])) == 3
