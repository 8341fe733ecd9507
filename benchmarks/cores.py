"""The command line on two cores beside one, in wall time. It needs the machine to itself."""

import os
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Row, run_command

_RULES = Path(__file__).parents[1] / "examples" / "gallery" / "alabama.py"
_CHECKS = {
    "greedy": ("greedy",),
    "greedy, thorough": ("greedy", "--effort", "thorough"),
    "largest remainders in pandas": (f"{_RULES}:largest_remainders",),
}


def measure() -> Iterator[Row]:
    os.environ["LOKY_MAX_CPU_COUNT"] = "2"
    for name, arguments in _CHECKS.items():
        one, two = (
            run_command("check", *arguments, *jobs, repeats=1, statuses=(0, 1))
            for jobs in (("--jobs", 1), ())
        )
        if one.output != two.output:
            raise RuntimeError(f"The report on {name} depends on the number of workers.")
        ratio = two.seconds / one.seconds
        measured = f"{two.seconds:.1f} s against {one.seconds:.1f} s: {ratio:.2f}"
        yield Row(f"`check` of {name}, beside `--jobs 1`", measured, "0.65", ratio <= 0.65)
