import pytest

from allocators import RULES, InputError, Instance, Q, eo_ranked, greedy, uniform
from axioms import AXIOMS, Domain, LargerBudget, Variants, at_least, axiom, check, replay
from axioms.testing import check_example
from tests.axioms import rules

BROKEN_BY = {
    "feasibility": rules.thrifty,
    "equalized_odds": greedy,
    "resource_monotonicity": rules.flips_at_half,
    "consistency": eo_ranked,
    "population_monotonicity": RULES["demographic_parity"],
    "optimality": uniform,
    "score_order": rules.worst_first,
    "anonymity": rules.by_position,
    "scale_invariance": rules.uniform_when_few,
    "envy_freeness": greedy,
    "equal_opportunity": greedy,
    "demographic_parity": eo_ranked,
}


@pytest.mark.parametrize("name", AXIOMS)
def test_each_axiom_catches_a_rule_and_its_test_fails_until_the_rule_is_fixed(name, tmp_path):
    rule, saved = BROKEN_BY[name], tmp_path / "saved.json"
    result = check(rule, axioms=[name], effort="quick", saved=saved)[name]
    assert result.status == "violated"
    assert result.counterexample.people <= 3
    assert result.scope.startswith("smallest with probabilities in {0, 1/2, 1}")
    assert len(result.counterexample.problems) == 1 + AXIOMS[name].compares

    sound = eo_ranked if name == "optimality" else uniform
    assert replay(saved, rule)[name].status == "violated"
    assert replay(saved, sound)[name].status == "not_found"
    pasted = {}
    exec(result.pytest_code, pasted)
    test = pasted[f"test_{result.rule}_{name}"]
    with pytest.raises(AssertionError, match=f"breaks {name}"):
        test()
    pasted[result.rule] = sound
    test()


@pytest.mark.parametrize("name", RULES)
def test_the_search_agrees_with_what_each_rule_claims_of_the_further_axioms(name):
    rule = RULES[name]
    further = ["scale_invariance", "envy_freeness", "equal_opportunity", "demographic_parity"]
    instance = Instance({"A": {1: 2, "1/2": 3, 0: 1}, "B": {"3/4": 1, "1/4": 4}, "C": {0: 1}})
    options = {"axioms": [*further, "anonymity"], "expect_violated": rule.breaks}
    report = check(rule, instance=instance, k=4, effort="quick", **options)
    assert report.ok, report


def audit(rule, population, k, name, **options):
    return check(rule, instance=Instance(population), k=k, axioms=[name], **options)[name]


def test_opposite_gaps_do_not_cancel():
    both = {1: 1, 0: 1}
    result = audit(rules.fixed(1, 0, 0, 1), {"A": both, "B": both}, 2, "equalized_odds")
    assert [breach.gap for breach in result.counterexample.breaches] == [1, 1]


@pytest.mark.parametrize(("tolerance", "status"), [(0, "violated"), ("1/100", "not_found")])
def test_the_gap_is_reported_on_both_sides_of_the_tolerance(tolerance, status):
    population = {"A": {1: 1, 0: 1}, "B": {"1/2": 2}}
    rule = rules.fixed("51/100", "49/100", "1/2")
    result = audit(rule, population, 2, "equalized_odds", tolerance=tolerance)
    assert (result.status, result.gap) == (status, Q(1, 100))
    assert result.to_dict()["gap"] == "1/100"
    assert "1/100" in str(result) or "51/100" in str(result)


def test_a_tolerance_bounds_the_gap_between_any_two_groups():
    population = {group: {"1/2": 1} for group in "ABC"}
    rule = rules.fixed("1/2", "51/100", "49/100")
    assert audit(rule, population, "3/2", "equalized_odds", tolerance="1/100").status == "violated"


def test_exact_shares_have_no_tolerance():
    half, dust = Q(1, 2), Q(1, 10**20)
    population = {"A": {half: 1}, "B": {half: 1}}
    result = audit(rules.fixed(half + dust, half - dust), population, 1, "equalized_odds")
    assert (result.status, result.tolerance) == ("violated", 0)
    assert "0.5 in" not in str(result)


