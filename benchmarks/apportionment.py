"""How the time of the apportionment methods depends on the number of seats."""

from collections.abc import Iterator
from functools import partial
from random import Random

from allocators.apportionment import METHODS, hamilton, quota_method
from allocators.apportionment.quotas import MAX_STEPS
from benchmarks.harness import Row, best_time

PARTIES = 10_000
FEW, MANY = 10**5, 10**9
SMALL_CALLS = 2_000


def measure() -> Iterator[Row]:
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
