"""Whether the violations of the built-in rules become families, whose members then fail."""

import statistics
import time
from collections.abc import Iterator
from dataclasses import replace
from random import Random

from allocators import RULES, Instance, Q, Rule
from axioms import Domain, Result, check, generalize
from axioms.families.formulas import value
from axioms.families.generalization import Generalization
from axioms.kinds import CATALOGUE
from axioms.kinds.buckets.kind import Buckets
from axioms.results.storage import case_from
from axioms.subjects.subject import Subject
from benchmarks.harness import Row

SAMPLES = 100
TARGET = f"a family within 60 s, and {SAMPLES} members fail"


def measure() -> Iterator[Row]:
    yield from _rows("the checker's violations on up to four buckets", _shrunk())
    yield from _rows("violations on random instances of four buckets, not shrunk", _audited())


def _shrunk() -> Iterator[tuple[Rule, Result]]:
    for rule in RULES.values():
        for result in check(rule, axioms=list(rule.breaks), effort="quick"):
            if (found := result.counterexample) and len(found.problems[0].instance.buckets) <= 4:
                yield rule, result


def _audited() -> Iterator[tuple[Rule, Result]]:
    """For each axiom that a rule breaks, the first violation on up to three random instances."""
    rng = Random(0)
    for rule in RULES.values():
        for axiom in rule.breaks:
            for _ in range(3):
                groups, ps = rng.choice(["AABB", "AABB", "AAAB", "AABC"]), rng.sample(range(21), 4)
                rows = [(g, Q(p, 20), rng.randint(1, 9)) for g, p in zip(groups, ps, strict=True)]
                options = {"instance": Instance.from_rows(rows), "effort": "quick"}
                if (result := check(rule, axioms=[axiom], **options)[axiom]).status == "violated":
                    yield rule, replace(result, shrunk=None)
                    break


def _rows(work: str, violations: Iterator[tuple[Rule, Result]]) -> Iterator[Row]:
    times, families, missed = [], [], []
    for rule, result in violations:
        start = time.perf_counter()
        families.append(family := generalize(rule, result))
        times.append(time.perf_counter() - start)
        failing = sum(_fails_by_its_gap(rule, family, seed) for seed in range(SAMPLES))
        if times[-1] > 60 or failing < SAMPLES:
            measured = f"{times[-1]:.0f} s; {failing} members fail"
            missed.append(Row(f"`{result.rule}`, {result.axiom}", measured, TARGET, False))

    def noting(words: str) -> int:
        return sum(any(words in note for note in family.notes) for family in families)

    tied = sum(any("free" in n or "stay" in n for n in family.notes) for family in families)
    measured = (
        f"{len(times)} families; median {statistics.median(times):.1f} s, slowest "
        f"{max(times):.0f} s; {len(times) - tied} with every number free; {noting('Time ran')} "
        f"out of time; {noting('outside')} without the example"
    )
    yield Row(work, measured, TARGET, not missed)
    yield from missed


def _fails_by_its_gap(rule: Rule, family: Generalization, seed: int) -> bool:
    axiom, problems = CATALOGUE[family.axiom], family.sample(seed)
    x, y, gap = value((*family.values, family.gap), family.member(seed))
    with Subject(Buckets(rule, Domain())) as subject:
        clashes = subject.examine(axiom, case_from(axiom, problems)).clashes
    return gap == abs(x - y) > 0 and any({x, y} <= set(one.obligation.values) for one in clashes)
