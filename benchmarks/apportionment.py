"""The apportionment methods' time, and what a check finds in them and in published packages."""

import csv
import time
from collections.abc import Iterator
from functools import partial
from importlib import import_module
from random import Random
from typing import Any

from allocators import RULES
from allocators.apportionment import METHODS, dhondt, hamilton, huntington_hill, quota_method
from allocators.apportionment.quotas import MAX_STEPS
from axioms import apportions, check
from benchmarks.harness import Row, best_time, fico_folder

PARTIES = 10_000
FEW, MANY = 10**5, 10**9
SMALL_CALLS = 2_000


def measure() -> Iterator[Row]:
    for part in (_claims, _packages, _census, _check_time, _method_time):
        yield from part()


def _claims() -> Iterator[Row]:
    for name, method in METHODS.items():
        report = check(
            method, axioms=[*method.keeps, *method.breaks], expect_violated=method.breaks
        )
        right = sum(map(report.as_expected, report))
        yield Row(f"the claims of `{name}`", f"{right} of 9 come out", "all", report.ok)


def _packages() -> Iterator[Row]:
    compute = import_module("apportionment.methods").compute
    remainders = import_module("largest_remainder").LargestRemainder
    saferound = import_module("iteround").saferound
    hare = import_module("votelib.evaluate.proportional").LargestRemainder("hare")
    paradoxes = set(hamilton.breaks)
    known: dict[str, tuple[Any, set[str]]] = {
        "apportionment, hamilton": (partial(compute, "hamilton"), {*paradoxes, "size_order"}),
        "apportionment, huntington": (partial(compute, "huntington"), {"size_order"}),
        "largest-remainder": (remainders.round, paradoxes),
        "iteround": (lambda sizes, k: saferound([n * k / sum(sizes) for n in sizes], 0), paradoxes),
        "votelib": (apportions(lambda sizes, k: hare.evaluate(sizes, k), "dict"), {"feasibility"}),
    }
    for name, (function, faults) in known.items():
        found = {r.axiom: r.counterexample for r in check(apportions(function)) if r.counterexample}
        most = max(len(one.problems[0].sizes) for one in found.values())
        said = ", ".join(axiom + " (ties only)" * one.tied for axiom, one in found.items())
        met = faults <= found.keys() and most <= 4
        yield Row(name, f"{said}; at most {most} parties", "every known fault, 4 parties", met)


def _census() -> Iterator[Row]:
    if (fico := fico_folder()) is None:
        return
    with (fico.parent / "census" / "apportionment-2020.csv").open() as file:
        rows = list(csv.DictReader(file))
    sizes, real = (
        {row["state"]: int(row[name]) for row in rows} for name in ("population", "seats")
    )
    grown = [sizes | {"New York": sizes["New York"] + more} for more in (88, 89)]
    close, enough = (huntington_hill(one, 435) for one in grown)
    moved = {"New York": real["New York"] + 1, "Minnesota": real["Minnesota"] - 1}
    (audit,) = check(hamilton, instance=sizes, k=436, axioms=["resource_monotonicity"])
    results = [
        huntington_hill(sizes, 435) == real,
        close == real and enough == real | moved,
        "The seats of party Rhode Island fall from 2 to 1." in str(audit),
    ]
    yield Row("the 2020 census", f"{sum(results)} known results", "3", all(results))


def _check_time() -> Iterator[Row]:
    def seconds(rule: Any) -> float:
        start = time.process_time()
        check(rule)
        return time.process_time() - start

    for method, name in ((dhondt, "uniform"), (hamilton, "eo_ranked")):
        ratio = seconds(method) / seconds(RULES[name])
        work = f"a default check of `{method.__name__}` against one of `{name}`"
        yield Row(work, f"{ratio:.2f} times the CPU time", "1", ratio <= 1)


def _method_time() -> Iterator[Row]:
    rng = Random(0)
    sizes = [rng.randint(10**4, 10**7) for _ in range(PARTIES)]
    for name, method in METHODS.items():
        few, many = (best_time(partial(method, sizes, k), 5) for k in (FEW, MANY))
        work = f"`{name}`, {PARTIES:,} parties, {MANY:,} seats against {FEW:,}"
        figures = f"{many * 1000:.0f} ms: {many / few:.1f} times as long"
        if method in (hamilton, quota_method):
            yield Row(work, figures)
        else:
            yield Row(work, figures, "10 times", many <= 10 * few)
    yield from _small_calls()
    # The quotas of the two smallest parties add up to one seat halfway, and the walk starts there.
    k = 2 * MAX_STEPS - 10
    seconds = best_time(partial(quota_method, [1, 1, MAX_STEPS, MAX_STEPS - 3], k), 1)
    yield Row(f"`quota_method` at its limit of {MAX_STEPS:,} steps", f"{seconds:.1f} s")


def _small_calls() -> Iterator[Row]:
    for name, method in METHODS.items():
        call = partial(method, [5, 12, 3, 7], 9)
        seconds = best_time(lambda: [call() for _ in range(SMALL_CALLS)], 10)  # noqa: B023
        yield Row(f"`{name}`, 4 parties and 9 seats", f"{seconds / SMALL_CALLS * 1e6:.0f} µs")
