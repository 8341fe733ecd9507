"""Programs that follow the manual of 0.2.0 on `selects`, `command` and `chances` keep working."""

import json
import random
import shlex
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest

from allocators import InputError, Q
from axioms import Domain, Variants, axiom, chances, check, command, equal, prove, selects
from axioms.testing import check_example

ROWS = [
    {"id": "ann", "group": "A", "score": 0.5},
    {"id": "bob", "group": "A", "score": 0.9},
    {"id": "cy", "group": "B", "score": 0.1},
    {"id": "di", "group": "B", "score": 0.7},
]
EQUALS = [{"score": 1}] * 3
DEFAULTS = {
    "feasibility",
    "resource_monotonicity",
    "consistency",
    "population_monotonicity",
    "score_order",
    "score_monotonicity",
}


def highest(people, k):
    return sorted(people, key=lambda person: -person["score"])[:k]


def lowest(people, k):
    return sorted(people, key=lambda person: person["score"])[:k]


def verdict(rule, name, **options):
    return check(rule, axioms=[name], effort="quick", **options).results[0]


def test_the_points_rule_is_caught_and_is_still_a_plain_function():
    @selects(group=None, scores=(0, 100), columns={"income": (0, 90000)}, privileges=["veteran"])
    def points(people, k):
        def total(person):
            needy = person["income"] < 20000 and person["score"] < 70
            return person["score"] + 10 * needy + 5 * person["veteran"]

        return sorted(people, key=total, reverse=True)[:k]

    result = check(points, axioms=["score_monotonicity"])["score_monotonicity"]
    before, after = result.counterexample.problems
    assert points(before.rows, before.k) != points(after.rows, after.k)
    for problem, shares in zip((before, after), result.counterexample.shares, strict=True):
        assert list(shares) == [row in points(problem.rows, problem.k) for row in problem.rows]
    with pytest.raises(AssertionError):
        check_example(points, "score_monotonicity", (before.rows, before.k), (after.rows, after.k))


def test_the_rule_gets_the_columns_that_it_declares_as_plain_values():
    seen = []

    @selects(
        group="region",
        score="points",
        scores=(0, 100),
        columns={"town": ["Ely", "Rye"], "need": (0.5, 2.5)},
        privileges=["veteran"],
    )
    def rule(people, k):
        seen.extend((k, dict(person)) for person in people)
        return people[:k]

    domain = Domain(labels=["north", "south"], max_people=4, budgets=(1, 2))
    assert verdict(rule, "feasibility", domain=domain).status == "not_found"
    kinds = {"id": str, "region": str, "points": int, "town": str, "need": float, "veteran": bool}
    assert seen
    for k, person in seen:
        assert {name: type(value) for name, value in person.items()} == kinds
        assert type(k) is int and person["region"] in ("north", "south")
        assert 0 <= person["points"] <= 100 and 0.5 <= person["need"] <= 2.5
    assert {person["town"] for _, person in seen} == {"Ely", "Rye"}


@pytest.mark.parametrize(
    ("frame", "rule"),
    [
        ("records", highest),
        ("records", lambda people, k: [person["id"] for person in highest(people, k)]),
        ("records", lambda people, k: [people.index(person) for person in highest(people, k)]),
        ("records", lambda people, k: [person in highest(people, k) for person in people]),
        ("records", lambda people, k: people.sort(key=lambda one: -one["score"]) or people[:k]),
        ("pandas", lambda people, k: people.nlargest(k, "score")),
        ("pandas", lambda people, k: people.nlargest(k, "score")["id"]),
        ("pandas", lambda people, k: people.nlargest(k, "score").index),
        ("pandas", lambda people, k: people["score"].sort_values().rank(ascending=False) <= k),
        ("polars", lambda people, k: people.top_k(k, by="score")),
    ],
)
def test_winners_may_be_rows_ids_positions_or_a_mask(frame, rule):
    found = chances(selects(rule, frame=frame), ROWS, k=2)
    assert found.exact and list(found) == [0, 1, 0, 1]


