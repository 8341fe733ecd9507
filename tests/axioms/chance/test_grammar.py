"""The first lotteries of the benchmark's grammar."""

import re

from allocators import Q
from benchmarks.exact_chances import agrees_with_real_draws, exact_chances, lottery


def test_real_draws_agree_with_all_chances_that_are_marked_exact():
    found = [(one, exact_chances(one)) for one in map(lottery, range(1, 37))]
    exact = [(one, shares) for one, shares in found if shares is not None]
    assert 12 <= len(exact) <= 24
    for one, shares in exact:
        assert agrees_with_real_draws(one, shares, 1_500), one.code


def test_real_draws_contradict_chances_that_are_a_tenth_out():
    one = lottery(2)
    first, *others = exact_chances(one)
    assert not agrees_with_real_draws(one, [first + Q(1, 10), *others], 1_500)


def test_uniform_numbers_that_reach_a_library_are_sampled():
    uniform = r"\.(random|uniform)\(.*\n"
    as_list = rf"tickets = \[(-?t|s \+ t / 2) for .*{uniform} *order = (np|pd|pl)\."
    pattern = rf"{as_list}|s, t = .*{uniform}"
    matching = [one for one in map(lottery, range(400)) if re.search(pattern, one.code)]
    assert len(matching) > 30
    for one in matching:
        assert exact_chances(one) is None, one.code
