"""Decisions that were already made: who was chosen, which groups differ, and what it cost."""

from collections.abc import Iterator, Mapping
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from allocators import InputError, Q, best_signature
from allocators.labels import Group
from allocators.numbers import ONE, ZERO
from axioms.reporting import Displayed, Document
from fairaxioms.decisions import decided_words
from fairaxioms.decisions.decided_figures import AuditedGroup, DecidedFigures
from fairaxioms.decisions.decided_table import DecisionTable, read_decision_table
from fairaxioms.decisions.disparities import Counts, compare_rates
from fairaxioms.decisions.inversions import Inversions, find_inversions
from fairaxioms.decisions.rates import GroupRates
from fairaxioms.decisions.reference import find_reference, ratio_to
from fairaxioms.population.loading import TablePopulation
from fairaxioms.tables.arrays import Integers, add_up


class Decided(DecidedFigures, Displayed):
    """What a column of decisions amounts to. Print it to read it."""

    def document(self) -> Document:
        return decided_words.document(self)


def measure_decisions(
    data: Any, column: str, options: Mapping[str, Any], reference: object = None, seed: int = 0
) -> Decided:
    """`options` say what the other columns mean, as for `load_population`."""
    if not isinstance(column, str) or not isinstance(seed, Integral):
        raise InputError("decided is the name of a column, and seed is a whole number.")
    read = read_decision_table(data, column, options)
    groups, counts = _count(read)
    everyone, positives, negatives = counts
    plain = [
        GroupRates(
            group, everyone.people[i], everyone.chosen[i], positives.rate(i), negatives.rate(i)
        )
        for i, group in enumerate(groups)
    ]
    base = find_reference(plain, reference)
    rates, lottery = compare_rates(counts, int(seed))
    audited = []
    for row, selection, true_positive, false_positive in zip(plain, *rates, strict=True):
        assert selection is not None, "Every group has people."
        audited.append(
            AuditedGroup(
                **vars(row),
                selection=selection,
                true_positive=true_positive,
                false_positive=false_positive,
                ratio=ratio_to(base, row, len(plain)),
            )
        )

    k, people = sum(everyone.chosen, ZERO), sum(everyone.people, ZERO)
    rates_from = "outcomes" if read.outcome else "scores" if read.scored else None
    scored = read.scored.instance if read.scored else None
    inversions = None
    if read.score:
        lower_is_better = bool(options.get("lower_is_better"))
        inversions = find_inversions(read.rows, read.score, lower_is_better, read.won)
    return Decided(
        Path(read.rows.table.source).name,
        column,
        rates_from,
        _positive_outcome(read),
        k,
        people,
        tuple(audited),
        base.group,
        reference is not None,
        sum(positives.chosen, ZERO) if rates_from else None,
        None if scored is None else scored.positives * best_signature(scored, k)[0],
        k * sum(positives.people, ZERO) / people if rates_from else None,
        inversions,
        lottery,
        (*read.warnings, *_direction_warnings(inversions)),
    )


def _count(read: DecisionTable) -> tuple[list[Group], list[Counts]]:
    """The groups that have people, and the counts of everyone, the positives and the negatives."""
    rows = read.rows
    present = np.flatnonzero(add_up(rows.counts, rows.group_of))

    def counted(people: Integers) -> Counts:
        chosen, total = (
            add_up(part, rows.group_of)[present] for part in (people * read.won, people)
        )
        return Counts([*map(Q, chosen.tolist())], [*map(Q, total.tolist())], [ONE] * len(present))

    groups, everyone = [rows.groups[i] for i in present], counted(rows.counts)
    if read.positive is not None:
        parts = [counted(rows.counts * read.positive), counted(rows.counts * ~read.positive)]
    elif read.scored is not None:
        parts = _expected(read.scored, groups, read.won)
    else:
        parts = [counted(rows.counts * 0)] * 2
    return groups, [everyone, *parts]


def _expected(scored: TablePopulation, groups: list[Group], won: NDArray[np.bool_]) -> list[Counts]:
    """The counts of positives and of negatives, with each score taken as a probability."""
    instance = scored.instance
    # A row with nobody in it has the bucket -1. Any bucket will do for it.
    winners = add_up(scored.counts * won, np.maximum(scored.bucket_of, 0)).tolist()
    positives = [bucket.probability for bucket in instance.buckets]
    sizes = [bucket.size for bucket in instance.buckets]
    spans = list(map(instance.span, groups))

    def counted(weights: list[Q]) -> Counts:
        chosen, people = (
            [sum(map(Q.__mul__, weights[span], numbers[span]), ZERO) for span in spans]
            for numbers in (winners, sizes)
        )
        return Counts(chosen, people, [max(weights[span]) or ONE for span in spans])

    return [counted(positives), counted([1 - probability for probability in positives])]


def _positive_outcome(read: DecisionTable) -> tuple[str, str] | None:
    if read.outcome is None or read.positive is None or not read.positive.any():
        return None
    return read.outcome, read.rows.table.column(read.outcome)[int(read.positive.argmax())]


def _direction_warnings(inversions: Inversions | None) -> Iterator[str]:
    if inversions and 3 * inversions.pairs > 2 * inversions.possible_pairs:
        yield "The winners mostly have worse scores than the losers. Check --lower-is-better."
