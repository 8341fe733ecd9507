"""The cause of a counterexample: what it names, and what it must never name."""

import inspect
import itertools
import json
import linecache
import random
import sys
from collections import Counter
from dataclasses import dataclass
from statistics import mean

import numpy as np
import pytest

from allocators import Bucket, Instance, Q, demographic_parity
from axioms import apportions, check, per_person, replay, selects
from axioms.testing import check_example
from examples import above_average, my_rule

ROWS = [
    {"id": "gone", "group": "B", "score": 0.0},
    {"id": "ann", "group": "A", "score": 1.0},
    {"id": "bob", "group": "B", "score": 0.5},
]


def departure(function, tmp_path, rows=ROWS, **options):
    """The first row leaves, so everyone else moves up one position."""
    runs = [{"k": "1", "rows": rows}, {"k": "1", "rows": rows[1:]}]
    found = {"runs": runs, "conditions": {"selects": {}}}
    result = {"rule": function.__name__, "axiom": "population_monotonicity", "status": "violated"}
    file = tmp_path / "case.json"
    file.write_text(json.dumps({"format": 2, "results": [result | {"counterexample": found}]}))
    (result,) = replay(file, selects(function, **options))
    assert result.status == "violated", result
    return result.counterexample.cause


def told(causes):
    return [(one.name, one.who, one.before, one.after) for one in causes]


def source(cause):
    return linecache.getline(cause.file, cause.line).strip()


def lead_of(person, people):
    return person["score"] - mean(p["score"] for p in people if p["group"] == person["group"])


def best(people, k):
    return [max(people, key=lambda person: lead_of(person, people))] if k == 1 else people[:k]


def unseen(function):
    """The same function, as if from a library that the tracer does not follow."""
    code = function.__code__.replace(co_filename=np.__file__)
    return type(function)(code, {**function.__globals__, "__name__": "numpy"})


@unseen
def leads(people):
    scores, groups = (np.array([p[name] for p in people]) for name in ("score", "group"))
    return (scores - [scores[groups == group].mean() for group in groups]).tolist()


@unseen
def winners(people, k):
    return [people[i] for i in np.argsort(np.negative(leads(people)), kind="stable")[:k]]


def test_the_demo_names_its_line_in_every_form():
    rule = selects(above_average.pick)
    report = check(rule, axioms=["population_monotonicity"])
    (cause,) = report.results[0].counterexample.cause
    assert told([cause]) == [("lead", "p2", 0.25, 0)]
    assert cause.file == inspect.getfile(above_average.pick)
    says = "lead of p2 was 0.25, and is 0 once p3 leaves"
    assert str(cause) == f"above_average.py:9  {says}" and str(cause) in str(report)
    assert f"<td>{says}</td>" in report._repr_html_()
    stored = json.loads(json.dumps(report.to_dict()))["results"][0]["counterexample"]
    assert stored["cause"] == [cause._asdict()]
    with pytest.raises((AssertionError, pytest.fail.Exception), match=r"lead of bob was 0\.25"):
        check_example(rule, "population_monotonicity", (ROWS, 1), (ROWS[1:], 1))


def in_a_list(people, k):
    lead = [
        person["score"] - mean([p["score"] for p in people if p["group"] == person["group"]])
        for person in people
    ]
    return sorted(range(len(people)), key=lead.__getitem__, reverse=True)[:k]


def in_an_array(people, k):
    lead = np.array(leads(people))
    order = np.argsort(-lead, kind="stable")
    lead[:] = 0
    return order[:k]


def in_the_rows(people, k):
    for lead, person in zip(leads(people), people, strict=True):
        person["lead"] = lead
    people.sort(key=lambda person: -person["lead"])
    return people[:k]


def in_a_series(people, k):
    lead = people["score"] - people.groupby("group")["score"].transform("mean")
    return people.loc[lead.nlargest(k).index]


def in_a_sorted_frame(people, k):
    table = people.assign(lead=leads(people.to_dict("records"))).sort_values("score")
    return table.nlargest(k, ["lead", "score"])


def in_polars(people, k):
    import polars as pl

    table = people.with_columns(lead=pl.col("score") - pl.col("score").mean().over("group"))
    return table.sort("lead", descending=True, maintain_order=True).head(k)


