"""Which chances are exact, as a user meets them."""

import hashlib
import math
import random
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
import pytest
from numpy.random import RandomState, default_rng

from allocators import Q
from axioms import Domain, chances, check, selects

EQUAL = {"effort": "quick", "axioms": ["equal_treatment"]}
TWO, THREE = [{"score": 1}] * 2, [{"score": 1}] * 3


def verdict(rule, rows, k, axiom="equal_treatment"):
    return check(rule, axioms=[axiom], instance=rows, k=k, effort="quick")[axiom]


def test_a_pandas_sample_with_the_seed_is_exact():
    @selects(frame="pandas", group=None)
    def rule(people, k, seed):
        return people.sample(k, random_state=seed)

    assert repr(chances(rule, THREE, 2)) == "Chances([2/3, 2/3, 2/3], exact)"
    result = verdict(rule, THREE, 2)
    assert (result.status, result.sampling) == ("not_found", None)


def one_of_each_group(people, k, seed):
    groups = (people[people["group"] == name] for name in "AB")
    return [group.sample(1, random_state=seed).index[0] for group in groups]


def test_one_seed_for_two_groups_is_sampled_since_their_first_rows_win_together():
    def both_first_rows(people, k, seed):
        return [0] if one_of_each_group(people, k, seed) == [0, 2] else [1]

    rows = [{"group": group, "score": 1} for group in "AABB"]
    rule = selects(one_of_each_group, frame="pandas")
    found = chances(rule, rows, 2, draws=300)
    assert not found.exact
    assert all("1/2" in limits for limits in found)
    assert verdict(rule, rows, 2).status == "not_found"
    together = chances(selects(both_first_rows, frame="pandas"), rows, 1, draws=300)[0]
    assert "1/2" in together and "1/4" not in together


def test_tickets_that_a_frame_rounds_favour_the_first_row():
    @selects(frame="pandas", group=None)
    def rule(people, k):
        people["ticket"] = np.random.rand(len(people))
        return people.round(1).sort_values("ticket", kind="stable").index[:k]

    found = chances(rule, TWO, 1, draws=300)
    assert not found.exact
    assert "0.5475" in found[0] and "0.4525" in found[1]
    (result,) = check(rule, axioms=["equal_treatment"], instance=TWO, k=1)
    first, second = result.counterexample.shares[0]
    assert result.status == "violated" and 0 < result.gap < 0.095 and result.sampling.error_bound
    assert "0.5475" in first and "0.4525" in second and first.rate > second.rate
    assert "ties between tickets" in str(result)


@pytest.mark.parametrize("weight", [math.exp, lambda score: 3**score])
def test_weights_too_large_to_add_up_in_floats_keep_equal_treatment(weight):
    @selects(group=None, scores=(0, 100))
    def rule(people, k, rng):
        winners = []
        for _ in range(k):
            winners += rng.choices(people, [weight(person["score"]) for person in people])
            people.remove(winners[-1])
        return winners

    rows = [{"score": score} for score in (40, 75, 40)]
    found = chances(rule, rows, 2)
    assert found.exact and abs(found[0] - found[2]) < 1e-9
    assert verdict(rule, rows, 2).status == "not_found"
    assert check(rule, domain=Domain(max_people=4), **EQUAL).ok


def test_a_polars_column_of_uniform_numbers_keeps_feasibility(capfd):
    @selects(frame="polars", group=None, rng="numpy")
    def rule(people, k, rng):
        drawn = people.with_columns(ticket=rng.random(len(people)))
        return drawn.filter(pl.col("ticket").rank() <= k)

    found = chances(rule, THREE, 2, draws=200)
    assert not found.exact and all("2/3" in limits for limits in found)
    assert check(rule, axioms=["feasibility"], effort="quick", domain=Domain(max_people=3)).ok
    assert not capfd.readouterr().err


def test_polars_prints_nothing_on_meeting_a_single_uniform_number(capfd, recwarn):
    @selects(group=None)
    def rule(people, k, rng):
        return pl.DataFrame([{"ticket": rng.random()} for _ in people])["ticket"].arg_sort()[:k]

    assert not chances(rule, THREE, 2, draws=1).exact
    assert not capfd.readouterr().err and not recwarn


