"""The rule within a gap against an LP solver, and how it grows with the number of buckets."""

import math
import time
from collections.abc import Iterator
from random import Random

from allocators import Instance, Q, eo_within
from benchmarks.harness import Row, best_time, fico_folder, run_python
from benchmarks.peers import gap_lp
from fairaxioms.fico import load_fico

GAPS = (Q(1, 100), Q(1, 20), Q(1, 10))
BUDGETS = (1_000, 20_000, 50_000, 87_000, 130_000, 170_000)


def measure() -> Iterator[Row]:
    yield _against_lp()
    for buckets in (1_000, 10_000, 100_000):
        small, large = (_in_a_new_process(count) for count in (buckets, 10 * buckets))
        ratio, gigabytes = large[0] / small[0], large[1]
        yield Row(
            f"`eo_within(0.02)`, {10 * buckets:,} buckets against {buckets:,}",
            f"{large[0]:.2f} CPU s: {ratio:.1f} times as long; {gigabytes:.2f} GB",
            "20 times; 1 GB",
            ratio <= 20 and gigabytes <= 1,
        )


def _against_lp() -> Row:
    work = "FICO, `eo_within` from scratch, against HiGHS"
    if (folder := fico_folder()) is None:
        return Row(work, "skipped: FAIRAXIOMS_DATA is not set")
    fico = load_fico(folder)
    ratios = [_ratio(fico, gap, k) for gap in GAPS for k in BUDGETS]
    figures = f"{min(ratios):.1f} to {max(ratios):.1f} times as long, over {len(ratios)} programs"
    return Row(work, figures, "10 times", max(ratios) <= 10)


def _ratio(fico: Instance, gap: Q, k: int) -> float:
    rule, solve = eo_within(gap), gap_lp(fico, gap, gap)
    if not math.isclose(rule(fico, k).efficiency, solve(k), rel_tol=1e-6):
        raise RuntimeError(f"eo_within({gap}) and the LP disagree at k = {k}.")
    # A new instance each time, so that nothing is cached from the run before.
    ours = best_time(lambda: rule(Instance.from_rows(fico.buckets), k), 5)
    return ours / best_time(lambda: solve(k), 5)


def _in_a_new_process(buckets: int) -> tuple[float, float]:
    code = f"from benchmarks.gaps import cpu_seconds; print(cpu_seconds({buckets}))"
    runs = [run_python(["-c", code]) for _ in range(3)]
    return min((float(run.output), run.gigabytes) for run in runs)


def cpu_seconds(buckets: int) -> float:
    """Four groups of people with nine-digit scores of their own, and places for a third."""
    rng = Random(0)
    instance = Instance.from_rows(
        (group, Q(int(10**9 * rng.betavariate(2 + group, 3)), 10**9), 1)
        for group in range(4)
        for _ in range(buckets // 4)
    )
    start = time.process_time()
    eo_within("0.02")(instance, buckets // 3)
    return time.process_time() - start
