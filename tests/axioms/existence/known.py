"""The exact values and certificates in tests/cases/impossibility.json."""

import json
from functools import cache
from pathlib import Path

from axioms import exists

CASES = json.loads((Path(__file__).parents[2] / "cases" / "impossibility.json").read_text())


the_map = cache(exists)


@cache
def impossibility(index):
    case = CASES["impossible"][index]
    return exists(case["axioms"], probabilities=case["probabilities"])


def universe_of(case):
    return {
        "people": case.get("max_people", 6),
        "probabilities": case["probabilities"],
        "labels": case.get("labels", ["A", "B"]),
    }


def name_of(case):
    people, probabilities, labels = universe_of(case).values()
    return f"{'+'.join(case.get('axioms', ()))} {people} {','.join(probabilities + labels)}"


def as_saved(case):
    """A case's certificate, in the form that `exists` saves."""
    fields = ("group", "probability", "size")
    runs = [
        {"k": run["k"], "buckets": [dict(zip(fields, row, strict=True)) for row in run["people"]]}
        for run in case["certificate"]["runs"]
    ]
    return {
        "format": 1,
        "axioms": case["axioms"],
        "own_axioms": [],
        "universe": universe_of(case),
        "status": "possible" if "ratio" in case else "impossible",
        "ratio": case.get("ratio"),
        "certificate": {"runs": runs, "steps": list(case["certificate"]["steps"])},
    }