KEPT = random.Random()
FOLLOWED = {
    "Random": lambda seed: random.Random(seed).randrange(3),
    "seed": lambda seed: random.seed(seed) or random.randrange(3),
    "a kept Random": lambda seed: KEPT.seed(seed) or int(KEPT.random() * 3),
    "default_rng": lambda seed: np.random.default_rng(seed=seed).integers(3),
    "imported default_rng": lambda seed: default_rng(seed).integers(3),
    "imported RandomState": lambda seed: RandomState(np.int64(seed)).randint(3),
    "both": lambda seed: random.seed(seed) or np.random.seed(seed) or np.random.randint(3),
}


@pytest.mark.parametrize("name", FOLLOWED)
def test_a_seed_that_only_feeds_a_generator_is_exact(name):
    before = random.Random.seed, np.random.RandomState, default_rng, dict(vars(KEPT))
    rule = selects(lambda people, k, random_state: [FOLLOWED[name](random_state)], group=None)
    assert repr(chances(rule, THREE, 1)) == "Chances([1/3, 1/3, 1/3], exact)"
    assert before == (random.Random.seed, np.random.RandomState, default_rng, vars(KEPT))


class Loaded(random.Random):
    def random(self):
        return super().random() / 2


def coin(seed):
    return random.Random(seed).randrange(2)


# Each gives the first of two people this chance.
NOT_FOLLOWED = {
    "remainder": (lambda seed: coin(seed) * (seed % 3 > 0), "2/3"),
    "rare remainder": (lambda seed: coin(seed) * (seed % 200 > 0), "201/400"),
    "turns": (lambda seed: coin(seed) * coin(seed + 1), "3/4"),
    "twice": (lambda seed: coin(seed) * coin(seed), "1/2"),
    "global and own": (lambda seed: random.seed(seed) or coin(seed) ^ random.randrange(2), "1"),
    "text": (lambda seed: coin(str(seed)), "1/2"),
    "hash": (lambda seed: coin(seed) * (hashlib.sha256(b"%d" % seed).digest()[0] % 2), "3/4"),
    "subclass": (lambda seed: int(Loaded(seed).random() * 2), "1"),
}


@pytest.mark.parametrize("name", NOT_FOLLOWED)
def test_any_other_use_of_the_seed_is_sampled(name):
    pick, chance = NOT_FOLLOWED[name]
    found = chances(selects(lambda people, k, seed: [pick(seed)], group=None), TWO, 1, draws=1_000)
    assert not found.exact
    assert chance in found[0]


def test_a_seeded_fault_is_found_exactly():
    rule = selects(lambda people, k, seed: [random.Random(seed).randrange(101) % 2], group=None)
    result = verdict(rule, TWO, 1)
    assert (result.status, result.sampling, result.gap) == ("violated", None, Q(1, 101))


def evened_by_a_type_test(people, k, rng):
    ticket = rng.random()
    return [int(ticket < (0.5 if type(ticket) is float else 0.505))]


def evened_by_the_seed(people, k, seed):
    return [int(random.Random(seed).randrange(200) < 101 - 200 * (seed % 101 == 0))]


@pytest.mark.parametrize("function", [evened_by_a_type_test, evened_by_the_seed])
def test_a_small_misreading_is_neither_called_exact_nor_accused(function):
    rule = selects(function, group=None)
    assert not chances(rule, TWO, 1, draws=1).exact
    result = verdict(rule, TWO, 1)
    assert result.status == "not_found" and result.sampling


def test_a_fault_that_only_replays_show_does_not_pass_as_exact():
    def rule(people, k, seed):
        return random.Random(seed).sample(people, k)[seed % 100 == 7 :]

    assert verdict(selects(rule, group=None), TWO, 1, "feasibility").status == "violated"


def test_another_thread_gets_real_numbers_and_leaves_the_chances_exact():
    seen = []

    def elsewhere():
        seen.extend([random.random(), random.gauss(0, 1), np.random.rand(2).tolist()[0]])

    @selects(group=None)
    def rule(people, k):
        ticket = random.random()
        if type(ticket) is not float:  # The run is scripted.
            thread = threading.Thread(target=elsewhere)
            thread.start()
            thread.join()
        return [int(ticket < 0.25)]

    assert repr(chances(rule, TWO, 1)) == "Chances([3/4, 1/4], exact)"
    assert set(map(type, seen)) == {float} and len(set(seen)) == len(seen)


def test_a_rule_that_draws_in_a_thread_of_its_own_is_sampled():
    with ThreadPoolExecutor(1) as pool:
        rule = selects(lambda people, k: [pool.submit(random.randrange, 2).result()], group=None)
        found = chances(rule, TWO, 1, draws=200)
    assert not found.exact and "1/2" in found[0]
