"""The six methods against known answers, against their definitions, and against their claims."""

import csv
import math
import pickle
from fractions import Fraction
from functools import cache
from itertools import combinations, permutations, product
from random import Random

import numpy as np
import pytest

from allocators import InputError
from allocators.apportionment import (
    BALINSKI_YOUNG_SEATS,
    BALINSKI_YOUNG_SIZES,
    METHODS,
    adams,
    dhondt,
    hamilton,
    huntington_hill,
    quota_method,
    sainte_lague,
)

every_method = pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)

SQUARED_DIVISORS = {
    dhondt: lambda s: (s + 1) ** 2,
    sainte_lague: lambda s: (s + Fraction(1, 2)) ** 2,
    adams: lambda s: s**2,
    huntington_hill: lambda s: s * (s + 1),
    quota_method: lambda s: (s + 1) ** 2,
}


def by_definition(method, sizes, k):
    """The seats in every house from 0 to k, with no shortcut."""
    parties, total = range(len(sizes)), sum(sizes)
    seats = [0] * len(sizes)

    def claim(party, house):
        if method is hamilton:
            return Fraction(sizes[party] * house, total) - seats[party]
        if method is quota_method and seats[party] >= Fraction(sizes[party] * house, total):
            return -1
        divisor = SQUARED_DIVISORS[method](seats[party])
        return Fraction(sizes[party] ** 2) / divisor if divisor else math.inf

    yield list(seats)
    for house in range(1, k + 1):
        if method is hamilton:
            seats[:] = [size * house // total for size in sizes]
        while sum(seats) < house:
            seats[max(parties, key=lambda i: (claim(i, house), sizes[i], -i))] += 1
        yield list(seats)


@pytest.mark.parametrize(
    ("method", "sizes", "k", "seats"),
    [
        (hamilton, [1, 3, 3], 3, [1, 1, 1]),
        (hamilton, [1, 3, 3], 4, [0, 2, 2]),
        (hamilton, [1, 1, 3], 2, [1, 0, 1]),
        (hamilton, [1, 3], 2, [0, 2]),
        (hamilton, [1, 1, 4], 4, [1, 0, 3]),
        (hamilton, [3, 1, 5], 4, [1, 1, 2]),
        (dhondt, [1, 1, 2], 2, [0, 0, 2]),
        (sainte_lague, [1, 1, 1, 3], 2, [0, 0, 0, 2]),
        (sainte_lague, [1, 1, 1, 6], 6, [1, 1, 1, 3]),
        (adams, [1, 1, 4], 3, [1, 1, 1]),
        (huntington_hill, [1, 1, 4], 3, [1, 1, 1]),
        (huntington_hill, [135, 135, 135, 135, 2060], 26, [1, 1, 1, 1, 22]),
        (quota_method, [1, 1, 2], 2, [1, 0, 1]),
        (quota_method, [1, 2], 2, [0, 2]),
        (quota_method, [1, 1, 4], 3, [1, 0, 2]),
        (quota_method, [2, 1, 7], 3, [0, 0, 3]),
        # With fewer seats than parties, the largest get one each.
        (adams, [1, 1, 200], 2, [1, 0, 1]),
        (huntington_hill, [1, 2, 200], 2, [0, 1, 1]),
    ],
)
def test_known_answers(method, sizes, k, seats):
    assert method(sizes, k) == seats


@pytest.fixture
def census(data_folder):
    with (data_folder / "census" / "apportionment-2020.csv").open() as file:
        rows = list(csv.DictReader(file))
    return [{row["state"]: int(row[name]) for row in rows} for name in ("population", "seats")]


def test_the_house_of_2020_and_new_yorks_89_people(census):
    people, seats = census
    assert huntington_hill(people, 435) == seats
    for more, moved in ((88, {}), (89, {"New York": 27, "Minnesota": 7})):
        grown = people | {"New York": people["New York"] + more}
        assert huntington_hill(grown, 435) == seats | moved


def test_rhode_island_meets_the_alabama_paradox(census):
    assert [hamilton(census[0], k)["Rhode Island"] for k in (436, 437)] == [2, 1]


@every_method
def test_it_is_its_definition(method):
    rng = Random(0)
    small = [(sizes, 13) for n in (1, 2, 3) for sizes in product(range(1, 5), repeat=n)]
    uneven = [
        ([rng.randint(1, 10 ** rng.choice(digits)) for _ in range(rng.randint(2, 8))], 70)
        for digits in [(1,), (1, 2), (1, 2, 3), (17, 18)] * 8
    ]
    nearly_tied = [([10**30, 10**30 + 1, 3 * 10**30 - 1, 2 * 10**30], 30)]
    for sizes, most in small + uneven + nearly_tied:
        for k, seats in enumerate(by_definition(method, sizes, most)):
            assert method(sizes, k) == seats, (sizes, k)


def broken_axioms(method, problems):
    """Every axiom that fails on one of these problems, or between two of them."""
    seats_of = cache(method)
    alike = {}
    for sizes, k in problems:
        seats, parties = seats_of(sizes, k), range(len(sizes))
        alike.setdefault((len(sizes), k), []).append((sizes, seats))
        holds = {
            "feasibility": sum(seats) == k and all(type(s) is int and s >= 0 for s in seats),
            "resource_monotonicity": all(seats_of(sizes, k + 1)[i] >= seats[i] for i in parties),
            "size_order": not any(
                sizes[i] > sizes[j] and seats[i] < seats[j] for i, j in permutations(parties, 2)
            ),
            "lower_quota": all((seats[i] + 1) * sum(sizes) > sizes[i] * k for i in parties),
            "upper_quota": all((seats[i] - 1) * sum(sizes) < sizes[i] * k for i in parties),
            "scale_invariance": seats_of(tuple(7 * size for size in sizes), k) == seats,
        }
        yield from (axiom for axiom, held in holds.items() if not held)
        for stay in combinations(parties, len(sizes) - 1):
            rest, had = tuple(sizes[i] for i in stay), [seats[i] for i in stay]
            if seats_of(rest, sum(had)) != had:
                yield "consistency"
            if any(now < before for now, before in zip(seats_of(rest, k), had, strict=True)):
                yield "population_monotonicity"
    for runs in alike.values():
        for (old, had), (new, gets) in combinations(runs, 2):
            if had != gets and any(
                gets[i] < had[i] and gets[j] > had[j] and new[i] * old[j] > new[j] * old[i]
                for i, j in permutations(range(len(old)), 2)
            ):
                yield "growth_monotonicity"


PROBLEMS = [
    *product(product((1, 2, 3, 4, 7), repeat=3), range(1, 6)),
    *product(product((1, 3, 6), repeat=4), (2, 6)),
    ((135, 135, 135, 135, 2060), 26),
    *((sizes, BALINSKI_YOUNG_SEATS) for sizes in BALINSKI_YOUNG_SIZES),
]


@every_method
def test_it_breaks_just_what_it_claims_to(method):
    assert set(broken_axioms(method, PROBLEMS)) == set(method.breaks)


def test_the_brute_force_can_refute_every_claim():
    def erratic(sizes, k):
        rng = Random(repr((sizes, k)))
        return [rng.randint(0, k) for _ in sizes]

    assert set(broken_axioms(erratic, PROBLEMS[:50])) == {*hamilton.keeps, *hamilton.breaks}


@every_method
def test_a_huge_house_is_whole_rounds_and_a_small_house(method):
    sizes, rounds = [5, 17, 40, 3], 10**30
    # Far from 0, the geometric mean of two neighbours is just below their arithmetic mean.
    rest = (sainte_lague if method is huntington_hill else method)(sizes, 23)
    expected = [rounds * size + more for size, more in zip(sizes, rest, strict=True)]
    assert method(sizes, rounds * sum(sizes) + 23) == expected


def test_the_quota_method_refuses_only_a_long_walk():
    assert quota_method([1, 10**12], 10**11) == [0, 10**11]
    with pytest.raises(InputError, match="its limit is 10,000,000"):
        quota_method([1, 1, 1, 10**12, 10**12 + 7], 19 * 10**11)


@every_method
def test_the_forms_of_sizes(method):
    seats = method([5, 3, 9], 7)
    assert method({"b": 5, "a": 3, 0: 9}, 7) == dict(zip(["b", "a", 0], seats, strict=True))
    assert method((5.0, 3, 9), 7.0) == seats
    assert method([0, 5, 3, 0, 9], 7) == [0, *seats[:2], 0, seats[2]]
    from_numpy = method(np.array([5, 3, 9]) * 10**18, np.int64(7))
    assert from_numpy == seats
    assert {type(seat) for seat in from_numpy} == {int}
    assert pickle.loads(pickle.dumps(method)) is method


@pytest.mark.parametrize(
    ("sizes", "k", "words"),
    [
        ([1, -2], 1, r"sizes\[1\] must be a whole number from 0 up, not -2"),
        ({"a": 1, "b": 2.5}, 1, r"sizes\['b'\] .* not 2.5"),
        ([None], 1, r"sizes\[0\] .* not None"),
        ([math.nan], 1, "not nan"),
        ([True], 1, "not True"),
        (["1.000"], 1, "not '1.000'"),
        ([], 1, "No party"),
        ([0, 0], 1, "No party"),
        ({1, 2}, 1, "a list or a dict"),
        (3, [1, 2], "a list or a dict"),
        ([1], -1, "k must be"),
        ([1], 1.5, "k must be"),
    ],
)
def test_bad_input(sizes, k, words):
    with pytest.raises(InputError, match=words):
        hamilton(sizes, k)