def in_a_loop_over_positions(people, k):
    top = None
    for i in sorted(range(len(people)), key=lambda i: people[i]["score"]):
        lead = leads(people)[i]
        top = (lead, -i) if top is None else max(top, (lead, -i))
    return [-top[1]] if k == 1 else people[:k]


@dataclass
class Candidate:
    id: str
    lead: float


def in_objects(people, k):
    field = [Candidate(p["id"], lead) for p, lead in zip(people, leads(people), strict=True)]
    return [one.id for one in sorted(field, key=lambda one: -one.lead)[:k]]


@pytest.mark.parametrize(
    ("function", "frame", "name", "line"),
    [
        (in_a_list, "records", "lead", "lead = ["),
        (in_an_array, "records", "lead", "lead = np.array"),
        (in_the_rows, "records", "person", 'person["lead"] = lead'),
        (in_a_loop_over_positions, "records", "lead", "lead = "),
        (in_objects, "records", "field", "field = "),
        (best, "records", "lead_of", "return person["),
        (in_a_series, "pandas", "lead", "lead = "),
        (in_a_sorted_frame, "pandas", "table", "table = "),
        (in_polars, "polars", "table", "table = "),
    ],
)
def test_a_value_is_followed_by_person_wherever_it_is_kept(function, frame, name, line, tmp_path):
    causes = departure(function, tmp_path, frame=frame)
    assert told(causes[:1]) == [(name, "bob", 0.25, 0)]
    assert source(causes[0]).startswith(line)


def test_a_helper_in_another_file_is_followed(tmp_path):
    (cause,) = departure(lambda people, k: above_average.pick(people, k), tmp_path)
    assert cause.place == "above_average.py:9"


def test_code_without_a_source_file_is_followed(tmp_path):
    names = {"mean": mean}
    exec(inspect.getsource(above_average.pick), names)
    assert told(departure(names["pick"], tmp_path)) == [("lead", "bob", 0.25, 0)]


def test_an_installed_package_is_followed_if_the_users_own_code_shows_nothing(
    tmp_path, monkeypatch
):
    (folder := tmp_path / "site-packages").mkdir()
    (folder / "ranker.py").write_text(inspect.getsource(above_average))
    monkeypatch.syspath_prepend(folder)
    import ranker

    del sys.modules["ranker"]

    def with_its_own_value(people, k):
        lead = leads(people)
        return ranker.pick(people, k) if lead else []

    for rule in (ranker.pick, lambda people, k: ranker.pick(people, k)):
        assert [one.place for one in departure(rule, tmp_path)] == ["ranker.py:9"]
    assert {one.file for one in departure(with_its_own_value, tmp_path)} == {__file__}


TICKS = itertools.count()


def test_positions_inputs_answers_clocks_and_logged_values_are_no_cause(tmp_path):
    def decoys(people, k):
        n = len(people)
        place = {person["id"]: i for i, person in enumerate(people)}
        scores = sorted(person["score"] for person in people)
        gaps = sorted(2 * score + 3 for score in scores)
        ranked = sorted(people, key=lambda person: person["score"])
        rank = {person["id"]: i + 1 for i, person in enumerate(ranked)}
        ahead = {
            person["id"]: [p["group"] for p in ranked[: rank[person["id"]]]].count(person["group"])
            for person in people
        }
        for person, lead in zip(people, leads(people), strict=True):
            person["never_read"] = lead
        stamps = {person["id"]: next(TICKS) for person in people}
        logged = leads(people)
        print(logged, file=sys.stderr)
        seen = 5
        for person in people:
            seen = seen + 2 * len(person)
        chosen = winners(people, k)
        mask = [person in chosen for person in people]
        return mask if n and place and gaps and rank and ahead and stamps and seen else []

    assert departure(decoys, tmp_path) == []


def test_a_shortlist_is_a_cause_even_if_it_is_all_the_winners_in_the_small_case(tmp_path):
    def rule(people, k):
        shortlist = winners(people, 2 * k - 1)
        return shortlist[:k]

    assert told(departure(rule, tmp_path)) == [("shortlist", "bob", True, False)]


def test_a_branch_or_a_number_is_given_if_nobodys_own_value_differs(tmp_path):
    def by_a_branch(people, k):
        if len(people) > 2:
            return people[-k:]
        return people[:k]

    def by_a_number(people, k):
        start = 4 * len(people) - 10
        return (people[max(start, 0) :] + people)[:k]

    assert told(departure(by_a_branch, tmp_path)) == [("len(people) > 2", None, True, False)]
    assert told(departure(by_a_number, tmp_path)) == [("start", None, 2, -2)]