def test_a_share_above_one_is_infeasible_though_budget_and_rates_are_right():
    population, rule = {"A": {1: 1, 0: 1}, "B": {1: 1, 0: 1}}, rules.fixed(1.08, 0.42, 1.08, 0.42)
    assert audit(rule, population, 3, "feasibility").status == "violated"
    assert audit(rule, population, 3, "equalized_odds").status == "not_found"


def test_an_undefined_rate_constrains_nothing():
    result = audit(rules.fixed(1, 0), {"A": {1: 1}, "B": {0: 1}}, 1, "equalized_odds")
    assert result.status == "unknown" and "Nobody was compared" in result.reason


def test_two_people_may_have_to_leave_at_once():
    before = {"A": {1: 1, 0: 1}, "B": {1: 1, "1/2": 2, 0: 1}}
    after = Instance({"A": {1: 1, 0: 1}, "B": {"1/2": 2}})
    with pytest.raises(AssertionError, match="falls from 7/12 to 1/2"):
        check_example(eo_ranked, "population_monotonicity", (Instance(before), 2), (after, 2))
    assert audit(eo_ranked, before, 2, "population_monotonicity").status == "violated"


@pytest.mark.usefixtures("brief")
def test_a_budget_may_be_a_limit():
    def only_the_likely(instance, k):
        likely = sum(b.size for b in instance.buckets if b.probability >= Q(1, 2))
        return greedy(instance, min(k, likely))

    options = {"axioms": ["feasibility", "consistency"], "effort": "quick"}
    assert check(only_the_likely, **options)["feasibility"].status == "violated"
    only_the_likely.domain = Domain(budget="at_most")
    assert check(only_the_likely, domain=Domain(sizes=(2, 9), groups=3), **options).ok
    limit = Domain(budget="at_most", groups=2, buckets=1)
    assert not check(rules.fixed(1, 1), axioms=["feasibility"], domain=limit).ok


@axiom(change=LargerBudget())
def gains_are_modest(before, after):
    """No share rises by more than half of the extra budget."""
    for bucket, old, new in after.since(before):
        yield at_least((after.k - before.k) / 2, new - old, "{who} gains {1}.", who=bucket)


def one_more_person(instance, k):
    for group, probability, _ in instance.buckets:
        yield Instance.from_rows([*instance.buckets, (group, probability, 1)]), k


@axiom(change=Variants(one_more_person, "One more person applies."))
def arrivals_help_nobody(before, after):
    """A newcomer raises nobody's share."""
    for bucket, old, new in after.since(before):
        yield at_least(old, new, "{who} gains, from {0} to {1}.", who=bucket)


@pytest.mark.parametrize(
    ("own", "rule"), [(gains_are_modest, greedy), (arrivals_help_nobody, eo_ranked)]
)
@pytest.mark.usefixtures("brief")
def test_an_axiom_of_ones_own_gets_the_whole_checker(own, rule, tmp_path):
    saved = tmp_path / "saved.json"
    report = check(rule, axioms=[own], expect_violated={own: "known"}, saved=saved, effort="quick")
    assert report.ok
    assert own.statement in str(report)
    assert "gains" in report[own.name].counterexample.breaches[0].says
    assert replay(saved, axioms=[own])[own.name].status == "violated"
    with pytest.raises(InputError, match="not a built-in axiom"):
        replay(saved)
    assert check(uniform, axioms=[own], effort="quick").ok


def test_mistakes_in_an_axiom_are_named():
    with pytest.raises(InputError, match=r"must take \(run\)"):
        axiom(lambda before, after: ())
    with pytest.raises(InputError, match="must yield obligations"):
        check(uniform, axioms=[axiom(lambda run: [True])])


def test_a_leaver_who_was_given_nothing_is_not_said_to_change_the_budget():
    def last_of_three_or_first(instance, k):
        order = instance.buckets[::-1] if instance.size == 3 else instance.buckets
        ahead = {b: sum(a.size for a in order[: order.index(b)]) for b in order}
        return {b: min(1, max(0, (k - ahead[b]) / b.size)) for b in order}

    (result,) = check(last_of_three_or_first, axioms=["consistency"], effort="quick")
    assert "leaves with nothing, and the budget stays at 1." in str(result.counterexample)
