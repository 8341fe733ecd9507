"""Planted faults and correct rules: under `check`, release 0.2 and a plain Hypothesis test.

`python -m benchmarks.mutation` is the quick form: every fifth fault, under `check` alone.
"""

import argparse
import json
import time
from collections.abc import Iterator, Sequence
from statistics import median

from benchmarks.harness import Row, run_benchmark
from benchmarks.hunting import FAULTS, HELD_OUT, ITEMS, SUBJECTS, WHOLE, Hunt
from benchmarks.mutants.correct import CORRECT
from benchmarks.peers import plain_hypothesis

PLAIN_EXAMPLES = 500
RELEASE = "c847082"
SEEDS = 5
TIMED = ("uniform_in_one_line", "greedy", "greedy_in_numpy")


def _hunt(
    names: Sequence[str], seed: int = 0, release: str | None = None
) -> tuple[list[Hunt], float]:
    """The hunts, in a process of their own, and its peak memory."""
    usage = run_benchmark("benchmarks.hunting", seed, *names, release=release)
    return [Hunt(*json.loads(line)) for line in usage.output.splitlines()], usage.gigabytes


def _with_hypothesis(name: str) -> Hunt:
    start = time.process_time()
    cases, people = plain_hypothesis(SUBJECTS[name].rule, SUBJECTS[name].axioms, PLAIN_EXAMPLES)
    return Hunt(name, time.process_time() - start, cases, people)


def _finds(hunts: list[Hunt]) -> str:
    found = [hunt for hunt in hunts if hunt.people is not None]
    if not found:
        return f"0 of {len(hunts)}"
    times, sizes = [hunt.seconds for hunt in found], [hunt.people for hunt in found]
    return (
        f"{len(found)} of {len(hunts)}; median {median(times):.1f} s, longest {max(times):.1f} s; "
        f"median witness {median(sizes):g} people"
    )


def _all_found(work: str, hunts: list[Hunt]) -> Row:
    missed = [hunt.name for hunt in hunts if hunt.people is None]
    return Row(
        work, _finds(hunts) + f"; missed {', '.join(missed)}" * bool(missed), "all", not missed
    )


def _faults(every: int) -> list[str]:
    return [subject.name for kind in FAULTS.values() for subject in kind][::every]


def _beside_the_release(ours: list[Hunt]) -> Iterator[Row]:
    theirs = _hunt([hunt.name for hunt in ours], release=RELEASE)[0]
    yield Row("faults found by the release", _finds(theirs))
    lost = [a.name for a, b in zip(ours, theirs, strict=True) if b.people and not a.people]
    yield Row("of those, lost", ", ".join(lost) or "none", "none", not lost)
    both = [pair for pair in zip(ours, theirs, strict=True) if all(hunt.people for hunt in pair)]
    now, then = (median(hunt.seconds for hunt in side) for side in zip(*both, strict=True))
    work = f"median time to a shrunk counterexample, over the {len(both)} that both find"
    yield _ratio(work, now, then, 1)
    now, then = (median(hunt.people for hunt in side) for side in zip(*both, strict=True))
    yield Row("median people in those", f"{now:g} against {then:g}")


def _ratio(work: str, ours: float, theirs: float, most: float) -> Row:
    measured = f"{ours:.1f} s against {theirs:.1f} s: {ours / theirs:.2f}"
    return Row(work, measured, f"{most:g}", ours <= most * theirs)


def whole_checks(names: Sequence[str] = TIMED) -> Iterator[Row]:
    """The best of three turns, each in a new process so that it finds no cache filled."""
    for name in names:
        turns = [_timed_in_each_way(name) for _ in range(3)]
        new, items, old = map(min, zip(*turns, strict=True))
        yield _ratio(f"a default check of {name}, to the release's", new, old, 0.4)
        yield _ratio("its pytest items, to that check", items, new, 1.5)


def _timed_in_each_way(name: str) -> list[float]:
    ours = [_hunt([way + name])[0] for way in (WHOLE, ITEMS)]
    return [hunt.seconds for (hunt,) in (*ours, _hunt([WHOLE + name], release=RELEASE)[0])]


def held_out() -> Iterator[Row]:
    names = [subject.name for subject in HELD_OUT]
    yield _all_found("held-out faults found by check", _hunt(names)[0])
    yield Row(
        "held-out faults found by the release", _all_found("", _hunt(names, release=RELEASE)[0])[1]
    )


def _on_correct_rules() -> Iterator[Row]:
    names = [subject.name for subject in CORRECT]
    (ours, memory), plain = _hunt(names), list(map(_with_hypothesis, names))
    alarms, plain_alarms = (
        sum(hunt.people is not None or hunt.errors > 0 for hunt in side) for side in (ours, plain)
    )
    yield Row("false alarms by check", f"{alarms} of {len(names)}", "none", not alarms)
    yield Row("false alarms by plain Hypothesis", f"{plain_alarms} of {len(names)}")
    rate, plain_rate = (
        sum(hunt.cases for hunt in side) / sum(hunt.seconds for hunt in side)
        for side in (ours, plain)
    )
    speeds = f"{rate:,.0f} against {plain_rate:,.0f}: {rate / plain_rate:.0f} times"
    yield Row("cases a second on the correct rules", speeds, "10 times", rate >= 10 * plain_rate)
    yield Row("peak memory of those checks", f"{memory:.2f} GB", "under 1 GB", memory < 1)


def measure() -> Iterator[Row]:
    ours, memory = _hunt(_faults(1))
    for kind, subjects in FAULTS.items():
        names = [subject.name for subject in subjects]
        yield _all_found(f"{kind} faults found by check", [h for h in ours if h.name in names])
        plain = list(map(_with_hypothesis, names))
        yield Row(f"{kind} faults found by plain Hypothesis", _finds(plain))
    yield Row("peak memory of those hunts", f"{memory:.2f} GB", "under 1 GB", memory < 1)
    yield from _beside_the_release(ours)
    yield from whole_checks()
    yield from held_out()
    for seed in range(1, SEEDS):
        yield _all_found(f"faults found with seed {seed}", _hunt(_faults(1), seed)[0])
    yield from _on_correct_rules()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.mutation", description=__doc__)
    parser.add_argument("--every", type=int, default=5, metavar="N", help="take every Nth fault")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--release", action="store_true", help="compare with release 0.2")
    parser.add_argument("--speed", action="store_true", help="only time checks of correct rules")
    parser.add_argument("--held-out", action="store_true", help="only run the held-out faults")
    given = parser.parse_args()
    if given.speed or given.held_out:
        rows = whole_checks() if given.speed else held_out()
    else:
        hunts, peak = _hunt(_faults(given.every), given.seed)
        print(f"{_all_found('', hunts).measured}; {peak:.2f} GB", flush=True)
        rows = _beside_the_release(hunts) if given.release else ()
    for row in rows:
        print(f"{row.work}: {row.measured}", flush=True)