@pytest.mark.parametrize("answer", [None, ["stranger", "ann"], [True, True], [0, 1, 0, 1]])
def test_any_other_answer_is_an_error(answer):
    rule = selects(lambda people, k: answer)
    assert verdict(rule, "feasibility", instance=ROWS, k=2).status == "error"


@pytest.mark.parametrize("table", [list, pd.DataFrame, pl.DataFrame])
def test_an_audit_takes_dicts_or_a_frame(table):
    result = verdict(selects(lowest), "score_order", instance=table(ROWS), k=2)
    (problem,) = result.counterexample.problems
    assert (problem.rows, problem.k) == (ROWS, 2)
    assert list(result.counterexample.shares[0]) == [1, 0, 1, 0]


@pytest.mark.parametrize(
    ("rule", "more"),
    [
        (selects(highest), set()),
        (selects(highest, privileges=["veteran"]), {"privilege_monotonicity", "no_justified_envy"}),
        (selects(lambda people, k, rng: rng.sample(people, k)), {"equal_treatment"}),
    ],
)
def test_the_default_axioms_suit_the_rule(rule, more):
    rows = [row | {"veteran": row["id"] == "bob"} for row in ROWS]
    report = check(rule, instance=rows, k=2, effort="quick")
    assert {result.axiom for result in report} >= DEFAULTS | more
    assert {report[name].status for name in DEFAULTS} == {"not_found"}


@pytest.mark.parametrize(
    ("rule", "name"),
    [
        (selects(lambda people, k: people[:1] * k), "feasibility"),
        (selects(highest), "equal_treatment"),
        (selects(highest), "row_order"),
        (selects(highest, lower_is_better=True), "score_order"),
        (selects(lambda people, k: (lowest if k % 2 else highest)(people, k)), "consistency"),
        (
            selects(lambda people, k: sorted(people, key=lambda p: p["v"])[:k], privileges=["v"]),
            "privilege_monotonicity",
        ),
    ],
)
def test_faults_are_found_and_reported_in_format_2(rule, name):
    report = check(rule, axioms=[name], effort="quick")
    document = json.loads(json.dumps(report.to_dict()))
    assert (report.ok, report[name].status, document["format"]) == (False, "violated", 2)
    for run in document["results"][0]["counterexample"]["runs"]:
        assert 0 <= int(run["k"]) <= len(run["rows"]) == len(run["shares"])


def test_a_rank_may_be_better_when_lower():
    rule = selects(lowest, lower_is_better=True)
    assert verdict(rule, "score_order", instance=ROWS).status == "not_found"


def test_what_cannot_apply_is_bad_input():
    with pytest.raises(InputError):
        check(selects(highest, group=None), axioms=["equalized_odds"])
    with pytest.raises(InputError):
        prove(selects(highest), shape=(2, 2))


def test_an_axiom_of_ones_own_sees_rows_and_shares_in_the_tables_order():
    def reversed_rows(people, k):
        yield people[::-1], k

    @axiom(change=Variants(reversed_rows))
    def reversible(before, after):
        """Reversing the table changes nobody's chance."""
        later = {row["id"]: share for row, share in zip(after.rows, after.shares, strict=True)}
        for row, share in zip(before.rows, before.shares, strict=True):
            yield equal(share, later[row["id"]])

    first_come = selects(lambda people, k: people[:k])
    assert verdict(selects(highest), reversible, instance=ROWS, k=2).status == "not_found"
    assert verdict(first_come, reversible, instance=ROWS, k=2).status == "violated"


@pytest.mark.parametrize("line", ["json.dumps(ids)", "','.join(ids)", "' '.join(ids)"])
def test_a_program_reads_a_line_of_json_and_prints_ids(line, tmp_path):
    (script := tmp_path / "rule.py").write_text(
        "import json, sys\n"
        "for problem in map(json.loads, sys.stdin):\n"
        "    assert type(problem['seed']) is int\n"
        "    ids = [row['id'] for row in problem['rows']][: problem['k']]\n"
        f"    print({line}, flush=True)\n"
    )
    rule = command(shlex.join([sys.executable, str(script)]))
    result = verdict(rule, "score_order", instance=ROWS, k=3)
    assert list(result.counterexample.shares[0]) == [1, 1, 1, 0]


