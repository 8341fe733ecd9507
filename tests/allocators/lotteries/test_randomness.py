import hashlib
from collections import Counter
from itertools import permutations

import pytest

from allocators import InputError, Q
from allocators.lotteries import Randomness
from tests.allocators.lotteries.choices import every_run


def test_the_bytes_are_sha256_of_the_seed_and_a_counter():
    randomness = Randomness(7)
    expected = b"".join(hashlib.sha256(b"fairaxioms:1:7:%d" % i).digest() for i in range(2))
    assert bytes(randomness.below(256) for _ in range(64)) == expected


def test_known_answers():
    randomness = Randomness(0)
    assert [randomness.below(n) for n in (1, 2, 6, 1000, 10**12)] == [0, 0, 1, 628, 12613162150]
    assert Randomness(0).pick(5, 10) == [1, 7, 6, 5, 9]


@pytest.mark.parametrize("bound", [2, 3, 6, 129, 256])
def test_every_value_comes_from_equally_many_bytes(bound):
    seen = Counter()
    for byte in range(256):
        randomness = Randomness(0)
        randomness._unread = bytes([byte, 0])
        value = randomness.below(bound)
        if randomness._unread:  # the first byte was accepted
            seen[value] += 1
    assert sorted(seen) == list(range(bound))
    assert len(set(seen.values())) == 1


def test_a_chance_is_true_for_as_many_values_as_its_numerator():
    answers = []
    for byte in range(7):
        randomness = Randomness(0)
        randomness._unread = bytes([byte])
        answers.append(randomness.chance(Q(3, 7)))
    assert answers == [True] * 3 + [False] * 4


@pytest.mark.parametrize("count", range(5))
def test_every_ordered_pick_is_equally_likely(count):
    runs = list(every_run(lambda randomness: tuple(randomness.pick(count, 4))))
    assert sorted(picked for _, picked in runs) == list(permutations(range(4), count))
    assert {probability for probability, _ in runs} == {Q(1, len(runs))}


def test_any_text_is_a_seed_and_a_whole_number_stays_one():
    digest = hashlib.sha256("fairaxioms:1:9f3a é:0".encode()).digest()
    assert Randomness("9f3a é").below(2**256) == int.from_bytes(digest)
    assert [Randomness(seed).seed for seed in ("007", " -7", "1e3", "1" * 201)] == [
        *(7, -7),
        *("1e3", "1" * 201),
    ]


@pytest.mark.parametrize(
    "seed", [None, 1.5, True, 10**200, " ", "\udc80", "x" * 10_001], ids=range(7)
)
def test_what_is_not_a_seed(seed):
    with pytest.raises(InputError, match="seed"):
        Randomness(seed)
