"""Published rules that pick people, each checked by one command, and then called plainly.

The peers are reranking, fairsearchcore, aif360 and sortition-algorithms. A missing one is skipped.
"""

import importlib
import json
import logging
import tempfile
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import pandas as pd

from benchmarks.harness import Row, run_command
from benchmarks.offices import glue

_DRAWS = 2_000
_ERRORS = 4.5  # A fall must exceed so many standard errors of the plain draws.


class Published(NamedTuple):
    package: str
    call: str
    known: tuple[str, str] | None
    """The axiom and the verdict that show its known fault."""
    flags: str = ""


PUBLISHED = (
    Published(
        "reranking",
        "people.sort_values('score', ascending=False, kind='stable').pipe(lambda t: t.iloc["
        "reranking.rerank(t.group, t.group.value_counts(normalize=True).to_dict(), k_max=k)])",
        ("consistency", "violated"),
        "--axiom consistency",
    ),
    Published(
        "fairsearchcore",
        "fairsearchcore.Fair(k, 0.5, 0.1).re_rank([fairsearchcore.models.FairScoreDoc(p['id'], "
        "p['score'], p['group'] == 'B') for p in sorted(people, key=lambda p: -p['score'])])",
        ("feasibility", "error"),
        "--selects records --budgets 2.. --axiom feasibility",
    ),
    Published(
        "aif360",
        "aif360_greedy(people, k)",
        ("feasibility", "violated"),
        # It raises if a group runs out, or if all its winners are of one group.
        "--budgets 1.. --refuses IndexError --refuses ValueError --axiom feasibility",
    ),
    Published(
        "sortition_algorithms",
        "sortition_legacy(people, k, seed)",
        ("population_monotonicity", "violated"),
        "--selects records --no-score --no-groups --refuses sortition_algorithms.SelectionError "
        "--axiom population_monotonicity",
    ),
    Published("pandas", "people.nlargest(k, 'score')", None),
    Published("pandas", "people.sample(k, random_state=seed)", None),
)


def _sample() -> pd.DataFrame:
    rng = Random(0)
    labels = {"group": "AAB", "sex": "fm", "age": ("young", "old")}
    return pd.DataFrame(
        {"id": f"c{n}", "score": round(rng.random(), 3)}
        | {name: rng.choice(values) for name, values in labels.items()}
        for n in range(120)
    )


def _plain_call(rule: Published, run: dict[str, Any], seed: int = 0) -> list[str]:
    people = run["rows"] if "records" in rule.flags else pd.DataFrame(run["rows"])
    names = {**vars(glue), rule.package: importlib.import_module(rule.package)}
    answer = eval(rule.call, names | {"people": people, "k": int(run["k"]), "seed": seed})
    if isinstance(answer, pd.DataFrame):
        return list(answer["id"])
    return [getattr(one, "id", one) for one in answer]


def _is_confirmed(rule: Published, result: dict[str, Any]) -> bool:
    runs = result["counterexample"]["runs"]
    if result["status"] == "error":
        try:
            _plain_call(rule, runs[0])
        except TypeError:
            return True
        return False
    if result["axiom"] == "feasibility":
        winners = _plain_call(rule, runs[0])
        return len(set(winners)) < len(winners)
    seeds = range(_DRAWS if "seed" in rule.call else 1)
    before, after = ([id for s in seeds for id in _plain_call(rule, run, s)] for run in runs)
    stayers = [row["id"] for row in runs[1]["rows"]]
    if result["axiom"] == "consistency" and sum(map(before.count, stayers)) != len(after):
        return False
    noise = _ERRORS * (len(seeds) // 2) ** 0.5
    return any(before.count(id) - after.count(id) > noise for id in stayers)


def row_for(rule: Published) -> Row:
    work = f"{rule.package}: `{rule.call[:40]}`"
    if not find_spec(rule.package):
        return Row(work, "skipped: it is not installed")
    with tempfile.TemporaryDirectory() as scratch:
        _sample().to_csv(sample := Path(scratch) / "people.csv", index=False)
        place = [glue.__file__] * (rule.call.partition("(")[0] in vars(glue))
        effort = "normal" if rule.known else "quick"
        options = [*rule.flags.split(), "--effort", effort, "--jobs", 1, "--format", "json"]
        arguments = ["check", *place, "--call", rule.call, "--like", sample, *options]
        output = run_command(*arguments, repeats=1, statuses=(0, 1, 3)).output
    results = json.loads(output)["results"]
    accusations = [one for one in results if one["status"] in ("violated", "error")]
    found = [(one["axiom"], one["status"]) for one in accusations]
    confirmed = sum(_is_confirmed(rule, one) for one in accusations)
    sizes = [len(one["counterexample"]["runs"][0]["rows"]) for one in accusations]
    said = ", ".join(f"{a} {s} with {n} people" for (a, s), n in zip(found, sizes, strict=True))
    passes = all(one["status"] == "not_found" for one in results)
    return Row(
        work,
        f"{said}; {confirmed} confirmed"
        if found
        else ", ".join({one["status"] for one in results}),
        " ".join(rule.known or ["no accusation"]),
        confirmed == len(found) and (rule.known in found if rule.known else passes),
    )


def measure() -> Iterator[Row]:
    logging.disable()  # The sortition library logs a warning for each draw.
    try:
        yield from map(row_for, PUBLISHED)
    finally:
        logging.disable(logging.NOTSET)