def test_what_depends_on_luck_is_no_cause(tmp_path):
    def lottery(people, k, rng):
        sizes = Counter(person["group"] for person in people)
        tickets = [p for p in people for _ in range(sizes[p["group"]] ** 3 + (p["score"] == 1))]
        first = rng.choice(tickets)
        numbers = {person["id"]: 7 * (person is first) + len(people) for person in people}
        return sorted(people, key=lambda person: -numbers[person["id"]])[:k]

    state = random.getstate()
    causes = departure(lottery, tmp_path)
    assert told(causes) == [("tickets", "bob", 8, 1)]
    assert random.getstate() == state


def test_no_method_of_the_users_objects_is_run(tmp_path):
    calls = []

    def spy(*arguments):
        calls.append(arguments[1:])
        raise RuntimeError

    names = ("__repr__", "__eq__", "__iter__", "__len__", "__getattr__", "keys", "items", "values")
    spies = dict.fromkeys(names, spy) | dict.fromkeys(("__class__", "__dict__"), property(spy))
    traps = [type("Trap", (base,), spies) for base in (object, dict, list, tuple, float, str)]

    def rule(people, k):
        held = [trap() for trap in traps]
        for trap in held:
            lead = dict(zip((person["id"] for person in people), leads(people), strict=True))
            last = trap
        return sorted(lead, key=lead.get, reverse=True)[:k] if last is not None else []

    assert told(departure(rule, tmp_path)) == [("lead", "bob", 0.25, 0)]
    assert calls == []


def test_no_text_from_the_table_is_shown(tmp_path):
    towns = ["Secretville", "Secretville", "Hiddenham", "Hiddenham"]
    rows = [{"id": f"p{n}", "group": "A", "score": n % 2, "town": t} for n, t in enumerate(towns)]

    def rule(people, k):
        first = people[0]["town"]
        votes = Counter(person["town"] for person in people)
        mine = {person["id"]: {first: len(people) + 7} for person in people}
        return sorted(people, key=lambda p: -votes[p["town"]] * len(mine) - p["score"])[:k]

    causes = departure(rule, tmp_path, rows, columns={"town": towns[1:3]})
    assert causes[0].says == "votes of the town of p1 was 2, and is 1 once p0 leaves"
    assert not any(town in str([one.to_dict() for one in causes]) for town in towns)


def test_a_bucket_rule_names_a_group_or_a_bucket():
    (result,) = check(my_rule.quota, axioms=["population_monotonicity"])
    assert told(result.counterexample.cause) == [("left", "A", Q(2, 3), Q(1, 2))]
    assert result.to_dict()["counterexample"]["cause"][0]["before"] == "2/3"

    @per_person
    def squared(scores, groups, k):
        weights = np.array([np.sum(groups == group) ** 2 for group in groups])
        return weights * k / weights.sum()

    instance = Instance({"A": {"1/2": 3}, "B": {"1/4": 2}})
    (result,) = check(squared, instance=instance, k=1, axioms=["population_monotonicity"])
    cause = (result.shrunk or result.counterexample).cause[0]
    assert cause.name == "weights" and isinstance(cause.who, Bucket)
    assert (cause.before, cause.after) == (4, 1)
    assert json.dumps(cause.to_dict())


def test_a_rule_that_apportions_names_a_party_and_not_its_draft_of_the_seats():
    @apportions
    def hamilton(sizes, k):
        quotas = [Q(size * k, sum(sizes)) for size in sizes]
        seats = [int(quota) for quota in quotas]
        remainders = [quota % 1 for quota in quotas]
        for i in sorted(range(len(sizes)), key=lambda i: -remainders[i])[: k - sum(seats)]:
            seats[i] += 1
        return seats

    (result,) = check(hamilton, instance=[1, 3, 3], k=3, axioms=["resource_monotonicity"])
    cause = (result.shrunk or result.counterexample).cause
    assert told(cause) == [("remainders", "A", Q(3, 7), Q(4, 7))]


def test_a_built_in_rule_and_a_single_run_have_no_cause():
    for rule, axiom in ((demographic_parity, "consistency"), (my_rule.quota, "equalized_odds")):
        assert check(rule, axioms=[axiom])[axiom].counterexample.cause == []
