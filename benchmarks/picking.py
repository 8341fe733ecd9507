"""Rules that pick people: planted faults beside a plain Hypothesis test, and the cost in calls."""

import time
from collections.abc import Iterator
from contextlib import suppress
from random import Random
from statistics import median
from unittest.mock import patch

import hypothesis
from hypothesis import strategies as st

from allocators import Q
from axioms import check, selects
from axioms.core.runs import Problem
from axioms.kinds import kind_of
from axioms.kinds.people.frames import TableLayout
from axioms.kinds.people.table import People
from axioms.subjects.chance.seeding import seeded
from benchmarks.harness import Row
from benchmarks.mutants.pickers import FRESH, TUNED, Picker
from benchmarks.mutation import PLAIN_EXAMPLES
from examples.gallery.alabama import largest_remainders

_DRAWS, _MARGIN = 200, 0.25  # Five standard errors of a difference, at the most.


def with_check(picker: Picker) -> int | None:
    (result,) = check(picker.rule, axioms=[picker.axiom])
    return int(result.counterexample.people) if result.status == "violated" else None


def with_hypothesis(picker: Picker) -> int | None:
    """The test that a user might write: lists of dicts, one change, and averages for a lottery."""
    rule, axiom = picker
    kind = kind_of(rule)
    columns, margin = rule.columns, _MARGIN * bool(rule.takes)
    cells = {name: _cells(values) for name, values in columns.values.items()}
    if columns.labelled:
        cells[columns.labelled] = st.sampled_from("ABC")

    def chances(rows, k):
        draw = kind.draw(Problem(People.identified(rows, columns), Q(k)))
        picks = [seeded(draw, seed)[0] for seed in range(_DRAWS if rule.takes else 1)]
        feasible = all(len(pick) == len(set(pick)) == k for pick in picks)
        return [sum(i in pick for pick in picks) / len(picks) for i in range(len(rows))], feasible

    def fails(example):
        rows, k, score = example[0], example[1] % (len(example[0]) + 1), example[2]
        old, feasible = chances(rows, k)
        first, pairs = rows[0], list(zip(rows, old, strict=True))

        def falls(changed, new_k, before):
            return any(
                a - b > margin for a, b in zip(before, chances(changed, new_k)[0], strict=False)
            )

        def outranks(a, b):
            others = all(
                a[n] >= b[n] if n in columns.privileges else a[n] == b[n] for n in a if n != "score"
            )
            return others and a["score"] > b["score"]

        if axiom == "feasibility":
            return not feasible
        if axiom in ("score_order", "no_justified_envy"):
            return any(outranks(a, b) and y - x > margin for a, x in pairs for b, y in pairs)
        if axiom == "equal_treatment":
            return any(a == b and y - x > margin for a, x in pairs for b, y in pairs)
        if axiom == "resource_monotonicity":
            return k < len(rows) and falls(rows, k + 1, old)
        if axiom in ("population_monotonicity", "consistency"):
            left = k - round(old[0]) * (axiom == "consistency")
            return 0 <= left < len(rows) and falls(rows[1:], left, old[1:])
        if axiom == "row_order":
            draw = kind.draw(
                Problem(People.of(People.identified(rows, columns).rows[::-1], columns), Q(k))
            )
            return {len(rows) - 1 - i for i in seeded(draw, 0)[0]} != {
                i for i, x in enumerate(old) if x
            }
        better = (
            {"score": max(score, first["score"])}
            if axiom == "score_monotonicity"
            else {columns.privileges[0]: True}
        )
        return falls([first | better, *rows[1:]], k, old[:1])

    tables = st.lists(st.fixed_dictionaries(cells), min_size=2, max_size=20)
    settings = hypothesis.settings(max_examples=PLAIN_EXAMPLES, database=None, deadline=None)
    with suppress(hypothesis.errors.NoSuchExample):
        examples = st.tuples(tables, st.integers(0, 20), cells["score"])
        return len(hypothesis.find(examples, fails, settings=settings, random=Random(0))[0])
    return None


def _cells(values):
    if not values.is_range:
        return st.sampled_from(values.listed)
    return (st.integers if type(values.listed[0]) is int else st.floats)(*values.listed)


def _finds(pickers, hunt) -> tuple[str, bool]:
    start = time.process_time()
    sizes = {picker.rule.__name__: hunt(picker) for picker in pickers}
    found = [size for size in sizes.values() if size]
    missed = ", ".join(name for name, size in sizes.items() if not size)
    text = (
        f"{len(found)} of {len(sizes)}; median {median(found or [0]):g} people; "
        f"{time.process_time() - start:.0f} CPU s in all{f'; missed {missed}' * bool(missed)}"
    )
    return text, not missed and median(found) <= 5


def _metered(function, **options):
    """A check's report, its calls, and its CPU time over that of the rule and its frames."""
    calls, inside = [0], [0.0]

    def timed(work):
        def call(*arguments):
            start = time.thread_time()
            try:
                return work(*arguments)
            finally:
                inside[0] += time.thread_time() - start

        return call

    def counted(people, k):
        calls[0] += 1
        return function(people, k)

    start = time.process_time()
    with patch.object(TableLayout, "build", timed(TableLayout.build)):
        report = check(selects(timed(counted), frame="pandas"), **options)
    return report, calls[0], (time.process_time() - start) / inside[0]


def costs() -> Iterator[Row]:
    report, calls, _ = _metered(largest_remainders, axioms=["resource_monotonicity"])
    size = report.results[0].counterexample.people
    yield Row(
        "the Alabama paradox in pandas, found and shrunk",
        f"{size} people, {calls:,} calls",
        "7 within 3,000",
        size == 7 and calls <= 3_000,
    )
    rules = {
        "best k": lambda people, k: people.sort_values(
            "score", ascending=False, kind="stable"
        ).head(k),
        "largest remainders": largest_remainders,
    }
    for name, rule in rules.items():
        _, calls, ratio = _metered(rule)
        measured = f"{calls:,} calls; {ratio:.2f} times the rule and its frames"
        yield Row(
            f"default check of {name} in pandas",
            measured,
            "20,000; 2 times",
            calls <= 20_000 and ratio <= 2,
        )


def measure() -> Iterator[Row]:
    yield from costs()
    for name, pickers in (("tuned", TUNED), ("fresh", FRESH)):
        text, met = _finds(pickers, with_check)
        yield Row(f"{name} faults found by check", text, "all; median 5", met)
        yield Row(f"{name} faults found by plain Hypothesis", _finds(pickers, with_hypothesis)[0])
