"""Each held-out fault is real: on a witness built by hand it breaks what its base rule keeps."""

import pytest

from allocators import RULES, Instance, Q
from axioms.testing import check_example
from benchmarks.mutants.fresh import FAULTS

SUBJECTS = {subject.name: subject for subject in FAULTS}

# B limits the curve, and its one person at 1/2 makes a sliver around k = 65,000.
SLIVER = {"A": {1: 30_000, "3/4": 20_000, 0: 40_000}}
SLIVER["B"] = {"3/5": 20_000, "1/2": 1, "2/5": 20_000}
FULL_PAGE = {Q(100 - n, 100): 1 for n in range(31)}
MILLIONS = {"A": {1: 2_000_000, 0: 2_000_000}}

# name -> base rule, axiom, and one or two (population, k).
WITNESSES = {
    # A's best score holds the level apart from B's. Once that person leaves, the others tie.
    "ties_within_epsilon": (
        "greedy",
        "consistency",
        ({"A": {"0.5000012": 1, "0.5000006": 1}, "B": {"0.5": 1}}, 2),
        ({"A": {"0.5000006": 1}, "B": {"0.5": 1}}, 1),
    ),
    # The tied buckets are the 32nd and 33rd, until someone ahead of them leaves.
    "tie_split_by_a_page": (
        "greedy",
        "consistency",
        ({"A": {**FULL_PAGE, "1/2": 1}, "B": {"1/2": 1}}, 32),
        ({"A": {**FULL_PAGE, 1: 0, "1/2": 1}, "B": {"1/2": 1}}, 31),
    ),
    "cache_key_omits_scores": (
        "eo_ranked",
        "equalized_odds",
        ({"A": {"3/4": 1, "1/4": 1}, "B": {1: 1, 0: 1}}, 2),
    ),
    "sliver_falls_back_to_mixing": (
        "eo_ranked",
        "resource_monotonicity",
        (SLIVER, 64_998),
        (SLIVER, 65_000),
    ),
    "perfect_scores_judged_by_the_ends": (
        "eo_ranked",
        "equalized_odds",
        ({"A": {1: 1, "1/2": 2, 0: 1}, "B": {1: 1, 0: 1}}, 3),
    ),
    "tiny_group_taken_for_empty": (
        "demographic_parity",
        "feasibility",
        ({**MILLIONS, "B": {"1/2": 1}}, 2_000_000),
    ),
    # A's quota is exactly its five best buckets.
    "bisection_drops_an_exact_fit": (
        "demographic_parity",
        "feasibility",
        ({"A": {Q(n, 20): 1 for n in range(20)}, "B": {"1/2": 4}}, 6),
    ),
    # B forces equal shares. Without B, A's negatives fall to the bottom of too wide a band.
    "band_has_a_relative_floor": (
        "eo_banded",
        "population_monotonicity",
        ({**MILLIONS, "B": {"1/2": 1}, "C": {1: 1, 0: 1}}, 1_000_000),
        ({**MILLIONS, "C": {1: 1, 0: 1}}, 1_000_000),
    ),
    "parts_joined_in_text_order": (
        "eo_banded",
        "equalized_odds",
        ({**{f"G{n}": {1: 1, 0: 1} for n in range(10)}, "G10": {0: 1}}, 5),
    ),
    "almost_full_snaps_to_one": (
        "uniform",
        "equalized_odds",
        ({**MILLIONS, "B": {"1/2": 2}}, 4_000_001),
    ),
}


def test_there_are_ten_faults_with_a_witness_each():
    assert len(FAULTS) == 10
    assert SUBJECTS.keys() == WITNESSES.keys()


@pytest.mark.parametrize("name", WITNESSES)
def test_the_fault_breaks_an_axiom_that_its_base_rule_keeps(name):
    base, axiom, *cases = WITNESSES[name]
    problems = [(Instance(population), k) for population, k in cases]
    assert axiom in SUBJECTS[name].axioms
    check_example(RULES[base], axiom, *problems)
    with pytest.raises(AssertionError, match="breaks"):
        check_example(SUBJECTS[name].rule, axiom, *problems)


@pytest.mark.parametrize("name", WITNESSES)
def test_the_fault_is_its_base_rule_on_an_ordinary_instance(name):
    instance = Instance({"A": {"9/10": 3, "1/2": 4, "1/5": 2}, "B": {"1/2": 5, "1/10": 3}})
    base = RULES[WITNESSES[name][0]]
    for k in map(Q, range(18)):
        assert list(SUBJECTS[name].rule(instance, k)) == list(base(instance, k))
