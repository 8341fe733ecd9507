import json
import math
import subprocess
import sys

import pytest
import sympy

from allocators import InputError, Instance, Q, eo_mixture, eo_ranked, greedy, uniform
from axioms import Domain, Family, at_least, axiom, check, generalize, prove, to_latex
from axioms.symbolic.regions import Region

a, e, k, n, p = sympy.symbols("a e k n p")
HALF = sympy.Rational(1, 2)
THEOREM_4 = {"A": {(a - 1) / a: a, 0: 2 * a}, "B": {1: 1, 0: 2 * a**2 - a - 1}}
EVERY_MEMBER = "proved to fail for every member"


def verdict(rule, family, name, **options):
    return prove(rule, family=family, axioms=[name], **options)[name]


def idle_if(test):
    def rule(instance, k):
        return [0 if test(instance, k) else k / instance.size] * len(instance.buckets)

    return rule


def test_theorem_4_on_the_code_of_an_optimal_rule():
    family = Family(THEOREM_4, a >= 2, k=2 * a, leaving={"A": {0: 2 * a}})
    report = prove(eo_ranked, family=family, axioms=["optimality", "population_monotonicity"])
    assert report["optimality"].status == "proved"
    assert "at k = 2*a" in report["optimality"].scope
    assert "with a = 2." in report["population_monotonicity"].scope
    assert EVERY_MEMBER in report["population_monotonicity"].scope
    assert verdict(uniform, family, "population_monotonicity").status == "proved"
    assert verdict(uniform, family, "optimality").status == "violated"


def test_theorem_3_and_the_members_that_escape_it():
    def family(*conditions):
        population = {"A": {p: n, HALF: 2}, "B": {p: n, HALF: 2}}
        return Family(population, [p > HALF, n > 0, *conditions], k=k, leaving={"A": {p: n}})

    assert EVERY_MEMBER in verdict(eo_mixture, family(k > 0, k < 2 * n + 4), "consistency").scope
    with_no_budget = verdict(eo_mixture, family(k < 2 * n + 4), "consistency")
    assert with_no_budget.status == "violated" and EVERY_MEMBER not in with_no_budget.scope
    assert verdict(uniform, family(), "consistency").status == "proved"


@pytest.mark.parametrize(
    ("buckets", "test", "ruled_out"),
    [
        ({p: 1, HALF: 1}, lambda people, k: len(people.buckets) == 2, sympy.Ne(p, HALF)),
        ({p: 1, HALF: 2}, lambda people, k: people.buckets[0].size == 2, p > HALF),
        ({1: n - 900}, lambda people, k: people.size == 7, n > 900),
        ({HALF + e: 1}, lambda people, k: people.buckets[0].probability == Q(3, 97), e >= 0),
        ({1: a / 3}, lambda people, k: people.size == 7 + 500, a < 1500),
        ({1 / a: 1}, lambda people, k: people.buckets[0].probability == Q(2, 777), a < 388),
    ],
    ids=["tie", "order", "empty bucket", "negative symbol", "size with a fraction", "divisor"],
)
def test_a_fault_in_one_odd_member_is_found_unless_it_is_ruled_out(buckets, test, ruled_out):
    population, rule = {"A": buckets, "B": {"1/3": 3}, "C": {0: 4}}, idle_if(test)
    if len(buckets) == 2:
        del population["C"]
    assert verdict(rule, population, "feasibility").status == "violated"
    assert verdict(rule, Family(population, ruled_out), "feasibility").status == "proved"


def test_every_departure_is_tried_even_at_a_constant_budget():
    family = Family({"A": {1: n + 200}, "B": {0: 300}}, n >= 0, k=1)
    rule = idle_if(lambda people, k: people.buckets[0].size == 77 and people.size == 200)
    found = verdict(rule, family, "population_monotonicity").counterexample
    assert found.problems[1].instance == Instance({"A": {1: 77}, "B": {0: 123}})
    assert verdict(uniform, family, "population_monotonicity").status == "proved"


def test_a_rule_that_cannot_be_followed_is_never_proved():
    def rule(instance, k):
        return [k / instance.size + 0 * math.sin(k)] * len(instance.buckets)

    assert verdict(rule, THEOREM_4, "equalized_odds").status == "unknown"


@pytest.mark.parametrize(
    "conditions",
    [[a > 3, a < 2], [a > 2, a < 3], sympy.Eq(a**2, 2), [a >= 2, p > 2, p < 1 / a], a == 2],
)
def test_an_empty_family_is_refused(conditions):
    with pytest.raises(InputError, match="The family is empty"):
        prove(uniform, family=Family(THEOREM_4, conditions))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Family({"A": {"p": n}}), "population, group 'A'"),
        (lambda: Family({"A": {p: n}}, "n > 2"), "SymPy relation"),
        (lambda: Family({"A": {p: n}}, n != 2), "SymPy relation"),
        (lambda: Family({"A": {sympy.sqrt(p): n}}), "whole powers"),
        (lambda: Family({"A": {p: sympy.Symbol("m", prime=True)}}), "only its sign"),
        (lambda: Family({"A": {p: n}}, leaving={"A": {1: n}}), "no bucket at probability 1"),
        (lambda: prove(uniform, family=THEOREM_4, shape=(2, 2)), "no shape"),
    ],
)
def test_bad_input_is_named(make, message):
    with pytest.raises(InputError, match=message):
        make()


def violation(rule, name, population, k, **options):
    return check(rule, instance=Instance(population), k=k, axioms=[name], **options)[name]


def exactly(formula, values):
    return formula.xreplace({one: sympy.Rational(str(number)) for one, number in values.items()})


