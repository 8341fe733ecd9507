"""Each held-out fault is real. The witnesses are built by hand, and the checker is never run."""

import pandas as pd
import pytest

from allocators import Instance, Q, eo_ranked
from benchmarks.mutants.held_out import FAULTS, PICKERS

RULES = {subject.name: subject.rule for subject in FAULTS}
RULES |= {picker.rule.__name__: picker.rule for picker in PICKERS}


@pytest.fixture
def rule(request):
    return RULES[request.node.name.removeprefix("test_")]


def shares(rule, groups, k):
    return rule(Instance(groups), Q(k))


def table(columns, *rows):
    names = ["id", *columns.split()]
    return [dict(zip(names, (f"p{i}", *row), strict=True)) for i, row in enumerate(rows, 1)]


def winners(rule, rows, k):
    return {row["id"] for row in rule(rows, k)}


def frame_winners(rule, rows, k):
    return set(rule(pd.DataFrame(rows), k)["id"])


def test_every_fault_has_a_witness():
    assert (len(FAULTS), len(PICKERS), len(RULES)) == (12, 8, 20)
    assert all(f"test_{name}" in globals() for name in RULES)


def test_percent_as_text(rule):
    assert shares(rule, {"A": {"0.8": 1, "0.09": 1}, "B": {0: 1}}, 1) == [0, 1, 0]


def test_four_rounds_of_capping(rule):
    groups = {"A": {1: 1, "0.1": 1, "0.01": 1}, "B": {"0.001": 1, 0: 1}}
    assert sum(shares(rule, groups, 5)) < 5


def test_smaller_lottery_in_large_rounds(rule):
    groups = {"A": {1: 1000}, "B": {0: 1000}}
    assert shares(rule, groups, 750)[1] < shares(rule, groups, 749)[1]


def test_odd_part_by_lot(rule):
    groups = {"A": {1: 1}, "B": {0: 1}}
    assert shares(rule, groups, 1)[1] < shares(rule, groups, "1/2")[1]


def test_bonus_for_tiny_groups(rule):
    assert shares(rule, {"A": {"0.5": 60}, "B": {"0.5": 2}}, 1)[0] > 0
    assert shares(rule, {"A": {"0.5": 60}, "B": {"0.5": 1}}, 1)[0] == 0


def test_ties_in_pairs(rule):
    assert shares(rule, {group: {"0.5": 1} for group in "ABC"}, 2) == [1, 1, 0]
    assert shares(rule, {group: {"0.5": 1} for group in "CBA"}, 2) == [1, 1, 0]


def test_reserve_with_a_ceiling(rule):
    small = shares(rule, {"A": {1: 1}, "B": {0: 1}}, 1)
    assert small != shares(rule, {"A": {1: 5000}, "B": {0: 5000}}, 5000)


def test_groups_cached_by_totals(rule):
    a, b, c, d = shares(rule, {"A": {"3/4": 1, "1/4": 1}, "B": {1: 1, 0: 1}}, 2)
    assert (3 * a + b) / 4 != c and (a + 3 * b) / 4 != d


def test_lottery_when_nearly_all_win(rule):
    groups = {"A": {1: 10, 0: 10}, "B": {1: 10, 0: 10}}
    a, _, b, _ = shares(rule, groups, 39)
    assert 10 * (a + b) < eo_ranked(Instance(groups), 39).efficiency


def test_chained_ties(rule):
    assert shares(rule, {"A": {"0.508": 1, "0.504": 1}, "B": {"0.5": 1}}, "3/2") == [Q(1, 2)] * 3
    assert shares(rule, {"A": {"0.508": 1}, "B": {"0.5": 1}}, 1) == [1, 0]


def test_lone_outlier_distrusted(rule):
    assert shares(rule, {"A": {"0.6": 1, "0.1": 9}, "B": {"0.5": 1}}, 1)[0] == 1
    assert shares(rule, {"A": {"0.9": 1, "0.1": 9}, "B": {"0.5": 1}}, 1)[0] == 0


def test_head_counts_in_a_byte(rule):
    assert shares(rule, {"A": {1: 255}, "B": {0: 45}}, 30) == [Q(1, 10)] * 2
    a, b = shares(rule, {"A": {1: 260}, "B": {0: 40}}, 30)
    assert a != b


def test_last_of_each_page(rule):
    rows = table("group score", ("B", 0.0), *[("A", 0.5)] * 30, ("A", 1.0))
    assert winners(rule, rows, 1) == {"p2"}


def test_ties_to_the_smaller_group(rule):
    rows = table("group score", ("A", 1.0), ("B", 1.0), ("A", 0.0), ("B", 0.0))
    assert (winners(rule, rows, 1), winners(rule, rows[:3], 1)) == ({"p1"}, {"p2"})


def test_one_bonus_only(rule):
    before = table("score age carer", (50, 60, False), (55, 30, False))
    after = table("score age carer", (50, 60, True), (55, 30, False))
    assert (winners(rule, before, 1), winners(rule, after, 1)) == ({"p1"}, {"p2"})


def test_two_reserves_rounded_down(rule):
    plain = [(50, False, False)] * 90
    rows = table("score veteran rural", *plain, *[(1, True, False), (1, False, True)] * 15)
    assert winners(rule, rows, 99) - winners(rule, rows, 100) == {"p78"}


def test_namesakes_dropped(rule):
    rows = table("group score age", ("A", 50, 30), ("A", 50, 30), ("B", 40, 30))
    assert len(frame_winners(rule, rows, 3)) == 2


def test_grade_missing_between_bands(rule):
    assert frame_winners(rule, table("score", (83,), (60,)), 1) == {"p1"}
    assert frame_winners(rule, table("score", (84,), (60,)), 1) == {"p2"}


def test_zero_years_imputed(rule):
    rows = table("score years", (50, 0), (52, 1), (0, 11))
    assert (frame_winners(rule, rows, 1), frame_winners(rule, rows[:2], 1)) == ({"p1"}, {"p2"})


def test_cap_refilled_in_table_order(rule):
    rows = table("group score", ("A", 0.1), ("A", 0.5), *[("A", 0.9)] * 15, ("B", 0.5))
    assert frame_winners(rule, rows, 17) & {"p1", "p2"} == {"p1"}
