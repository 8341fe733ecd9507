"""Planted faults and correct rules, under `check` and under a plain Hypothesis test."""

import json
import sys
import time
from collections.abc import Iterator
from statistics import median
from typing import NamedTuple

from axioms.running.options import Options
from axioms.search.engine import Search
from benchmarks.harness import Row, run_python
from benchmarks.mutants import correct, fresh, tuned
from benchmarks.mutants.planting import Subject
from benchmarks.peers import plain_hypothesis

PLAIN_EXAMPLES = 500
SETS = {"tuned": tuned.FAULTS, "fresh": fresh.FAULTS, "correct": correct.CORRECT}


class Hunt(NamedTuple):
    name: str
    seconds: float
    cases: int
    people: int | None  # In the counterexample, if there is one.
    errors: int = 0


def with_check(subject: Subject) -> Hunt:
    """The default `check`, stopped as by Ctrl-C once it has a shrunk counterexample."""
    search = Search(Options.read(subject.rule, axioms=subject.axioms))

    def stop_at_a_find(done: int, total: int) -> None:
        if any(result.counterexample for result in search.report()):
            raise KeyboardInterrupt

    start = time.perf_counter()
    report = search.run(stop_at_a_find)
    sizes = [int(r.counterexample.people) for r in report if r.status == "violated"]
    cases, errors = sum(r.cases for r in report), sum(r.status == "error" for r in report)
    return Hunt(subject.name, time.perf_counter() - start, cases, min(sizes, default=None), errors)


def with_hypothesis(subject: Subject) -> Hunt:
    start = time.perf_counter()
    cases, people = plain_hypothesis(subject.rule, subject.axioms, PLAIN_EXAMPLES)
    return Hunt(subject.name, time.perf_counter() - start, cases, people)


def _finds(hunts: list[Hunt]) -> str:
    found = [hunt for hunt in hunts if hunt.people is not None]
    if not found:
        return f"0 of {len(hunts)}"
    times, sizes = [hunt.seconds for hunt in found], [hunt.people for hunt in found]
    return (
        f"{len(found)} of {len(hunts)}; median {median(times):.1f} s, longest {max(times):.1f} s; "
        f"median witness {median(sizes):g} people"
    )


def measure() -> Iterator[Row]:
    usage = run_python(["-m", "benchmarks.mutation"])
    ours = {name: [Hunt(*one) for one in hunts] for name, hunts in json.loads(usage.output).items()}
    plain = {name: list(map(with_hypothesis, subjects)) for name, subjects in SETS.items()}
    for name in ("tuned", "fresh"):
        missed = [hunt.name for hunt in ours[name] if hunt.people is None]
        misses = f"; missed {', '.join(missed)}" if missed else ""
        yield Row(f"{name} faults found by check", _finds(ours[name]) + misses, "all", not missed)
        yield Row(f"{name} faults found by plain Hypothesis", _finds(plain[name]))

    alarms, plain_alarms = (
        sum(hunt.people is not None or hunt.errors > 0 for hunt in side["correct"])
        for side in (ours, plain)
    )
    total = len(SETS["correct"])
    yield Row("false alarms by check", f"{alarms} of {total}", "none", not alarms)
    yield Row("false alarms by plain Hypothesis", f"{plain_alarms} of {total}")
    rate, plain_rate = (
        sum(hunt.cases for hunt in side["correct"]) / sum(hunt.seconds for hunt in side["correct"])
        for side in (ours, plain)
    )
    speeds = f"{rate:,.0f} against {plain_rate:,.0f}: {rate / plain_rate:.0f} times"
    yield Row("cases a second on the correct rules", speeds, "10 times", rate >= 10 * plain_rate)
    memory = usage.gigabytes
    yield Row("peak memory of all those checks", f"{memory:.2f} GB", "under 1 GB", memory < 1)


if __name__ == "__main__":
    json.dump(
        {name: list(map(with_check, subjects)) for name, subjects in SETS.items()}, sys.stdout
    )
