import json
import os
import random
import secrets
from itertools import count

import numpy as np
import pandas as pd
import pytest

from allocators import InputError, Q, uniform
from axioms import Domain, assume, chances, check, replay, selects
from axioms.testing import check_example, for_each_axiom

QUICK = {"effort": "quick"}
EQUAL = {"effort": "quick", "axioms": ["equal_treatment"]}
SMALL = Domain(max_people=6)


def scored(*scores, group="A"):
    return [{"group": group, "score": score} for score in scores]


def by_weight(people, k, below, extra=0):
    winners = []
    for _ in range(k):
        ticket = below(sum(person["score"] for person in people) + extra) - extra
        winner = next(p for p in people if (ticket := ticket - p["score"]) < 0)
        people.remove(winner)
        winners.append(winner)
    return winners


def off_by_one(people, k, below):
    return by_weight(people, k, below, extra=1)


def naive_shuffle(people, k, below):
    for i in range(len(people)):
        j = below(len(people))
        people[i], people[j] = people[j], people[i]
    return people[:k]


def byte_modulo(people, k, below):
    return [people.pop(below(256) % len(people)) for _ in range(k)]


def sampled_generator(seed):
    """A seed that is turned into text is not followed exactly."""
    return random.Random(str(seed))


def written_with(luck, rule):
    functions = {
        "rng": lambda people, k, rng: rule(people, k, rng.randrange),
        "numpy rng": lambda people, k, rng: rule(people, k, rng.integers),
        "global": lambda people, k: rule(people, k, random.randrange),
        "numpy global": lambda people, k: rule(people, k, np.random.randint),
        "seed": lambda people, k, seed: rule(people, k, sampled_generator(seed).randrange),
        "system": lambda people, k: rule(people, k, secrets.randbelow),
    }
    kind = "numpy" if "numpy" in luck else "random"
    return selects(functions[luck], group=None, scores=(1, 9), rng=kind)


@selects(group=None, scores=(1, 9))
def miscounted(people, k, seed):
    return off_by_one(people, k, sampled_generator(seed).randrange)


@selects(group=None, scores=(1, 9))
def fair(people, k, seed):
    return sampled_generator(seed).sample(people, k)


def test_known_chances_are_exact():
    def by_group(people, k, rng):
        winners = []
        for _ in range(k):
            left = [person for person in people if person not in winners]
            group = rng.choice(sorted({person["group"] for person in left}))
            winners.append(rng.choice([person for person in left if person["group"] == group]))
        return winners

    def neighbours(people, k, rng):
        start = rng.randint(0, len(people) - k)
        return people[start : start + k]

    found = chances(written_with("rng", by_weight), pd.DataFrame(scored(1, 2, 3)), k=2)
    assert found.exact
    assert list(found) == [Q(5, 12), Q(11, 15), Q(17, 20)]
    rows = scored(1) + scored(1, 1, group="B")
    assert list(chances(selects(by_group), rows, 2)) == [Q(3, 4), Q(5, 8), Q(5, 8)]
    assert repr(chances(selects(neighbours), rows, 2)) == "Chances([1/2, 1, 1/2], exact)"


@pytest.mark.parametrize("luck", ["seed", "system"])
def test_other_chances_are_intervals_around_the_truth(luck):
    found = chances(written_with(luck, by_weight), scored(1, 2, 3), 2, draws=1500)
    assert (found.exact, found.draws) == (False, 1500)
    for limits, truth in zip(found, ("5/12", "11/15", "17/20"), strict=True):
        assert truth in limits
        assert limits.high - limits.low < 0.14


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: chances(uniform, scored(1), 1), "wrap it in axioms.selects"),
        (lambda: chances(fair, scored(1, 2), "1/2"), "only whole budgets"),
        (lambda: chances(fair, scored(1, 2), 3), "budget"),
        (lambda: chances(fair, scored(1, 2), 1, draws=0), "draws is a whole number"),
    ],
)
def test_bad_input_to_chances_is_named(attempt, message):
    with pytest.raises(InputError, match=message):
        attempt()


@pytest.mark.parametrize("luck", ["rng", "numpy rng", "global", "numpy global"])
@pytest.mark.parametrize("rule", [off_by_one, naive_shuffle, byte_modulo])
def test_the_faults_of_public_raffles_are_found_exactly(rule, luck):
    (result,) = check(written_with(luck, rule), domain=Domain(budgets=(1, 1)), **EQUAL)
    assert (result.status, result.sampling) == ("violated", None)
    assert result.counterexample.people <= 3


