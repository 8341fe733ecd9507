"""What the benchmarks share: a result row, and clocks for calls and for commands."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple


class Row(NamedTuple):
    work: str
    measured: str
    target: str = ""
    met: bool | None = None  # None where there is no target


class Usage(NamedTuple):
    seconds: float
    gigabytes: float
    output: str


def fico_folder() -> Path | None:
    data = os.environ.get("FAIRAXIOMS_DATA")
    return Path(data) / "fico" if data else None


def best_time(call: Callable[[], object], repeats: int = 3) -> float:
    """The shortest wall time of several calls, in seconds."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


def reference_loop() -> Row:
    """The machine's speed at this moment, by which to read a target that is given in seconds."""
    seconds = best_time(lambda: sum(i * i for i in range(10**6)), 10)
    return Row("for scale, `sum(i * i for i in range(10**6))`", f"{seconds * 1000:.0f} ms")


# A child's peak memory starts at its parent's, so a small go-between starts the command.
_GO_BETWEEN = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.run(sys.argv[1:]).returncode
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(f"\\n{time.perf_counter() - start} {peak * (1 if sys.platform == 'darwin' else 1024)}")
sys.exit(status)
"""


def run_python(arguments: Sequence[object], statuses: Sequence[int] = (0,)) -> Usage:
    """Run `python *arguments` in a new process, for its wall time, peak memory and output."""
    command = [sys.executable, "-c", _GO_BETWEEN, sys.executable, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode not in statuses:
        raise RuntimeError(f"{arguments} failed:\n{done.stderr}")
    output, _, figures = done.stdout.rstrip("\n").rpartition("\n")
    seconds, peak = map(float, figures.split())
    return Usage(seconds, peak / 1e9, output)


def run_command(*arguments: object, repeats: int = 3, statuses: Sequence[int] = (0,)) -> Usage:
    """The fastest of several runs of `fairaxioms *arguments`."""
    return min(run_python(["-m", "fairaxioms", *arguments], statuses) for _ in range(repeats))


# The first folder comes before this checkout, so its packages are the ones imported.
_START = (
    "import runpy, sys; sys.path[:0] = sys.argv.pop(1), sys.argv.pop(1); "
    "runpy.run_module(sys.argv.pop(1), run_name='__main__')"
)


def run_benchmark(module: str, *arguments: object, release: str | None = None) -> Usage:
    """Run a module of this checkout in a new process, on the checker of a `release` if given."""
    root = Path(__file__).parents[1]
    with TemporaryDirectory() as folder:
        if release is not None:
            archive = Path(folder) / "release.zip"
            command = ["git", "archive", "-o", str(archive), release, "allocators", "axioms"]
            subprocess.run(command, cwd=root, check=True)
            shutil.unpack_archive(archive, folder)
        return run_python(["-c", _START, folder, root, module, *arguments])
