"""Signs that a table's labels or scores are not what their owner takes them for."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from allocators import Instance, maximum_curve
from allocators.labels import group_name
from axioms.reporting import listing
from fairaxioms.population.calibration import FEWEST_TRUSTED
from fairaxioms.population.lookalikes import kept_apart, label_key, lookalikes, parts_of
from fairaxioms.population.rows import Respelling, Rows

REMEDIES = (
    "Correct a mistyped label, or merge small groups into larger ones. Or ask less of the "
    "allocation: --min-group N leaves small groups out of the guarantee, --gap G lets the rates "
    "differ (without a waiting list), and --rule equal_opportunity evens out only the "
    "true-positive rates."
)
"""What to do about groups that are too small for equalized odds to be worth its price."""

_AMOUNT = re.compile(r"[$€£+-]?\s?\d[\d.,' ]*\s?[%€]?")
_FRACTIONAL = re.compile(r"[.,]\d*[1-9]")


def respelling_notes(respellings: Sequence[Respelling]) -> Iterator[str]:
    if respellings:
        pairs = [f"{one.typed!r} as {one.label!r}" for one in respellings]
        yield (
            "Labels that differ only in case, letter width or unseen characters were merged, "
            f"reading {listing(pairs, 20)}. --exact-labels keeps them apart."
        )


def split_warnings(instance: Instance) -> Iterator[str]:
    """Groups that may be one, and what it costs if they are."""
    if not (sets := lookalikes(instance.groups)):
        return
    first = {group: same[0] for same in sets for group in same}
    joined = Instance.from_rows((first.get(g, g), p, size) for g, p, size in instance.buckets)
    loss, k = _greatest_loss(instance, joined)
    subject = "The split costs" if len(sets) == 1 else "All such splits together cost"
    cost = f"{subject} next to no efficiency under equalized odds."
    if loss >= 0.0005:
        cost = (
            f"{subject} up to {loss:.1%} of the efficiency under equalized odds, "
            f"the most at about k = {max(1, round(k)):,}."
        )
    for same in sets:
        yield f"{kept_apart(same)} {cost}"


def _greatest_loss(split: Instance, joined: Instance) -> tuple[float, float]:
    """The greatest part of the best fair efficiency that is lost, and the budget where it is."""
    if not (split.positives and split.negatives):
        return 0, 0
    curves = [_best_efficiency(split), _best_efficiency(joined)]
    # Both are linear between corners, so their ratio is least at one of them.
    budgets = np.unique(np.concatenate([corners for corners, _ in curves]))[1:]
    apart, together = (np.interp(budgets, *curve) for curve in curves)
    losses = 1 - apart / np.maximum(together, np.finfo(float).tiny)
    return float(losses.max()), float(budgets[losses.argmax()])


def _best_efficiency(instance: Instance) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    x, y = np.array(maximum_curve(instance), dtype=float).T
    served = float(instance.positives) * x
    return served + float(instance.negatives) * y, served


def numeric_group_warnings(rows: Rows, names: Sequence[str]) -> Iterator[str]:
    """Group columns that hold a measurement. Codes have few values, each with many people."""
    for position, name in enumerate(names):
        people: Counter[str] = Counter()
        for group, size in rows.people().items():
            people[label_key(str(parts_of(group)[position]))] += size
        numbers = list(filter(_AMOUNT.fullmatch, people))
        if len(numbers) < max(5, 0.9 * len(people)):
            continue
        each = people.total() / len(people)
        thinly_spread = len(people) >= 10 and each < min(len(people) / 3, 20)
        if thinly_spread or 2 * len(list(filter(_FRACTIONAL.search, numbers))) > len(numbers):
            yield (
                f"The group column {name!r} looks like a number, not a category: each of its "
                f"{len(people):,} values, such as {numbers[0]}, is a group of its own. Cut it into "
                "a few ranges, or name another column with --group."
            )


def ranked_row_warnings(rows: Rows, count: str | None) -> Iterator[str]:
    """A waiting list repeats a row once per person, so reading it back squares each count."""
    if "rank" not in rows.table.header or not (several := rows.counts > 1).any():
        return
    cells = {"count": rows.counts, "group": rows.group_of, "score": rows.scores.of_row}
    alike = pl.DataFrame(cells).filter(several).group_by(*cells).len()
    if (alike["len"] % alike["count"] == 0).all():
        yield (
            f"{rows.table.source} looks like a waiting list, which has a row for each person, yet "
            f"the column {count!r} makes its {len(rows.table):,} rows {rows.counts.sum():,} "
            "people. If each row is one person, delete that column."
        )


def range_warnings(rows: Rows, past: Rows) -> Iterator[str]:
    """Scores that the history says nothing about, and that so get its highest or lowest rate."""
    ours, theirs = _ranges(rows), _ranges(past)
    known = {group: place for place, group in enumerate(past.groups)}
    own = np.array([known.get(group, 0) for group in rows.groups])
    scores = rows.scores.floats[rows.scores.of_row]

    def outside(low: NDArray[np.float64], high: NDArray[np.float64]) -> NDArray[np.int64]:
        return rows.counts * ((scores < low) | (scores > high))

    def said(who: str, found: NDArray[np.float64], seen: NDArray[np.float64]) -> str:
        return (
            f"Most {who} lie outside the history's range: their scores run from {found.min():g} "
            f"to {found.max():g}, and the history's from {seen.min():g} to {seen.max():g}. They "
            "get its highest or lowest rate. Check that both tables use the same scale."
        )

    all_ours, all_theirs = (ends[ends[:, 0] <= ends[:, 1]] for ends in (ours, theirs))
    if 2 * outside(all_theirs.min(), all_theirs.max()).sum() > rows.counts.sum():
        yield said("applicants", all_ours, all_theirs)
        return
    strays = np.bincount(rows.group_of, outside(*theirs[own[rows.group_of]].T))
    past_people = past.people()
    for place, (group, size) in enumerate(rows.people().items()):
        # A short history has a narrow range by chance, unless the two do not even meet.
        apart = ours[place, 0] > theirs[own[place], 1] or ours[place, 1] < theirs[own[place], 0]
        if 2 * strays[place] > size and (apart or past_people[group] >= FEWEST_TRUSTED):
            yield said(f"applicants in {group_name(group)}", ours[place], theirs[own[place]])


def _ranges(rows: Rows) -> NDArray[np.float64]:
    """Each group's lowest and highest score. They are the wrong way round if it is empty."""
    present = rows.counts > 0
    scores, group_of = rows.scores.floats[rows.scores.of_row][present], rows.group_of[present]
    low, high = np.full(len(rows.groups), np.inf), np.full(len(rows.groups), -np.inf)
    np.minimum.at(low, group_of, scores)
    np.maximum.at(high, group_of, scores)
    return np.column_stack([low, high])