def test_a_family_is_as_wide_as_its_formulas_allow_and_no_wider():
    found = generalize(greedy, violation(greedy, "envy_freeness", {"A": {1: 1}, "B": {0: 1}}, 1))
    k, n1, _, p1, p2 = found.symbols
    assert set(found.conditions) == {k > 0, k <= n1, p1 <= 1, p1 > p2}
    assert (found.gap, found.notes) == (k / n1, ())
    assert all(exactly(one, found.example) for one in found.conditions)
    assert r"\frac{k}{n_{1}}" in to_latex(found)
    assert EVERY_MEMBER in verdict(greedy, found, "envy_freeness").scope
    assert verdict(uniform, found, "envy_freeness").status == "proved"


def test_a_condition_is_dropped_if_it_is_found_needless_only_on_its_border(monkeypatch):
    def rule(instance, k):
        return greedy(instance, k + 0 if 7 * k == instance.size else k)

    def undecided_at_first(region, condition, *others):
        # As when the solver gives up on a question, and settles it once it is asked again.
        asked.append(condition)
        return asked.count(condition) > 1 and fails_within(region, condition, *others)

    asked, fails_within = [], Region._fails_within
    monkeypatch.setattr(Region, "_fails_within", undecided_at_first)
    found = generalize(rule, violation(rule, "envy_freeness", {"A": {1: 2}, "B": {0: 1}}, 1))
    k, n1, n2, p1, p2 = found.symbols
    on_the_border = {k: 1, n1: 4, n2: 3, p1: "3/4", p2: "1/4"}
    assert all(exactly(one, on_the_border) for one in found.conditions)


def rounding(instance, k):
    first = instance.buckets[0]
    given = math.floor(k * first.size / instance.size)
    rest = [(k - given) / (instance.size - first.size)] * (len(instance.buckets) - 1)
    return [given / first.size, *rest]


def softmax(instance, k):
    weights = [Q(math.exp(3 * bucket.probability)) for bucket in instance.buckets]
    total = sum(w * bucket.size for w, bucket in zip(weights, instance.buckets, strict=True))
    return [k * w * (1 - k / instance.size) / total for w in weights]


@pytest.mark.parametrize(
    ("rule", "name", "note"),
    [
        (eo_ranked, "consistency", "is not free"),
        (rounding, "resource_monotonicity", ""),
        (softmax, "resource_monotonicity", "The probabilities stay as in the counterexample"),
        (idle_if(lambda people, k: 3 * k == 2 * people.size), "resource_monotonicity", "k2 = "),
    ],
)
def test_members_fail_on_the_plain_rule_by_the_gap(rule, name, note, brief):
    found = generalize(rule, check(rule, axioms=[name], effort="quick")[name], time_limit=4)
    assert note in " ".join(found.notes)
    assert len({found.sample(seed)[0][:2] for seed in range(8)}) > 6
    for seed in range(8):
        (first, k, _), (second, later, origins) = found.sample(seed)
        assert all(size.denominator == 1 for size in first.counts + second.counts)
        old, new = rule(first, k), rule(second, later)
        moves = [(str(old[origin]), str(now)) for origin, now in zip(origins, new, strict=True)]
        x, y, gap = (exactly(one, found.member(seed)) for one in (*found.values, found.gap))
        assert (str(x), str(y)) in moves
        assert 0 < gap == (abs(x - y) if name == "consistency" else x - y)


def test_a_family_of_an_own_axiom_stays_in_the_domain():
    @axiom
    def everyone_has_a_chance(run):
        for bucket, share in zip(run.instance.buckets, run.shares, strict=True):
            yield at_least(share, run.k / run.instance.size / 2, who=bucket)

    domain = Domain(max_people=9, whole_budgets=True)
    (result,) = check(greedy, axioms=[everyone_has_a_chance], domain=domain, effort="quick")
    with pytest.raises(InputError, match="Supply it"):
        generalize(greedy, result)
    found = generalize(greedy, result, axioms=[everyone_has_a_chance], domain=domain)
    assert all(domain.allows_problem(found.sample(seed)[0]) for seed in range(20))


def test_what_cannot_be_generalized_is_refused():
    calls = []

    def with_state(instance, k):
        calls.append(k)
        return greedy(instance, k)

    result = violation(greedy, "envy_freeness", {"A": {1: 1}, "B": {0: 1}}, 1)
    with pytest.raises(InputError, match="does not break envy_freeness"):
        generalize(uniform, result)
    with pytest.raises(InputError, match="No number of the counterexample can be freed"):
        generalize(with_state, result)


def test_the_commands(cli, tmp_path):
    (tmp_path / "own.py").write_text(
        "import sympy\nfrom axioms import Family\n"
        "n = sympy.Symbol('n')\nfamily = Family({'A': {1: n}, 'B': {0: n}}, k=n)\n"
    )
    flags = ["--axiom", "envy_freeness", "--effort", "quick", "--format", "json"]
    status, out, _ = cli("check", "greedy", "--generalize", *flags)
    assert (status, json.loads(out)["results"][0]["family"]["gap"]) == (0, "k/n1")
    status, out, _ = cli("prove", "uniform", "--family", f"{tmp_path}/own.py:family", *flags)
    assert (status, json.loads(out)["family"]["k"]) == (0, "n")


def test_without_sympy_only_families_are_missing():
    code = (
        "import sys; sys.modules['sympy'] = sys.modules['z3'] = None\n"
        "from axioms import *\nprint('imported')\ngeneralize(None, None)"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stdout == "imported\n" and "comes with the 'proofs' extra" in done.stderr
