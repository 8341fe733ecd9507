import copy
import pickle
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from gmpy2 import mpfr

from allocators import Allocation, InputError, Instance, Q, eo_ranked, exact
from allocators.errors import MissingExtraError, require
from allocators.labels import columns, group_name
from axioms.subjects.answers import read_answer

EXAMPLE = Instance({"A": {"1/4": 4, "3/4": 4}, "B": {1: 4}})


@pytest.mark.parametrize(
    "written",
    [
        *(0.3, np.float64(0.3), np.float32(0.3), mpfr(0.3), Decimal("0.30"), Fraction(3, 10)),
        *("0.3", " 0.30 ", ".3", "3/10", "3 / 10", "30%", "30 %", "3e-1", "+0.03E1"),
        Fraction(Q(18, 5)) / 12,
    ],
)
def test_every_spelling_of_three_tenths_is_exact(written):
    assert type(exact(written)) is Q
    assert exact(written) == Q(3, 10)


def test_whole_numbers_of_any_type_and_length():
    assert exact(np.int64(3)) == exact("003") == 3
    assert exact("9" * 5000) == 10**5000 - 1


@pytest.mark.parametrize(
    "bad",
    [
        None,
        "",
        "abc",
        "1/0",
        "0x10",
        "1,5",
        float("nan"),
        np.inf,
        1j,
        [1],
        "1e-999999999",
        "1" * 10**6,
    ],
    ids=lambda bad: repr(bad)[:20],
)
def test_what_is_no_finite_number_is_refused(bad):
    with pytest.raises(InputError):
        exact(bad)


def test_buckets_keep_the_order_of_groups_and_fall_in_probability():
    assert EXAMPLE.buckets == (("A", Q(3, 4), 4), ("A", Q(1, 4), 4), ("B", 1, 4))
    assert EXAMPLE.groups == ("A", "B")
    assert (EXAMPLE.size, EXAMPLE.positives, EXAMPLE.negatives) == (12, 8, 4)
    assert {type(number) for bucket in EXAMPLE.buckets for number in bucket[1:]} == {Q}


def test_equal_probabilities_merge_and_empty_buckets_go():
    instance = Instance({"A": {0.5: 1, "1/2": 2, 1: 0}, "B": {0: 0}})
    assert instance.buckets == (("A", Q(1, 2), 3),)


@pytest.mark.parametrize(
    ("population", "cause"),
    [
        ({"A": {2: 1}}, "Group 'A': probability 2"),
        ({"A": {1: -1}}, "Group 'A' has -1 people"),
        ({"A": {"x": 1}}, "Group 'A': 'x'"),
        ({"A": [0.5]}, "group to probability to people"),
        ({None: {1: 1}}, "group label"),
        ({}, "at least one person"),
    ],
)
def test_a_bad_instance_names_the_cause(population, cause):
    with pytest.raises(InputError, match=cause):
        Instance(population)


def test_an_instance_is_an_immutable_value():
    with pytest.raises(AttributeError):
        EXAMPLE.size = 1
    EXAMPLE.to_numpy().sizes[:] = 0
    assert list(EXAMPLE.to_numpy().sizes) == [4, 4, 4]
    for twin in (pickle.loads(pickle.dumps(EXAMPLE)), copy.deepcopy(EXAMPLE), eval(repr(EXAMPLE))):
        assert twin == EXAMPLE
        assert hash(twin) == hash(EXAMPLE)


def test_the_allocation_of_the_design():
    allocation = eo_ranked(EXAMPLE, 3)
    assert list(allocation) == [Q(3, 7), 0, Q(9, 28)]
    assert (allocation.efficiency, allocation.spent) == (Q(18, 7), 3)
    assert allocation.signature("A") == (Q(9, 28), Q(3, 28))
    assert allocation.signature("B") == (Q(9, 28), None)
    assert pickle.loads(pickle.dumps(allocation)).efficiency == Q(18, 7)
    with pytest.raises(InputError, match="2 shares for 3 buckets"):
        Allocation(EXAMPLE, [0, 0])


@pytest.mark.parametrize("k", [13, -1])
def test_a_budget_must_fit(k):
    with pytest.raises(InputError, match="range 0 to 12"):
        eo_ranked(EXAMPLE, k)


def test_labels_stay_text_and_stay_apart():
    assert group_name("\x1b[2J\n") == r"\x1b[2J\n"
    assert group_name(("a / b", "c")) != group_name(("a", "b / c"))
    assert columns([["\u4e2d", "x"], ["abc", "y"]]) == "\u4e2d   x\nabc  y"


def test_a_missing_extra_says_how_to_install_it():
    with pytest.raises(MissingExtraError, match=r'pip install "\.\[plots\]"'):
        require("no_such_library", "plots")


def test_a_copied_allocation_remembers_that_it_held_floats():
    allocation = Allocation(Instance({"A": {1: 3}}), [1 / 3])
    for copied in (pickle.loads(pickle.dumps(allocation)), copy.deepcopy(allocation)):
        assert (
            read_answer(copied, copied.instance)[1]
            == read_answer(allocation, copied.instance)[1]
            > 0
        )
