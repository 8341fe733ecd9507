"""What an audit of past decisions finds, as data."""

from dataclasses import asdict, dataclass
from typing import Any

from allocators import Q
from allocators.labels import Group
from axioms import __version__
from fairaxioms.decisions.comparison import as_text
from fairaxioms.decisions.disparities import LotteryGaps, Rate
from fairaxioms.decisions.inversions import Inversions
from fairaxioms.decisions.rates import GroupRates, RateGaps
from fairaxioms.decisions.reference import SelectionRatio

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
class DecidedFigures(RateGaps):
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
