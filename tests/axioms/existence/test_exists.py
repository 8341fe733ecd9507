import gc
import pickle

import pytest

from allocators import RULES, InputError, Instance, Q, eo_ranked
from allocators.lp.constraints import Conflict
from allocators.lp.sparse import satisfy
from axioms import check, exists
from axioms.existence import program
from axioms.existence.certificate import add_up
from axioms.existence.rows import RowWriter
from axioms.existence.solving import ClashSearch
from axioms.existence.universe import Universe
from axioms.kinds import CATALOGUE
from tests.axioms.existence.known import CASES, impossibility, name_of, the_map, universe_of

CLASH = ["optimality", "population_monotonicity"]
FAIR_AND_MONOTONE = ["equalized_odds", "population_monotonicity"]
QUICK_RATIOS = [case for case in CASES["ratios"] if case["populations"] < 145]


def universe(people, probabilities=(0, "1/2", 1), labels=("A", "B")):
    return Universe.read(people, probabilities, labels)


def clashes(rows):
    return isinstance(satisfy([row.constraint for row in rows]), Conflict)


@pytest.mark.parametrize("case", CASES["sizes"], ids=name_of)
def test_the_universe_has_the_known_size(case):
    whole = universe(**universe_of(case))
    found = [one for n in range(whole.people + 1) if n for one in whole.populations(n)]
    assert len(set(found)) == case["populations"]
    assert whole.count_runs(whole.people) == case["runs"]
    assert sum(len(one.buckets) * (one.size + 1) for one in found) == case["variables"]


@pytest.mark.parametrize("case", CASES["impossible"], ids=name_of)
def test_an_impossibility_has_the_fewest_people_and_nothing_to_spare(case):
    answer = impossibility(CASES["impossible"].index(case))
    found, axioms = answer.certificate, [CATALOGUE[name] for name in case["axioms"]]
    assert (answer.status, answer.ratio, answer.rule) == ("impossible", None, None)
    assert found.people == case["fewest_people"]
    assert len(found.runs) <= len(case["certificate"]["runs"])
    assert len(found.steps) <= len(case["certificate"]["steps"])
    rows = [row for _, row in add_up(found, axioms, answer.universe).rows]
    assert clashes(rows)
    assert not any(clashes(rows[:i] + rows[i + 1 :]) for i in range(len(rows)))
    for run in found.runs[: 2 * (len(found.runs) > 1)]:
        others = [other for other in found.runs if other != run]
        assert not clashes(RowWriter(axioms, answer.universe, among=others).every_row())


def test_the_argument_can_be_checked_with_a_pencil():
    lines = [" ".join(line.split()) for line in str(exists(CLASH)).splitlines()]
    assert lines[2:7] == [
        "Run 1 has 3 people and a budget of 1.",
        "group probability people share",
        "A 1/2 1 a1",
        "A 0 1 b1",
        "B 0 1 c1",
    ]
    assert "2 a2 >= a1 runs 1, 2 population monotonicity" in lines
    assert "-1 a2 + c2 = 1 run 2 the budget is spent" in lines
    assert any(line.startswith("4 a1/2 >= 3/8 run 1 optimality") for line in lines)
    assert any(line.endswith("0 >= 1/2, which is false.") for line in lines)


@pytest.mark.parametrize("case", CASES["feasible"], ids=name_of)
def test_feasible_on_a_universe_is_not_possible(case):
    small = universe_of(case) | {"people": min(case["max_people"], 4)}
    search = ClashSearch([CATALOGUE[name] for name in case["axioms"]], universe(**small))
    assert search.run(lambda *news: None) is None
    answer = exists(case["axioms"], **small)
    in_hand = set(case["axioms"]) <= set(eo_ranked.keeps)
    assert answer.status == ("possible" if in_hand else "open")
    assert (answer.kept_by, answer.certificate) == ("eo_ranked" if in_hand else None, None)


@pytest.mark.parametrize("case", QUICK_RATIOS, ids=name_of)
def test_the_best_ratio_is_the_known_one(case):
    answer = exists(case["axioms"], ratio=True, **universe_of(case))
    saved = answer.to_dict()
    assert (saved["ratio"], saved["by_budget"]) == (case["ratio"], case.get("by_budget"))
    assert len(answer.certificate.runs) <= len(case["certificate"]["runs"])
    populations = [
        p for n in range(2, case["max_people"] + 1) for p in answer.universe.populations(n)
    ]
    assert answer.ratio == min(
        answer.rule(one, k).efficiency / eo_ranked(one, k).efficiency
        for one in populations
        for k in range(1, int(one.size) + 1)
    )


