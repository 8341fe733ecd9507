"""Decisions that were already made: who was chosen, which groups differ, and what it cost."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from allocators import InputError, Q, best_signature
from allocators.labels import Group
from allocators.numbers import ONE, ZERO
from axioms import __version__
from axioms.core.documents import Displayed, Document
from fairaxioms.decisions import decided_words
from fairaxioms.decisions.comparison import as_text
from fairaxioms.decisions.decided_table import DecisionTable, read_decision_table
from fairaxioms.decisions.disparities import Counts, LotteryGaps, Rate, compare_rates
from fairaxioms.decisions.inversions import Inversions, find_inversions
from fairaxioms.decisions.rates import GroupRates, RateGaps
from fairaxioms.decisions.reference import SelectionRatio, find_reference, ratio_to
from fairaxioms.population.loading import TablePopulation
from fairaxioms.tables.arrays import Integers, add_up

RATES = ("selection", "true_positive", "false_positive")


@dataclass(frozen=True)
class AuditedGroup(GroupRates):
    """A group's rates in detail. One is None if the group has nobody to average over."""

    selection: Rate
    true_positive: Rate | None
    false_positive: Rate | None
    ratio: SelectionRatio | None  # None if nobody in the reference group was chosen.

    @property
    def rates(self) -> dict[str, Rate]:
        return {name: rate for name in RATES if (rate := getattr(self, name))}

    @property
    def differs(self) -> bool:
        """Whether any of its rates differs from everyone else's beyond chance."""
        return any(rate.differs for rate in self.rates.values())

    def to_dict(self) -> dict[str, Any]:
        def plain(part: object, *properties: str) -> dict[str, Any]:
            return as_text(vars(part) | {name: getattr(part, name) for name in properties})

        return plain(self, "mean_share", "differs") | {
            **{name: plain(rate, "differs") for name, rate in self.rates.items()},
            "ratio": self.ratio and plain(self.ratio, "below_four_fifths", "clearly_below"),
        }


@dataclass(frozen=True, repr=False)
class Decided(RateGaps, Displayed):
    """What a column of decisions amounts to. What the table cannot tell is None."""

    source: str
    column: str
    rates_from: str | None  # What tells who is a positive: "outcomes" or "scores".
    positive: tuple[str, str] | None  # The column of outcomes, and its value for a positive.
    k: Q
    people: Q
    groups: tuple[AuditedGroup, ...]
    reference: Group
    reference_named: bool
    efficiency: Q | None  # The places that went, or are expected to have gone, to positives.
    fair_efficiency: Q | None  # The most that equalized odds allows with as many places.
    uniform_efficiency: Q | None
    inversions: Inversions | None
    lottery: LotteryGaps
    warnings: tuple[str, ...]

    @property
    def largest_first(self) -> list[AuditedGroup]:
        return sorted(self.groups, key=lambda row: -row.people)

    @property
    def differing(self) -> list[Group]:
        """The groups that differ from the rest beyond chance, in any rate."""
        return [row.group for row in self.largest_first if row.differs]

    def document(self) -> Document:
        return decided_words.document(self)

    def to_dict(self) -> dict[str, Any]:
        """Plain data for JSON, with exact numbers as strings."""
        names = ["rates_from", "k", "people", "differing", "reference"]
        names += ["true_positive_gap", "false_positive_gap"]
        names += ["efficiency", "fair_efficiency", "uniform_efficiency"]
        return {
            "format": 1,
            "version": __version__,
            "decided": self.column,
            **as_text({name: getattr(self, name) for name in names}),
            "groups": [row.to_dict() for row in self.groups],
            "inversions": self.inversions and asdict(self.inversions),
            "lottery": as_text(asdict(self.lottery)),
            "warnings": list(self.warnings),
        }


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
