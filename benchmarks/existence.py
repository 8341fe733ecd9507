"""`exists`: every known value, its times, and the exact ratio against HiGHS in floats."""

import json
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from allocators import Q
from allocators.lp.floating import FloatProgram
from allocators.lp.sparse import variables_of
from axioms import exists
from axioms.existence.program import Program
from axioms.existence.rows import RATIO
from axioms.existence.solving import ClashSearch
from axioms.existence.universe import Universe
from axioms.kinds import CATALOGUE
from benchmarks.harness import Row, run_command

CASES = json.loads((Path(__file__).parent.parent / "tests/cases/impossibility.json").read_text())
FAIR_AND_MONOTONE = ["equalized_odds", "population_monotonicity"]
CONSISTENCY_BOUNDS = {3: "4/9", 4: "3/10", 5: "8/35"}


def measure() -> Iterator[Row]:
    exists(["optimality", "envy_freeness"])  # Start-up: this loads the solver.
    slowest = max(
        cpu_time(partial(exists, case["axioms"], probabilities=case["probabilities"]))[0]
        for case in CASES["impossible"]
    )
    work = f"the slowest of {len(CASES['impossible'])} impossibilities"
    yield Row(work, f"{slowest:.2f} s", "under 2 s", slowest < 2)
    seconds = cpu_time(exists)[0]
    yield Row("the map", f"{seconds:.2f} s", "under 10 s", seconds < 10)
    yield from _against_floats(7)
    agreeing = list(_known_values())
    yield Row("known values", f"{sum(agreeing)} of {len(agreeing)}", "all", all(agreeing))


def cpu_time(call: Callable[[], Any]) -> tuple[float, Any]:
    start = time.process_time()
    result = call()
    return time.process_time() - start, result


def _against_floats(people: int) -> Iterator[Row]:
    exact, answer = cpu_time(partial(exists, FAIR_AND_MONOTONE, people=people, ratio=True))
    program = Program([CATALOGUE[name] for name in FAIR_AND_MONOTONE], answer.universe, ratio=True)
    while program.people < people:
        program.grow()
    floats, objective = 0.0, {RATIO: Q(1)}
    for k, ratio in enumerate(answer.by_budget, 1):
        rows = program.parts()[k].constraints
        solver = FloatProgram(objective, rows, variables_of(objective, rows)).solver
        floats += cpu_time(solver.run)[0]
        if abs(solver.getObjectiveValue() + ratio) > 1e-6:
            raise RuntimeError(f"The exact ratio and HiGHS disagree at k = {k}.")
    yield Row(
        f"the ratio at {people} people, {answer.ratio}, against HiGHS's solves alone",
        f"{exact:.1f} s against {floats:.1f} s: {exact / floats:.1f} times",
        "5 times",
        exact <= 5 * floats,
    )
    flags = [word for name in FAIR_AND_MONOTONE for word in ("--axiom", name)]
    peak = run_command("exists", *flags, "--people", people, "--ratio", repeats=1).gigabytes
    yield Row("the same, as a command", f"{peak:.2f} GB", "under 2 GB", peak < 2)


def _known_values() -> Iterator[bool]:
    for case in CASES["sizes"]:
        program = Program([], _universe(case))
        while program.people < case["max_people"]:
            program.grow()
        runs, shares = program.writer.runs, program.writer.shares
        sizes = len({run.instance for run in runs}), len(runs), len(shares)
        yield sizes == (case["populations"], case["runs"], case["variables"])
    for case in CASES["impossible"]:
        found = exists(case["axioms"], probabilities=case["probabilities"]).certificate
        yield found is not None and found.people == case["fewest_people"]
    for case in CASES["feasible"]:
        search = ClashSearch([CATALOGUE[name] for name in case["axioms"]], _universe(case))
        yield search.run(lambda *news: None) is None
    for case in CASES["ratios"]:
        saved = exists(case["axioms"], ratio=True, **_options(case)).to_dict()
        yield (saved["ratio"], saved["by_budget"]) == (case["ratio"], case.get("by_budget"))
    for people, bound in CONSISTENCY_BOUNDS.items():
        yield exists(["equalized_odds", "consistency"], people=people, ratio=True).ratio == Q(bound)
    for case in CASES["map"].values():
        yield exists().counts(case["axioms"]) | {"axioms": case["axioms"]} == case


def _options(case: dict[str, Any]) -> dict[str, Any]:
    return {name: case[name] for name in ("probabilities", "labels")} | {
        "people": case["max_people"]
    }


def _universe(case: dict[str, Any]) -> Universe:
    return Universe.read(**_options(case))