def test_the_solved_table_is_a_rule_that_check_accepts():
    more = ["anonymity", "scale_invariance", "resource_monotonicity"]
    answer = exists(FAIR_AND_MONOTONE + more, people=4, ratio=True)
    rule = pickle.loads(pickle.dumps(answer)).rule
    assert answer.ratio == Q(5, 9)
    report = check(rule, axioms=["feasibility", *answer.axioms, "optimality"], effort="quick")
    assert [r.axiom for r in report if r.status != "not_found"] == ["optimality"]
    with pytest.raises(InputError, match="covers only"):
        rule(Instance({"A": {"1/3": 1}, "B": {1: 1}}), 1)


@pytest.mark.parametrize(("people", "bound"), [(3, Q(4, 9)), (4, Q(3, 10))])
def test_with_consistency_the_ratio_is_only_a_bound(people, bound):
    answer = exists(["equalized_odds", "consistency"], people=people, ratio=True)
    assert (answer.status, answer.ratio, answer.rule) == ("possible", bound, None)
    assert f"is at most {bound}" in str(answer)


def test_the_rows_agree_with_every_claim_of_the_built_in_rules():
    names = the_map().axioms
    grown = program.Program([], universe(3))
    grown.grow(), grown.grow()
    broken = {name: set() for name in RULES}
    for axiom in names:
        writer = RowWriter([CATALOGUE[axiom]], universe(3))
        for run in grown.writer.runs:
            writer.number(run.instance, run.k)
        constraints = [row.constraint for row in writer.every_row()]
        for name, rule in RULES.items():
            point = {}
            for run in writer.runs:
                for share, value in zip(run.shares, rule(run.instance, run.k), strict=True):
                    point[next(iter(share._terms))] = value
            if not all(constraint.holds(point) for constraint in constraints):
                broken[name].add(axiom)
    assert all(broken[name] <= set(rule.breaks) for name, rule in RULES.items())
    assert broken["uniform"] == {"optimality"}
    assert set(CLASH[1:]) | {"envy_freeness", "demographic_parity"} <= broken["eo_ranked"]
    assert {"equalized_odds", "equal_opportunity"} <= broken["greedy"]


def test_the_map_leaves_nothing_open():
    found = the_map()
    partners = {name for answer in found.impossible for name in answer.axioms} - {"optimality"}
    assert all(len(a.axioms) == 2 and "optimality" in a.axioms for a in found.impossible)
    assert partners == set(found.axioms) - set(found.possible["eo_ranked"])
    assert len(partners) == 5 and found.decided
    assert set(found.axioms) - set(found.possible["uniform"]) == {"optimality"}
    for known in CASES["map"].values():
        assert found.counts(known["axioms"]) | {"axioms": known["axioms"]} == known


def test_a_map_on_too_few_people_says_what_is_open():
    found = exists(people=2)
    assert {answer.status for answer in found.undecided} == {"open"}
    assert ("consistency", "optimality") in [answer.axioms for answer in found.undecided]
    assert found.counts()["open"] > 0 and not found.decided


def test_a_grid_that_floats_cannot_tell_apart_gets_an_exact_answer():
    close = [0, Q(1, 10**20), 1]
    assert exists(CLASH, probabilities=close, people=3).certificate.people == 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"axioms": ["optimalty"]}, "Did you mean 'optimality'"),
        ({"axioms": ["equal_treatment"]}, "for rules that pick people"),
        ({"axioms": None, "ratio": True}, "A ratio needs axioms"),
        ({"probabilities": [0, "3/2"]}, "probability 3/2 is outside 0 to 1"),
        ({"probabilities": [0, "half"]}, "'half' is not a finite number"),
        ({"probabilities": "1/2"}, "must be a list"),
        ({"probabilities": [1]}, "no positives or no negatives"),
        ({"probabilities": ["1e-50"]}, "more than 40 digits"),
        ({"labels": ["A", "A"]}, "two or more different labels"),
        ({"people": 1}, "from 2 up"),
        ({"people": 2.5}, "whole number"),
        ({"people": 12}, r"has 199,133 runs .* limit is 150,000 runs.* at most 11 people"),
        ({"people": 10**40}, "limit is 150,000 runs"),
        ({"labels": range(1000)}, "not even 2 people"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(InputError, match=message):
        exists(**{"axioms": CLASH} | options)


def test_a_limit_that_is_reached_gives_unknown(monkeypatch):
    monkeypatch.setattr(program, "MAX_ROWS", 500)
    answer = exists(CLASH)
    assert answer.status == "unknown" and "limit of 500 rows" in answer.reason
    assert "cleared up to 2 people" in answer.scope


def test_ctrl_c_says_how_many_people_were_cleared():
    def stop(what, done, total):
        if what.endswith("rows for 4 people"):
            raise KeyboardInterrupt

    usual = gc.get_threshold()
    answer = exists(CLASH, probabilities=[0, 1], progress=stop)
    assert (answer.status, answer.interrupted) == ("unknown", True)
    assert "cleared up to 3 people" in str(answer)
    assert exists(probabilities=[0, 1], progress=stop).interrupted
    assert gc.get_threshold() == usual
