"""Correct lotteries, checked under many seeds: no report may accuse one."""

import random
import secrets
import time
from collections.abc import Iterator

from axioms import check, selects
from benchmarks.harness import Row

SEEDS = 100


@selects
def uniform_by_rng(people, k, rng):
    return rng.sample(people, k)


@selects(group=None, scores=(1, 10))
def weighted_by_keys(people, k, rng):
    """Efraimidis and Spirakis: the same as drawing one at a time by weight."""
    return sorted(people, key=lambda person: -(rng.random() ** (1 / person["score"])))[:k]


@selects
def noisy_scores(people, k, seed):
    noise = random.Random(seed)
    return sorted(people, key=lambda person: noise.gauss(-person["score"], 0.2))[:k]


@selects
def ties_by_the_system(people, k):
    return sorted(people, key=lambda person: (-person["score"], secrets.randbits(64)))[:k]


@selects(frame="pandas", rng="numpy")
def ties_in_pandas(people, k, rng):
    shuffled = people.sample(frac=1, random_state=rng)
    return shuffled.sort_values("score", ascending=False, kind="stable").head(k)


CORRECT = (uniform_by_rng, weighted_by_keys, noisy_scores, ties_by_the_system, ties_in_pandas)


def measure() -> Iterator[Row]:
    for rule in CORRECT:
        start = time.process_time()
        reports = [check(rule, seed=seed, effort="quick") for seed in range(SEEDS)]
        each, failed = (time.process_time() - start) / SEEDS, sum(not one.ok for one in reports)
        cases = sum(result.cases for report in reports for result in report)
        yield Row(
            f"reports that accuse `{rule.__name__}`, at quick effort",
            f"{failed} of {SEEDS}; {cases:,} cases, {each:.1f} CPU s a report",
            "none",
            not failed,
        )
