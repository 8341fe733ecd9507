"""The Hypothesis test that a rule's author might write, and the same property by plain calls."""

import time
from collections.abc import Callable
from contextlib import suppress
from random import Random
from typing import Any

import hypothesis
from hypothesis import strategies as st

from benchmarks.mutation import PLAIN_EXAMPLES
from benchmarks.offices.planting import Office

Rows = list[dict[str, Any]]

MOST_SECONDS = 20
"""Shrinking can take minutes. It is stopped here, which can only flatter the peer."""


def _winners(office: Office, function: Callable[..., Any], rows: Rows, k: int) -> list[Any]:
    answer = function(office.sheet.frame(rows), k)
    return list(answer if isinstance(answer, list) else answer[office.sheet.id])


def breaks(office: Office, function: Callable[..., Any], *problems: tuple[Rows, int]) -> bool:
    """Whether these one or two calls show the fault. It uses nothing of the checker."""
    word, _, rest = office.axiom.partition(":")
    (rows, k), id = problems[0], office.sheet.id
    won = _winners(office, function, rows, k)
    if len(problems) == 1:
        mask = office.eligible(office.sheet.frame(rows))
        able = [row for row, may in zip(rows, mask, strict=True) if may]
        if word == "feasibility":
            everyone = {row[id] for row in able}
            return not len(won) == len(everyone.intersection(won)) == min(k, len(able))
        column, value, percent = rest.replace("=", ":").removesuffix("%").split(":")
        such = [row[id] for row in able if str(row[column]) == value]
        got = len(set(such).intersection(won))
        if word == "floor":
            return got < min(int(percent) * k // 100, len(such))
        return got > max(-(-int(percent) * k // 100), k - len(able) + len(such))
    after = set(_winners(office, function, *problems[1]))
    stayers = {row[id] for row in problems[1][0]}
    lost, gained = stayers.intersection(won) - after, after.difference(won)
    if word == "ignores":
        return bool(lost or gained)
    if not rest:
        return bool(lost)
    (mover,) = (old[id] for old, new in zip(rows, problems[1][0], strict=True) if old != new)
    return mover in (lost if word == "helps" else gained)


class _OutOfTime(BaseException):
    """Hypothesis lets this through."""


def with_hypothesis(office: Office) -> float | None:
    """The CPU seconds until its first failing example, if it finds one. It then shrinks that."""
    sheet, (word, _, rest) = office.sheet, office.axiom.partition(":")
    column, _, value = rest.partition("=")
    ids = [sheet.row(Random(0), number)[sheet.id] for number in range(21)]

    @st.composite
    def cases(draw):
        rows = draw(st.lists(st.fixed_dictionaries(sheet.cells), min_size=2, max_size=20))
        rows = [{sheet.id: id} | row for id, row in zip(ids, rows, strict=False)]
        k = draw(st.integers(1, len(rows)))
        if word in ("feasibility", "floor", "cap"):
            return [(rows, k)]
        if word == "resource_monotonicity":
            return [(rows, k), (rows, k + 1)]
        at = draw(st.integers(0, len(rows) - 1))
        if word == "population_monotonicity":
            return [(rows, k), (rows[:at] + rows[at + 1 :], k)]
        old = rows[at][column]
        new = value or (None if word == "blank_never_helps" else draw(sheet.cells[column]))
        hypothesis.assume(old != new)
        if word in ("helps", "hurts") and not value:
            hypothesis.assume(old is not None and new is not None)
            old, new = sorted((old, new))
        return [([*rows[:at], rows[at] | {column: one}, *rows[at + 1 :]], k) for one in (old, new)]

    start, failures = time.process_time(), []

    def fails(case):
        if failures and time.process_time() - start > MOST_SECONDS:
            raise _OutOfTime
        if broken := breaks(office, office.faulty, *case):
            failures.append(time.process_time() - start)
        return broken

    settings = hypothesis.settings(max_examples=PLAIN_EXAMPLES, database=None, deadline=None)
    with suppress(hypothesis.errors.NoSuchExample, _OutOfTime):
        hypothesis.find(cases(), fails, settings=settings, random=Random(0))
    return min(failures, default=None)
