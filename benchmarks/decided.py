"""How often an audit of past decisions raises a false alarm, and how often it finds a real gap."""

import warnings
from collections.abc import Iterator

import numpy as np
import polars as pl
from scipy.stats import binom

import fairaxioms
from benchmarks.harness import Row

SIZES = np.geomspace(3, 3_000, 15).round().astype(int)
GROUP_OF = np.repeat(np.arange(len(SIZES)), SIZES)
DRAWS = 1_000
# An audit that errs exactly 5% of the time stays within this count 19 times in 20.
MOST_ALARMS = int(binom.ppf(0.95, DRAWS, 0.05))


def measure() -> Iterator[Row]:
    yield _false_alarms("a plain lottery, with outcomes", 0, favour=0, outcome="good")
    yield _false_alarms("a lottery that favours high scores, with outcomes", 1, 2, "good")
    yield _false_alarms("the same, with scores in place of outcomes", 2, favour=2, outcome=None)
    yield _power()


def _audit(rng: np.random.Generator, favour: int, outcome: str | None, handicap: object = 1):
    """New people, whose scores have one distribution in every group, and a draw among them."""
    scores = rng.integers(1, 10, len(GROUP_OF)) / 10
    tickets = scores**favour * handicap
    places = int(rng.uniform(0.05, 0.6) * len(scores))
    won = np.zeros(len(scores), dtype=bool)
    won[rng.choice(len(scores), places, replace=False, p=tickets / tickets.sum())] = True
    good = rng.random(len(scores)) < scores
    table = pl.DataFrame({"group": GROUP_OF, "score": scores, "good": good, "won": won})
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", fairaxioms.TableWarning)
        return fairaxioms.measure(table, decided="won", outcome=outcome)


def _false_alarms(kind: str, seed: int, favour: int, outcome: str | None) -> Row:
    rng = np.random.default_rng(seed)
    audits = [_audit(rng, favour, outcome) for _ in range(DRAWS)]
    alarms = sum(bool(audit.differing) for audit in audits)
    below = sum(any(row.ratio.clearly_below for row in audit.groups) for audit in audits)
    return Row(
        f"{DRAWS:,} fair draws among 15 groups of 3 to 3,000 people: {kind}",
        f"some group differs in {alarms}, and is clearly below four fifths in {below}",
        f"about 5%: at most {MOST_ALARMS} each",
        max(alarms, below) <= MOST_ALARMS,
    )


def _power(draws: int = 200, group: int = 12) -> Row:
    rng, handicap = np.random.default_rng(3), np.where(group == GROUP_OF, 0.7, 1)
    found = sum(str(group) in _audit(rng, 0, "good", handicap).differing for _ in range(draws))
    return Row(
        f"{draws} draws in which the group of {SIZES[group]:,} has 30% fewer tickets each",
        f"that group is named in {found}",
    )
