"""`fairaxioms check --data` with a pandas rule on a long table."""

import json
import resource
import tempfile
from collections.abc import Iterator
from pathlib import Path
from random import Random

import pandas as pd

from benchmarks.harness import Row, best_time, run_command
from examples.gallery import alabama

ROWS = 10_000


def _write_table(file: Path) -> None:
    rng = Random(1)
    groups = rng.choices("NSEWC", (40, 25, 20, 12, 3), k=ROWS)
    rows = (f"a{i},{group},{rng.random():.4f},{rng.randrange(5)}" for i, group in enumerate(groups))
    file.write_text("\n".join(["id,group,score,band", *rows]))


def _processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        _write_table(file := Path(folder) / "people.csv")
        one_call = best_time(lambda: alabama.largest_remainders(pd.read_csv(file), 1_000), 20)
        rule = f"{alabama.__file__}:largest_remainders"
        for budget, words in ((("-k", 1_000), "k = 1,000"), ((), "any k")):
            start = _processor_seconds()
            arguments = ("check", rule, "--data", file, *budget, "--format", "json")
            usage = run_command(*arguments, repeats=1, statuses=(1,))
            working = _processor_seconds() - start
            results = json.loads(usage.output)["results"]
            found = sum(result["status"] == "violated" for result in results)
            yield Row(
                f"audit of largest remainders in pandas, {ROWS:,} rows, {words}",
                f"{usage.seconds:.0f} s ({working:.0f} s of processor time, or "
                f"{working / one_call:,.0f} times reading the file and calling the rule), "
                f"{usage.gigabytes:.2f} GB; {found} paradoxes",
                "60 s, 1 GB",
                usage.seconds <= 60 and usage.gigabytes <= 1,
            )