@pytest.mark.parametrize(("rule", "luck"), [(naive_shuffle, "seed"), (off_by_one, "system")])
def test_they_are_found_by_sampling_too(rule, luck):
    (result,) = check(written_with(luck, rule), **EQUAL)
    one, other = result.counterexample.breaches[0].values
    assert one.low <= one.rate <= one.high
    assert 0 < result.gap < abs(one.rate - other.rate)
    assert result.sampling.error_bound == Q(1, 10**6)
    assert ("will not repeat" in str(result.reason)) == (luck == "system")


def by_shuffled_order(people, k, seed):
    order = sampled_generator(seed).sample(people, len(people))
    return people[:1] * (k == 1) or order[:k]


def favouring_the_low(people, k, seed):
    noise = random.Random(seed)
    return sorted(people, key=lambda person: noise.gauss(person["score"], 1))[:k]


def by_parity(people, k, seed):
    noise = random.Random(seed)
    return sorted(people, key=lambda p: noise.gauss(people.index(p) * (-1) ** len(people), 1))[:k]


@pytest.mark.parametrize(
    ("function", "axiom"),
    [
        (by_shuffled_order, "resource_monotonicity"),
        (favouring_the_low, "score_monotonicity"),
        (favouring_the_low, "score_order"),
        (by_parity, "population_monotonicity"),
        (by_parity, "row_order"),
    ],
)
def test_each_kind_of_change_is_judged_on_sampled_chances(function, axiom):
    rule = selects(function, group=None, scores=(1, 9))
    (result,) = check(rule, axioms=[axiom], domain=SMALL, **QUICK)
    assert result.status == "violated"
    assert result.sampling.draws


def test_many_small_gaps_are_followed_up_though_none_stands_out():
    rule = selects(lambda people, k, seed: [seed % 50], group=None)
    (result,) = check(rule, axioms=["equal_treatment"], instance=scored(*[1] * 100), k=1)
    assert result.status == "violated"


def test_a_sampled_finding_is_stored_replayed_and_pasted(tmp_path):
    saved = tmp_path / "saved.json"
    (result,) = check(miscounted, saved=saved, **EQUAL)
    assert "one report in a million" in str(result)
    stored = json.loads(saved.read_text())["results"][0]
    assert stored["sampling"] == {"draws": result.sampling.draws, "error_bound": "1/1000000"}
    assert replay(saved, miscounted)["equal_treatment"].status == "violated"
    assert check(miscounted, saved=saved, seed=5, **EQUAL)["equal_treatment"].cases == 1
    (fixed,) = replay(saved, fair)
    assert (fixed.status, fixed.sampling.missed_gap) == ("not_found", Q(1, 20))
    pasted = {"miscounted": miscounted}
    exec(result.pytest_code.replace(f"from {__name__} import", "#"), pasted)
    with pytest.raises(AssertionError, match="breaks equal_treatment"):
        pasted["test_miscounted_equal_treatment"]()


def test_the_command_line_and_its_page_give_the_error_bound(cli, tmp_path):
    rule, page = f"{__file__}:miscounted", tmp_path / "page.html"
    status, out, _ = cli("check", rule, "--axiom", "equal_treatment", "--report", page)
    assert status == 1
    assert "one report in a million" in out
    assert "one report in a million" in page.read_text()


def test_a_fair_sampled_lottery_passes_and_says_what_it_could_miss():
    report = check(fair, domain=SMALL, **QUICK)
    assert report.ok
    assert "consistency" not in [result.axiom for result in report]
    assert "Left out of the defaults. consistency" in str(report)
    sampling = report["equal_treatment"].sampling
    assert sampling.finest_gap < sampling.missed_gap < 1
    assert f"a gap below {float(sampling.missed_gap)} could have been missed" in str(report)


def test_consistency_is_not_judged_on_estimates():
    (result,) = check(fair, axioms=["consistency"], domain=SMALL, **QUICK)
    assert result.status == "unknown"
    assert "exact chances" in result.reason


