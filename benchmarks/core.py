"""The default rule against an LP solver, and how soon the checker answers."""

import math
from collections.abc import Iterator
from random import Random

from allocators import eo_ranked, greedy
from axioms import check
from benchmarks.harness import Row, best_time, fico_folder, run_command, run_python
from benchmarks.peers import fair_lp
from fairaxioms.fico import load_fico


def measure() -> Iterator[Row]:
    yield from _new_budgets()
    helped, imported = (
        min(run_python(command).seconds for _ in range(7))
        for command in (["-m", "fairaxioms", "--help"], ["-c", "import sympy"])
    )
    times = f"{helped:.2f} s against {imported:.2f} s: {helped / imported:.2f} of the time"
    yield Row("`fairaxioms --help`, against importing SymPy", times, "faster", helped < imported)
    table = run_command("check", repeats=2).seconds
    yield Row("`fairaxioms check`, the whole table", f"{table:.0f} s", "under 60 s", table < 60)
    seconds = best_time(lambda: check(greedy), 2)
    yield Row("`check(greedy)`, five axioms", f"{seconds:.1f} s", "about 10 s", seconds < 12.5)


def _new_budgets() -> Iterator[Row]:
    work = "FICO, `eo_ranked` at a new budget, against HiGHS"
    if (folder := fico_folder()) is None:
        yield Row(work, "skipped: FAIRAXIOMS_DATA is not set")
        return
    fico = load_fico(folder)
    solve, budgets = fair_lp(fico), Random(0).sample(range(1, int(fico.size)), 100)
    eo_ranked(fico, 1000)
    # One pass each, so that no budget has been seen before.
    ours = best_time(lambda: [eo_ranked(fico, k) for k in budgets], 1) / len(budgets)
    theirs = best_time(lambda: [solve(k) for k in budgets], 1) / len(budgets)
    for k in budgets:
        if not math.isclose(eo_ranked(fico, k).efficiency, solve(k), rel_tol=1e-6):
            raise AssertionError(f"eo_ranked and the LP disagree at k = {k}")
    times = f"{ours * 1000:.2f} ms against {theirs * 1000:.1f} ms: {ours / theirs:.3f} of the time"
    yield Row(work, times, "0.25", ours <= theirs / 4)
