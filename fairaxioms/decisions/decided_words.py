"""Decisions already made, as the cells and sentences that the terminal and the page both show."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from allocators import Q
from allocators.labels import group_name
from axioms.core.wording import count, people
from axioms.measuring.words import decimal
from fairaxioms.decisions.comparison_words import percent, points

if TYPE_CHECKING:
    from fairaxioms.decisions.decided import Decided
    from fairaxioms.decisions.inversions import Contender

_RARE = Q(1, 20)


def headline(decided: "Decided") -> str:
    basis = (
        "The rates are from the real outcomes."
        if decided.from_outcomes
        else "The rates take the scores as probabilities, after any calibration, and are right if "
        "those are."
    )
    return (
        f"The column {decided.column!r} gives {count(decided.k, 'place')} among "
        f"{people(decided.people)}. {basis}"
    )


def rates_table(decided: "Decided") -> list[list[str]]:
    rows = [["group", "people", "places", "chosen", "true-positive rate", "false-positive rate"]]
    for row in decided.groups:
        rates = map(percent, (row.mean_share, row.true_positive_rate, row.false_positive_rate))
        rows.append([group_name(row.group), f"{int(row.people):,}", f"{int(row.places):,}", *rates])
    return rows


def gaps(decided: "Decided") -> Iterator[str]:
    luck = decided.lottery
    for name, gap, part in (
        ("true-positive", decided.true_positive_gap, luck.true_positive_gap),
        ("false-positive", decided.false_positive_gap, luck.false_positive_gap),
    ):
        if gap is None or part is None:
            yield f"Fewer than two groups have a {name} rate, so there is no gap."
        elif not gap:
            yield f"All groups have the same {name} rate."
        else:
            often = percent(part) if part else "none"
            verdict = "seldom does that" if part < _RARE else "could explain it"
            yield (
                f"The gap in {name} rates is {points(gap)}. A fair lottery showed one as large "
                f"in {often} of {luck.draws:,} draws, so chance alone {verdict}."
            )


def lottery(decided: "Decided") -> str:
    pool = "positives and as many negatives" if decided.from_outcomes else "people"
    return (
        f"The lottery picks as many {pool} as were chosen, blind to their groups. Its figures are "
        f"sampled: each is within {100 * decided.lottery.margin:.1f} points, 19 times in 20."
    )


def efficiency(decided: "Decided") -> str:
    went = "went to" if decided.from_outcomes else "are expected to reach"
    fitted = ", on scores calibrated to the outcomes" * decided.from_outcomes
    return (
        f"Of the places, {decimal(decided.efficiency)} {went} positives. The best allocation of as "
        f"many with equalized odds would expect {decimal(decided.fair_efficiency)}{fitted}, and a "
        f"plain lottery {decimal(decided.uniform_efficiency)}."
    )


def inversions(decided: "Decided") -> str:
    found = decided.inversions
    if not found.pairs:
        return "Nobody won while someone with a better score lost."
    return (
        f"In {found.pairs:,} of the {count(found.possible_pairs, 'pair')} of a winner and a loser "
        f"({percent(Q(found.pairs, found.possible_pairs))}), the winner had the worse score; "
        f"{found.within_groups:,} of those {'is' if found.within_groups == 1 else 'are'} inside "
        "one group. The widest:"
    )


def inverted_pairs(decided: "Decided") -> list[str]:
    def who(one: "Contender") -> str:
        return f"row {one.row} ({group_name(one.group)}, score {one.score})"

    return [f"{who(one.won)} won, and {who(one.lost)} lost" for one in decided.inversions.examples]