def test_consistency_leaves_the_defaults_if_no_chances_add_up_to_a_whole_budget():
    uniformly, audit = (
        selects(lambda people, k, rng: rng.sample(people, k)),
        scored(0.2, 0.5, 0.5, 0.5, 0.9),
    )
    report = check(uniformly, instance=audit, k=2, **QUICK)
    assert report.ok
    assert "Left out of the defaults. consistency" in str(report)
    marked = for_each_axiom(uniformly, instance=audit, k=2, **QUICK)
    with pytest.raises(pytest.skip.Exception, match="whole new budget"):
        marked.args[1][marked.kwargs["ids"].index("consistency")].check()


def test_consistency_leaves_the_defaults_if_only_trivial_budgets_stay_whole():
    uniformly = selects(lambda people, k, rng: rng.sample(people, k), group=None)
    report = check(uniformly, domain=Domain(max_people=3), **QUICK)
    assert report.ok and "consistency" in report.left_out


def test_one_wrong_count_is_certain_and_comes_with_its_seed(tmp_path):
    @selects(group=None)
    def seldom_short(people, k, seed):
        return random.Random(seed).sample(people, k)[seed % 200 == 7 :]

    (result,) = check(seldom_short, axioms=["feasibility"], saved=tmp_path / "s.json", **QUICK)
    (problem,), seed = result.counterexample.problems, result.counterexample.conditions["seed"]
    assert len(seldom_short(problem.rows, problem.k, seed)) == problem.k - 1
    assert result.sampling.error_bound == 0
    assert f"with seed {seed}" in str(result)
    assert f"with seed {seed}" in str(replay(tmp_path / "s.json", seldom_short))


def test_an_exact_wrong_count_has_a_seed_too():
    rule = selects(lambda people, k, rng: rng.choices(people, k=k), group=None)
    found = check(rule, axioms=["feasibility"], **QUICK)["feasibility"].counterexample
    first, second = rule(found.problems[0].rows, 2, random.Random(found.conditions["seed"]))
    assert first == second


def test_a_rare_exception_comes_with_its_seed():
    rule = selects(lambda people, k, seed: fair(people, k // (seed % 200 != 7), seed), group=None)
    (result,) = check(rule, **EQUAL)
    assert result.counterexample.conditions["seed"] % 200 == 7
    assert f"seed was {result.counterexample.conditions['seed']}" in result.reason


def reseeded(people, k):
    random.seed(42)
    return sorted(people, key=lambda person: (-person["score"], random.random() > 2))[:k]


def best(people, k, seed):
    return sorted(people, key=lambda person: -person["score"])[:k]


@pytest.mark.parametrize("function", [best, reseeded])
def test_luck_that_changes_nothing_leaves_a_rule_deterministic(function):
    report = check(selects(function, group=None), domain=Domain(max_people=2), **QUICK)
    assert report.ok
    assert report["consistency"].cases
    assert not any(result.sampling or result.axiom == "equal_treatment" for result in report)


OWN = random.Random(0)


@pytest.mark.parametrize("coin", [lambda: os.urandom(8), lambda: random.gauss(0, 1)])
def test_luck_that_only_rare_tables_show_accuses_nobody(coin):
    def rule(people, k):
        return sorted(people, key=lambda p: (-p["score"], coin() if p["score"] == 0 else 0))[:k]

    report = check(selects(rule, group=None, scores=[0, *range(50, 99)]), domain=SMALL, **QUICK)
    # Other ties go by row, which is a real fault once the rule is known to be random.
    assert [r.axiom for r in report if r.status != "not_found"] == ["equal_treatment"]
    assert report["resource_monotonicity"].sampling


def test_unseen_luck_beside_scripted_luck_accuses_nobody():
    def rule(people, k, rng):
        assume(k == 1)
        return [(rng.randrange(2) + (OWN.random() < 0.2)) % 2]

    check_example(selects(rule, group=None), "equal_treatment", (scored(1, 1), 1))


def test_a_rule_whose_answer_drifts_is_an_error_and_no_lottery():
    calls = count()
    rule = selects(lambda people, k: people[:: 1 if next(calls) < 50 else -1][:k], group=None)
    (result,) = [one for one in check(rule, **QUICK) if one.status == "error"]
    assert "is not repeatable" in result.reason


def test_a_sampled_report_is_the_same_for_any_number_of_workers():
    reports = [check(miscounted, domain=SMALL, jobs=jobs, **QUICK) for jobs in (1, 2)]
    assert reports[0].to_dict() == reports[1].to_dict()
