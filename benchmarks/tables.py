"""Large tables: from file to file, against fairlearn, and as the number of scores grows."""

import tempfile
import time
import warnings
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
from fairlearn.postprocessing import ThresholdOptimizer
from sklearn.base import BaseEstimator

import fairaxioms
from allocators import eo_ranked
from allocators.lotteries import Randomness, waiting_list
from allocators.lotteries.waiting import estimate_seconds
from benchmarks.harness import Row, best_time, fico_folder, run_command, run_python
from fairaxioms.fico import load_fico
from fairaxioms.population.loading import load_population

ROWS = 1_000_000
GROUPS = np.array(["north", "south", "east", "west"])
GRID = 1000  # fairlearn's default: it tries this many false-positive rates


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        yield _file_to_file(Path(scratch))
        yield _fico_waiting_list(Path(scratch))
        yield from _announced_waits()
        yield _against_fairlearn("200 scores", people(ROWS, 200), 1)
        yield _against_fairlearn("all scores distinct", people(ROWS), 5)
        yield _scaling(Path(scratch))


def people(rows: int, scores: int | None = None) -> dict[str, Any]:
    """Four groups whose scores are calibrated and spread differently."""
    random = np.random.default_rng(0)
    group = random.integers(len(GROUPS), size=rows)
    score = random.beta(1 + group / 2, 2 - group / 4)
    if scores:
        score = np.floor(score * scores) / scores
    outcome = (random.random(rows) < score).astype(int)
    return {"id": np.arange(rows), "group": GROUPS[group], "score": score, "outcome": outcome}


def _file_to_file(scratch: Path) -> Row:
    pl.DataFrame(people(ROWS, 200)).write_csv(scratch / "in.csv")
    arguments = ("allocate", scratch / "in.csv", "-k", ROWS // 4, "-o", scratch / "out.csv")
    seconds, gigabytes, _ = run_command(*arguments)
    total = pl.read_csv(scratch / "out.csv", columns=["share"])["share"].sum()
    assert abs(float(total) - ROWS // 4) < 1e-3
    return Row(
        "`allocate`, a million rows with 200 scores, CSV to CSV",
        f"{seconds:.2f} s, {gigabytes:.2f} GB",
        "under 3 s and 1 GB",
        seconds < 3 and gigabytes < 1,
    )


def _fico_waiting_list(scratch: Path) -> Row:
    work, target = "`waitlist`, FICO's 174,047 people, CSV to CSV", "under 10 s"
    if (folder := fico_folder()) is None:
        return Row(work, "skipped: FAIRAXIOMS_DATA is not set", target)
    fico = load_fico(folder)
    rows = [[str(value) for value in bucket] for bucket in fico.buckets]
    pl.DataFrame(rows, ["group", "score", "count"], orient="row").write_csv(scratch / "in.csv")
    seconds = run_command("waitlist", scratch / "in.csv", "--seed", 0, "-o", scratch / "out.csv")[0]
    ranks = pl.read_csv(scratch / "out.csv", columns=["rank"])["rank"]
    assert ranks.sort().to_list() == list(range(1, int(fico.size) + 1))
    return Row(work, f"{seconds:.1f} s", target, seconds < 10)


def _announced_waits() -> Iterator[Row]:
    """The wait that `waitlist` announces, against the CPU time that the ranking then takes."""
    source = Random(0)
    decimals = [f"{source.random():.6f}" for _ in range(20_000)]
    ratios = [f"{source.randint(1, d)}/{d}" for d in source.sample(range(1000, 10_000), 300)]
    for what, groups, scores, bands in (
        ("40 groups in 10 bands", 40, decimals, 10),
        ("400 groups in 10 bands", 400, decimals, 10),
        ("300 scores such as 1234/4567", 2, ratios, None),
    ):
        table = {"group": [i % groups for i in range(len(scores))], "score": scores}
        instance = load_population(table, bands=bands).instance
        start = time.process_time()
        announced = estimate_seconds(eo_ranked, instance)
        notice = time.process_time() - start
        waiting_list(eo_ranked, instance, Randomness(0))
        taken = time.process_time() - start - notice
        yield Row(
            f"`waitlist`, {what}: the wait announced",
            f"{announced:.1f} s, said after {notice:.2f} s; it took {taken:.1f} s",
            "within a factor of 3",
            1 / 3 <= announced / taken <= 3,
        )


class _Scores(BaseEstimator):
    """An estimator that is already fitted, and predicts its one feature."""

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def fit(self, features: Any, outcomes: Any) -> "_Scores":
        return self

    def predict(self, features: Any) -> Any:
        return np.asarray(features)[:, 0]


def _against_fairlearn(what: str, columns: dict[str, Any], times: int) -> Row:
    frame = pd.DataFrame(columns)
    features, groups = frame[["score"]], frame["group"]
    peer = ThresholdOptimizer(
        estimator=_Scores(),
        constraints="equalized_odds",
        prefit=True,
        predict_method="predict",
        grid_size=GRID,
    )

    def fit_and_predict() -> None:
        peer.fit(features, frame["outcome"], sensitive_features=groups)
        peer.predict(features, sensitive_features=groups, random_state=0)

    theirs = best_time(fit_and_predict, 2)

    # fairlearn has no budget. At the one that it happens to spend, both solve the same problem.
    chances = peer._pmf_predict(features, sensitive_features=groups)[:, 1]
    k = float(chances.sum())
    with warnings.catch_warnings(action="error", category=fairaxioms.TableWarning):
        shares = fairaxioms.allocate(frame, k, outcome="outcome")["share"].to_numpy()
        ours = best_time(lambda: fairaxioms.allocate(frame, k, outcome="outcome"))
    difference = np.abs(_rates(frame, shares) - _rates(frame, chances)).max()
    assert difference < 1e-6, f"the groups' rates differ from fairlearn's by {difference}"
    return Row(
        f"a frame of a million rows with outcomes, {what}, to shares",
        f"{ours:.2f} s, {theirs / ours:.1f} times as fast as fairlearn's {theirs:.2f} s",
        "faster" if times == 1 else f"{times} times as fast",
        theirs / ours > times,
    )


def _rates(frame: pd.DataFrame, chances: Any) -> Any:
    """Each group's false-positive and true-positive rate."""
    return frame.assign(chance=chances).groupby(["group", "outcome"])["chance"].mean().to_numpy()


_TIMED = """
import sys, time, polars
from fairaxioms import allocate
frame = polars.read_parquet(sys.argv[1])
start = time.perf_counter()
allocate(frame, len(frame) // 4)
print(time.perf_counter() - start)
"""


def _scaling(scratch: Path) -> Row:
    """Each size runs in a process of its own, and the clock starts after the imports."""

    def run(rows: int, repeats: int) -> tuple[float, float]:
        pl.DataFrame(people(rows)).write_parquet(scratch / "in.parquet")
        runs = [run_python(["-c", _TIMED, scratch / "in.parquet"]) for _ in range(repeats)]
        return min((float(usage.output), usage.gigabytes) for usage in runs)

    (small, _), (large, gigabytes) = run(ROWS // 10, 2), run(ROWS, 2)
    return Row(
        "a frame of a million distinct probabilities, to shares",
        f"{large:.1f} s, {large / small:.1f} times that of 100,000; {gigabytes:.2f} GB",
        "at most 13 times; under 2 GB",
        large <= 13 * small and gigabytes < 2,
    )