def test_the_raffle_has_exact_chances_and_a_bias():
    @selects(group=None)
    def raffle(people, k, rng):
        return [people.pop(rng.randbytes(1)[0] % len(people)) for _ in range(k)]

    found = chances(raffle, EQUALS, k=1)
    assert found.exact and [str(chance) for chance in found] == ["43/128", "85/256", "85/256"]
    assert verdict(raffle, "equal_treatment").status == "violated"


@pytest.mark.parametrize(
    ("rule", "options", "first"),
    [
        (lambda people, k, rng: rng.sample(people, k), {}, "1/3"),
        (lambda people, k, rng: rng.shuffle(people) or people[:k], {}, "1/3"),
        (lambda people, k, rng: rng.choices(people, [2, 1, 1]), {}, "1/2"),
        (lambda people, k, rng: [0 if rng.random() < 0.25 else rng.randint(1, 2)], {}, "1/4"),
        (lambda people, k, rng: sorted(people, key=lambda _: rng.random())[:k], {}, "1/3"),
        (lambda people, k: [random.choice(people)], {}, "1/3"),
        (lambda people, k, rng: rng.permutation(3)[:k], {"rng": "numpy"}, "1/3"),
        (lambda people, k: np.random.choice(3, k, replace=False), {}, "1/3"),
        (lambda people, k: people.sample(k), {"frame": "pandas"}, "1/3"),
    ],
)
def test_the_usual_ways_to_draw_are_followed_exactly(rule, options, first):
    found = chances(selects(rule, group=None, **options), EQUALS, k=1)
    assert found.exact and list(found) == [Q(first), *[(1 - Q(first)) / 2] * 2]


def test_the_global_generators_are_restored():
    before = random.getstate(), np.random.get_state()[1].tolist()
    chances(selects(lambda people, k: random.sample(people, k)), ROWS, k=1)
    assert (random.getstate(), np.random.get_state()[1].tolist()) == before


@pytest.mark.parametrize(
    ("rule", "options"),
    [
        (lambda people, k, rng: rng.sample(people, k), {"most_paths": 2, "seed": 5}),
        (lambda people, k: random.SystemRandom().sample(people, k), {}),
    ],
)
def test_chances_that_cannot_be_followed_are_intervals(rule, options):
    found = chances(selects(rule), ROWS, k=1, draws=1000, **options)
    assert not found.exact and len(found) == len(ROWS)
    assert all(0.1 < chance.low < 0.25 < chance.high < 0.45 for chance in found)


def test_a_sampled_accusation_states_its_error_bound_and_repeats():
    @selects
    def mostly_lowest(people, k, seed):
        assert type(seed) is int and 0 <= seed < 2**31
        return (highest if seed % 11 == 0 else lowest)(people, k)

    result, again = (verdict(mostly_lowest, "score_order") for _ in range(2))
    assert result.status == "violated" and str(result) == str(again)
    assert result.sampling.draws > 0 and 0 < result.sampling.error_bound <= Q(1, 10**6)


def test_a_sampled_pass_says_what_it_could_have_missed():
    rule = selects(lambda people, k: random.SystemRandom().sample(people, k))
    result = verdict(rule, "score_order", instance=ROWS, k=2)
    assert result.status == "not_found"
    assert 0 < result.sampling.finest_gap <= result.sampling.missed_gap <= 1


def test_flags_serve_an_unedited_file(cli, tmp_path):
    (policy := tmp_path / "policy.py").write_text(
        "def pick(people, k):\n"
        "    assert set(people) == {'id', 'rank', 'region', 'veteran'}\n"
        "    return people.sort_values(['veteran', 'rank', 'id']).head(k)\n"
    )
    flags = "--selects pandas --no-groups --score rank --scores 1..9 --lower-is-better"
    flags += " --column region=north,south --privilege veteran --axiom privilege_monotonicity"
    status, out, _ = cli("check", f"{policy}:pick", *flags.split(), "--format", "json")
    assert (status, json.loads(out)["results"][0]["status"]) == (1, "violated")
