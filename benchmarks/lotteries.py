"""Faulty lotteries, beside release 0.2, and correct ones under many seeds.

`python -m benchmarks.lotteries SEED` prints a line of JSON for each faulty one. It uses only what
release 0.2 has, so either version can run it.
"""

import json
import sys
from collections.abc import Iterator
from functools import wraps
from statistics import median
from typing import NamedTuple

from axioms import Domain, check, selects
from benchmarks.harness import Row, run_benchmark
from benchmarks.mutants.lotteries import CORRECT, FRESH, TUNED, Lottery

RELEASE = "c847082"
MOST_CALLS = 20_000
SEEDS = 50


class Find(NamedTuple):
    name: str
    found: bool
    sampled: bool
    calls: int  # Of the whole check, with the shrinking and the explanation.

    @property
    def in_time(self) -> bool:
        return self.found and self.calls <= MOST_CALLS


def hunt(lottery: Lottery, seed: int) -> Find:
    calls = 0

    @wraps(lottery.function)
    def counted(*arguments: object, **options: object) -> object:
        nonlocal calls
        calls += 1
        return lottery.function(*arguments, **options)

    (result,) = check(
        selects(counted, **lottery.options), axioms=[lottery.axiom], seed=seed, jobs=1
    )
    return Find(counted.__name__, result.status == "violated", bool(result.sampling), calls)


def _finds(release: str | None) -> list[Find]:
    lines = run_benchmark("benchmarks.lotteries", 0, release=release).output.splitlines()
    return [Find(*json.loads(line)) for line in lines]


def _outcome(find: Find) -> str:
    return f"{'found in' if find.found else 'missed in'} {find.calls:,} calls"


def faulty() -> Iterator[Row]:
    now, then = _finds(None), _finds(RELEASE)
    for one, old in zip(now, then, strict=True):
        yield Row(f"`{one.name}`", f"{_outcome(one)}; 0.2: {_outcome(old)}")
    for name, part in (("tuned", slice(len(TUNED))), ("fresh", slice(len(TUNED), None))):
        counts = [sum(one.in_time for one in finds[part]) for finds in (now, then)]
        yield Row(f"{name} faults found within {MOST_CALLS:,} calls", "{}; 0.2: {}".format(*counts))
    found = sum(one.in_time for one in now)
    yield Row("all of them", f"{found} of {len(now)}", "15", found >= 15)
    ratios = [
        one.calls / old.calls
        for one, old in zip(now, then, strict=True)
        if one.found and old.found and one.sampled and old.sampled
    ]
    work = f"calls over those of 0.2, on the {len(ratios)} that both find by sampling"
    yield Row(work, f"{median(ratios):.2f} at the median", "1/3", median(ratios) <= 1 / 3)


def correct() -> Iterator[Row]:
    options = {"effort": "quick", "domain": Domain(max_people=8), "jobs": 1}
    for function, declared, _ in CORRECT:
        rule = selects(function, **declared)
        reports = [check(rule, seed=seed, **options) for seed in range(SEEDS)]
        results = [result for report in reports for result in report]
        accused = sum(any(one.status == "violated" for one in report) for report in reports)
        failed, cases = sum(not one.ok for one in reports), sum(one.cases for one in results)
        yield Row(
            f"reports that accuse `{function.__name__}`, at quick effort on up to 8 people",
            f"{accused} of {SEEDS}; {failed} not ok; {cases:,} cases",
            "none",
            not accused,
        )


def measure() -> Iterator[Row]:
    yield from faulty()
    yield from correct()


if __name__ == "__main__":
    for lottery in TUNED + FRESH:
        print(json.dumps(hunt(lottery, int(sys.argv[1]))), flush=True)
