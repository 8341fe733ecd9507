"""`measure` against a plain loop on FICO, and how it and an audit grow with the scores."""

import json
import os
import tempfile
import time
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from random import Random

from allocators import RULES, Instance, Q, Rule
from benchmarks.harness import Row, fico_folder, run_command, run_python
from fairaxioms.fico import load_fico

K = 50_000
_MEASURE = """
import json, sys, time
from allocators import RULES
from axioms import measure
from fairaxioms.fico import load_fico
folder, rule, axiom, k = sys.argv[1:]
fico, start = load_fico(folder), time.process_time()
(one,) = measure(RULES[rule], instance=fico, k=k or None, axioms=[axiom])
assert one.exhaustive
print(json.dumps([time.process_time() - start, one.steps, one.violating, str(one.worst)]))
"""


def measure() -> Iterator[Row]:
    for command in ("check", "measure"):
        yield _growth(command)
    if (folder := fico_folder()) is None:
        yield Row("FICO, every step", "skipped: FAIRAXIOMS_DATA is not set")
        return
    yield _against_loop(folder, "eo_mixture", None, 1)
    yield _against_loop(folder, "eo_mixture", K, 1)
    yield _against_loop(folder, "eo_ranked", None, 10)


def _growth(command: str) -> Row:
    """In CPU seconds of the whole process."""
    seconds = []
    for scores in (100, 1_000):
        drawn = enumerate(Random(0).sample(range(10**6), scores))
        with tempfile.TemporaryDirectory() as scratch:
            table = Path(scratch) / "people.csv"
            rows = [f"{'AB'[index % 2]},0.{score:06}" for index, score in drawn]
            table.write_text("\n".join(["group,score", *rows]))
            start = os.times()
            run_command(command, "eo_ranked", "--data", table, repeats=1)
            seconds.append(sum(os.times()[2:4]) - sum(start[2:4]))
    few, many = seconds
    return Row(
        f"`{command} eo_ranked --data` without k, 1,000 distinct scores against 100",
        f"{many:.1f} s against {few:.1f} s: {many / few:.1f} times as long",
        "15 times",
        many <= 15 * few,
    )


def _against_loop(folder: Path, rule: str, k: int | None, times: int) -> Row:
    """Both sides in CPU seconds. The limit of two minutes is on the whole process."""
    axiom = "resource_monotonicity" if k is None else "population_monotonicity"
    usage = run_python(["-c", _MEASURE, folder, rule, axiom, k or ""])
    ours, *figures = json.loads(usage.output)
    fico, start = load_fico(folder), time.process_time()
    falls = (
        _budget_falls(RULES[rule], fico) if k is None else _departure_falls(RULES[rule], fico, k)
    )
    loop = time.process_time() - start
    if figures != [len(falls), sum(fall > 0 for fall in falls), str(max(0, *falls))]:
        raise RuntimeError(f"measure and the loop disagree on {axiom} for {rule}.")
    steps = "budget steps" if k is None else f"single departures at k = {k:,}"
    return Row(
        f"FICO, all {len(falls):,} {steps} of `{rule}`, against a plain loop",
        f"{ours:.1f} s against {loop:.1f} s: {loop / ours:.1f} times as fast; "
        f"{usage.gigabytes:.2f} GB",
        f"{'as fast' if times == 1 else f'{times} times'}; 120 s, 1 GB",
        times * ours <= loop and usage.seconds < 120 and usage.gigabytes < 1,
    )


def _budget_falls(rule: Rule, instance: Instance) -> list[Q]:
    shares = (rule(instance, k) for k in range(int(instance.size) + 1))
    return [max(map(Q.__sub__, old, new)) for old, new in pairwise(shares)]


def _departure_falls(rule: Rule, instance: Instance, k: int) -> list[Q]:
    before, falls = rule(instance, k), []
    for index, bucket in enumerate(instance.buckets):
        rows, old = list(instance.buckets), list(before)
        rows[index] = bucket._replace(size=bucket.size - 1)
        if bucket.size == 1:
            del old[index]
        falls.append(max(map(Q.__sub__, old, rule(Instance.from_rows(rows), k))))
    return falls
