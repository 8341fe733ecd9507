"""The exact ratio for equalized odds and population monotonicity, as far as ten minutes allow."""

from collections.abc import Iterator
from functools import partial
from itertools import count

from axioms import exists
from benchmarks.existence import FAIR_AND_MONOTONE, cpu_time
from benchmarks.harness import Row

SECONDS = 600
GROWTH = 3  # One more person costs about this many times as much.


def measure() -> Iterator[Row]:
    spent = 0.0
    for people in count(8):
        seconds, answer = cpu_time(partial(exists, FAIR_AND_MONOTONE, people=people, ratio=True))
        if answer.ratio is None:
            yield Row(f"{people} people", answer.reason)
            return
        budgets = ", ".join(map(str, answer.by_budget))
        yield Row(f"{people} people", f"{answer.ratio} ({budgets}) in {seconds:.0f} s")
        spent += seconds
        if spent + GROWTH * seconds > SECONDS:
            return
