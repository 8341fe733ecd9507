"""Admissions: 10,000 types solved and certified, and how often the intervals cover the truth."""

import json
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
from scipy.optimize import linprog

from allocators import Q, exact
from allocators.admissions import Problem, certify, check_direction, clopper_pearson, solve
from allocators.admissions.bootstrap import rank_limits
from allocators.admissions.estimates import FailureRate, class_interval
from benchmarks.harness import Row, best_time, run_command

TYPES = 10_000
RUNS = 1_000
RESAMPLES = 1_000
LEVEL = Q(95, 100)
FAILURE = (Q(2, 100), Q(60, 100))
_MID, _RARE = np.linspace(0.2, 0.5, 8).round(4), np.linspace(0.025, 0.08, 8).round(4)
HISTORIES = {
    "500 records a type": ([500] * 8, _MID),
    "50 records a type": ([50] * 8, _MID),
    "10 records a type": ([10] * 8, _MID),
    "200 records a type, rare failures": ([200] * 8, _RARE),
    "30 records a type, rare failures": ([30] * 8, _RARE),
    "seven rare types of 500 and a common one of 10": ([500] * 7 + [10], [*_RARE[:7], 0.5]),
}


def measure() -> Iterator[Row]:
    yield from _speed()
    for name, (sizes, rates) in HISTORIES.items():
        exact_method, bootstrap, unaided = _coverage(sizes, rates)
        # The level is a theorem, so only a shortfall beyond three standard errors is a miss.
        met = exact_method >= float(LEVEL) - 3 * (float(LEVEL * (1 - LEVEL)) / RUNS) ** 0.5
        yield Row(
            f"joint coverage of 8 intervals in {RUNS:,} histories, {name}",
            f"Clopper-Pearson {exact_method:.3f}; rank bootstrap {bootstrap:.3f}, "
            f"or {unaided:.3f} before misfits are widened",
            "Clopper-Pearson 0.95, less sampling error",
            met,
        )


def _speed() -> Iterator[Row]:
    fields = large_problem(groups=2)
    seconds = best_time(lambda: solve(Problem(**fields)))
    yield Row(f"{TYPES:,} types read and solved", f"{seconds:.2f} s", "under 2 s", seconds < 2)

    solution = solve(Problem(**fields))
    peer = _float_lp(solution.problem, solution.objective)
    ours = best_time(lambda: solve(solution.problem))
    yield Row("the solve alone, against HiGHS in floats", f"{ours / peer:.2f} of its time")
    seconds = best_time(lambda: (check_direction(solution), certify(solution)), repeats=1)
    yield Row(f"{TYPES:,} types certified", f"{seconds:.1f} s", "under 30 s", seconds < 30)

    many = {**large_problem(groups=5), "criterion": "error_rate_balance"}
    seconds = best_time(lambda: solve(Problem(**many)), repeats=1)
    yield Row(f"{TYPES:,} types in 5 groups, error-rate balance", f"{seconds:.1f} s")

    for what, document in (("given intervals", fields), ("history", _with_history(fields))):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "problem.json"
            path.write_text(json.dumps(document))
            usage = run_command("admit", path, "--format", "json", repeats=2)
        yield Row(
            f"`admit` on {TYPES:,} types with {what}",
            f"{usage.seconds:.1f} s, {usage.gigabytes:.2f} GB",
            "under 30 s and 1 GB",
            usage.seconds < 30 and usage.gigabytes < 1,
        )


def large_problem(groups: int) -> dict[str, Any]:
    """Past the threshold, where the solver has the most to do."""
    random, types = Random(0), []
    for n in range(TYPES):
        p = random.randint(100, 9_900 - 2_000 * (n % groups) // (groups - 1))
        types.append(
            {
                "type": f"t{n}",
                "group": f"g{n % groups}",
                "rate": f"{random.randint(1, 999)}e-2",
                "stay": f"{random.randint(5, 120)}e-1",
                "p": f"{p}e-4",
                "p_low": f"{p - random.randint(0, 100)}e-4",
                "p_high": f"{p + random.randint(0, 100)}e-4",
            }
        )
    return {
        "capacity": 12 * TYPES,
        "criterion": "fpr",
        "eta": 3 * TYPES,
        "failure": ["0.1", "0.7"],
        "cost_admit": [2, 7],
        "cost_deny": [10, 9],
        "types": types,
    }


def _with_history(fields: dict[str, Any]) -> dict[str, Any]:
    random, types, history = np.random.default_rng(0), [], []
    for row in fields["types"]:
        admitted = int(random.integers(20, 2_000))
        failed = int(random.binomial(admitted, 0.7 - 0.6 * float(row["p"])))
        types.append({key: row[key] for key in ("type", "group", "rate", "stay")})
        history.append({"type": row["type"], "admitted": admitted, "failed": failed})
    return {**fields, "types": types, "history": history}


def _float_lp(problem: Problem, objective: Q) -> float:
    """The time that HiGHS takes on the same problem, once its answer is seen to agree."""
    loads = np.array([float(load) for load in problem.loads])
    gains = loads * [float(score) for score in problem.efficiency_scores]
    pull = problem.metrics[0].shifts(dict(zip(problem.groups, (Q(1), Q(-1)), strict=True)))
    gap = loads * [float(e) for e in pull]
    program = {
        "c": [*-gains, float(problem.eta)],
        "A_ub": [[*loads, 0], [*gap, -1], [*-gap, -1]],
        "b_ub": [float(problem.capacity), 0, 0],
        "bounds": (0, 1),
    }
    deny_all = float(problem.cost([Q(0)] * len(loads)))
    if abs((deny_all + linprog(**program).fun) / float(objective) - 1) > 1e-7:
        raise RuntimeError("HiGHS and the exact solver disagree.")
    return best_time(lambda: linprog(**program))


def _coverage(sizes: Sequence[int], rates: Any) -> tuple[float, float, float]:
    """How often all the intervals for p are right. The classifier is each type's own mean."""
    random, people = np.random.default_rng(0), np.array(sizes)
    truth = [(FAILURE[1] - exact(q)) / (FAILURE[1] - FAILURE[0]) for q in rates]

    def covers(intervals: Any) -> bool:
        ends = (class_interval(interval, FAILURE) for interval in intervals)
        return all(low <= p <= high for p, (_, low, high, _) in zip(truth, ends, strict=True))

    by_exact_method = by_bootstrap = unaided = 0
    for _ in range(RUNS):
        failed = random.binomial(people, rates)
        counts = {str(n): pair for n, pair in enumerate(zip(failed, people, strict=True))}
        by_exact_method += covers(clopper_pearson(counts, LEVEL).failure_rates.values())

        cells = np.concatenate([failed, people - failed])
        drawn = random.multinomial(cells.sum(), cells / cells.sum(), size=RESAMPLES)
        bad, good = np.hsplit(drawn, 2)
        lows, highs = rank_limits(bad / np.maximum(bad + good, 1), LEVEL, random)
        limits = zip(map(exact, lows), map(exact, highs), strict=True)
        by_bootstrap += covers(FailureRate(low, low, high) for low, high in limits)
        unaided += bool(((lows <= rates) & (rates <= highs)).all())
    return by_exact_method / RUNS, by_bootstrap / RUNS, unaided / RUNS
