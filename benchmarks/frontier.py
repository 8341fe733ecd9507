"""The exact frontier on FICO against an LP at each budget, and the two commands' run times."""

import math
import tempfile
from collections.abc import Iterator

from allocators import Instance, Q
from allocators.frontier import Frontier
from benchmarks.harness import Row, best_time, fico_folder, run_command
from benchmarks.peers import fair_lp
from fairaxioms.fico import load_fico

STEP = 10
SAMPLE = 40


def measure() -> Iterator[Row]:
    seconds = run_command("theorems", repeats=1).seconds
    yield Row("`fairaxioms theorems`", f"{seconds:.1f} s", "under 60 s", seconds < 60)

    if (folder := fico_folder()) is None:
        yield Row("FICO, the exact frontier", "skipped: FAIRAXIOMS_DATA is not set")
        return
    yield _against_lp(load_fico(folder))
    with tempfile.TemporaryDirectory() as scratch:
        files = ["--csv", f"{scratch}/curves.csv", "--plot", f"{scratch}/curves.png"]
        seconds = run_command("frontier", "--fico", folder, *files).seconds
    work = "`fairaxioms frontier --fico`, with the CSV and the plot"
    yield Row(work, f"{seconds:.1f} s", "under 5 s", seconds < 5)


def _against_lp(fico: Instance) -> Row:
    budgets = [*range(STEP, int(fico.size), STEP), int(fico.size)]
    sample = budgets[:: len(budgets) // SAMPLE]

    def all_curves(at: list[int]) -> dict[str, list[Q]]:
        # A new instance each time, so that nothing is cached from the run before.
        return Frontier(Instance.from_rows(fico.buckets)).efficiencies(at)

    solve = fair_lp(fico)
    for k, ours in zip(sample, all_curves(sample)["equalized_odds"], strict=True):
        if not math.isclose(float(ours), solve(k), rel_tol=1e-6):
            raise RuntimeError(f"The frontier and the LP disagree at k = {k}.")
    exact = best_time(lambda: all_curves(budgets))
    peer = best_time(lambda: [solve(k) for k in sample]) * len(budgets) / len(sample)
    return Row(
        f"FICO, all six exact curves at {len(budgets):,} budgets, against the LP for one of them",
        f"{exact:.2f} s against {peer:.0f} s (from {len(sample)} budgets): 1/{peer / exact:.0f}",
        "1/100",
        100 * exact <= peer,
    )
