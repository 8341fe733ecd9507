"""Everyday rules checked from a sample: planted faults, their mended twins, and the cost."""

import json
import re
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from axioms import check, replay
from benchmarks.harness import Row, run_benchmark
from benchmarks.mutation import RELEASE
from benchmarks.offices.later import LATER
from benchmarks.offices.peer import breaks, with_hypothesis
from benchmarks.offices.planting import Office
from benchmarks.offices.tables import APPLICANTS
from benchmarks.offices.tuned import TUNED


class Find(NamedTuple):
    name: str
    seconds: float
    people: int = 0  # None were found.
    is_sound: bool = False
    among_real_rows: bool = False


def find(office: Office, seed: int = 0) -> Find:
    sample, name = office.sheet.sample(), office.faulty.__name__
    with tempfile.TemporaryDirectory() as scratch:
        saved, start = Path(scratch) / "saved.json", time.process_time()
        rule = office.declared(office.faulty, sample)
        (result,) = check(rule, axioms=[office.axiom], saved=saved, seed=seed)
        seconds, found = time.process_time() - start, result.counterexample
        if result.status != "violated":
            return Find(name, seconds)
        problems = [(one.population.rows, int(one.k)) for one in found.problems]
        is_sound = (
            breaks(office, office.faulty, *problems)
            and _tells_the_twins_apart(office, result.pytest_code, saved)
            and not _holds_real_people(office, f"{result.pytest_code}{saved.read_text()}")
        )
    return Find(name, seconds, int(found.people), is_sound, "as they are" in found.provenance)


def _tells_the_twins_apart(office: Office, code: str | None, saved: Path) -> bool:
    def passes(function: Any) -> bool:
        exec(code, scope := {})
        scope[office.faulty.__name__] = function
        try:
            next(test for name, test in scope.items() if name.startswith("test_"))()
        except AssertionError:
            return False
        return True

    twins = office.faulty, office.mended
    return (
        code is not None
        and list(map(passes, twins)) == [False, True]
        and [replay(saved, one).results[0].status for one in twins] == ["violated", "not_found"]
    )


def _holds_real_people(office: Office, text: str) -> bool:
    words = {*re.findall(r"['\"]([^'\"\n,:]+)['\"]", text), *re.findall(r"[\w-]+", text)}
    personal = (office.sheet.id, "name", "email")
    return any(
        str(row.get(name)) in words
        for row in office.sheet.rows()
        for name in personal
        if name in row
    )


def twin_status(office: Office) -> str:
    rule = office.declared(office.mended, office.sheet.sample())
    return check(rule, axioms=[office.axiom], effort="quick").results[0].status


def _faults(label: str, offices: Sequence[Office]) -> Iterator[Row]:
    finds = list(map(find, offices))
    found = [one for one in finds if one.people]
    missed = "".join(f"; missed {one.name}" for one in finds if not one.people)
    sizes = ", ".join(str(one.people) for one in found)
    yield Row(
        f"{label} faults found", f"{len(found)}, with {sizes} people{missed}", "6", not missed
    )
    yield Row("of those, among unchanged rows", str(sum(one.among_real_rows for one in found)))
    sound = sum(one.is_sound for one in found)
    yield Row("with a sound and made-up test and file", str(sound), "all", sound == len(found))
    passed = [twin_status(office) for office in offices].count("not_found")
    yield Row("mended twins that pass", str(passed), "6", passed == len(offices))
    both, theirs = [], 0
    for office, ours in zip(offices, finds, strict=True):
        start = time.process_time()
        if (first := with_hypothesis(office)) is not None:
            theirs += 1
            both += [(ours.seconds, time.process_time() - start, first)] * bool(ours.people)
    yield Row("found by Hypothesis", str(theirs), "fewer", theirs < len(found))
    if both:
        own, peer, first = map(sum, zip(*both, strict=True))
        times = f"{own:.1f} s against {peer:.1f} s, or {first:.1f} s without its shrinking"
        yield Row("CPU time on those that both find", times, "a quarter", own <= peer / 4)


def _default_check(release: str | None = None, **options: str) -> tuple[float, float]:
    """The CPU seconds and the gigabytes, in a new process."""
    usage = run_benchmark("benchmarks.offices.timing", json.dumps(options), release=release)
    return float(usage.output), usage.gigabytes


def costs() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        sample, usages = Path(scratch) / "sample.csv", []
        for rows in (1_000, 100_000):
            table = APPLICANTS.sample(rows).rename(columns={"area": "group", "gpa": "score"})
            table.to_csv(sample, index=False)
            usages.append(_default_check(like=str(sample)))
    (small, _), (large, gigabytes) = usages
    yield Row(
        "the README's rule with a sample of 100,000 rows, against 1,000",
        f"{large:.1f} s against {small:.1f} s; {gigabytes:.2f} GB",
        "2 times; 1 GB",
        large <= 2 * small and gigabytes < 1,
    )
    (old, _), (new, _) = (_default_check(one, frame="pandas") for one in (RELEASE, None))
    for how, seconds in (("with 1,000 rows", small), ("without a sample", new)):
        times = f"{seconds:.1f} s against {old:.1f} s"
        yield Row(f"the same {how}, against release 0.2", times, "no longer", seconds <= old)


def measure() -> Iterator[Row]:
    yield from _faults("tuned", TUNED)
    yield from _faults("later", LATER)
    yield from costs()
