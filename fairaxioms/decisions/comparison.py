"""Several rules on one table: what each achieves, and who is better off under which."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from allocators import Allocation, Instance, Q, exact, greedy
from allocators.labels import Group
from allocators.numbers import ZERO, Quantity
from axioms import Measurement, Measurements, Run, equal
from axioms.declarations import ScoreView, TableShares, as_buckets, score_of
from axioms.reporting import bounds, map_blocks, sampling_margin, stated_tolerance
from fairaxioms.decisions.rates import gap
from fairaxioms.population.affected import rows_by_bucket

if TYPE_CHECKING:
    from fairaxioms.population.loading import TablePopulation


class Measured(NamedTuple):
    """One rule's measurements, with the table as that rule saw it, if there was one."""

    measurements: Measurements
    population: "TablePopulation | None"


class Profile(NamedTuple):
    """What one rule achieves with `Comparison.k` places."""

    rule: str
    efficiency: Q | None  # Like the two rates, it needs scores that are probabilities.
    mean_score: Q | None  # Of the winners, where the scores are not.
    true_positive_gap: Q | None
    false_positive_gap: Q | None
    mean_share_gap: Q | None
    draws: int  # How many the figures were sampled from; 0 if they are exact.


class Shift(NamedTuple):
    """People of one group whose share differs between the first rule and another."""

    group: Group
    people: int
    first: Q
    other: Q
    position: int  # Of their bucket, in the population of the `Switch`.


class Side(NamedTuple):
    people: int
    places: Q


class Switch(NamedTuple):
    """Who gains and who loses if `rule` replaces the first rule."""

    rule: str
    population: (
        "TablePopulation"  # Of the two rules' readings of the table, that with more buckets.
    )
    shifts: Sequence[Shift]  # From the largest loss to the largest gain.
    sampled: bool = False  # Then only changes that are clear of the noise are among them.

    def side(self, sign: int) -> Side:
        """Those who gain if `sign` is 1, or lose if it is -1."""
        changes = [(shift.people, sign * (shift.other - shift.first)) for shift in self.shifts]
        moved = [(people, change) for people, change in changes if change > 0]
        return Side(sum(n for n, _ in moved), sum((n * change for n, change in moved), ZERO))

    def by_group(self) -> dict[Group, "Switch"]:
        """The groups in which a share changes, in the table's order."""
        shifts: dict[Group, list[Shift]] = {}
        for shift in sorted(self.shifts, key=lambda shift: shift.position):
            shifts.setdefault(shift.group, []).append(shift)
        return {group: self._replace(shifts=own) for group, own in shifts.items()}

    def sides(self) -> dict[str, Any]:
        return {"gain": as_text(self.side(1)._asdict()), "lose": as_text(self.side(-1)._asdict())}

    def to_dict(self) -> dict[str, Any]:
        groups = [{"group": group, **own.sides()} for group, own in self.by_group().items()]
        rows = rows_by_bucket(self.population)
        people = [
            as_text({"rows": rows[position].tolist(), "share_before": old, "share_after": new})
            for _, _, old, new, position in self.shifts
        ]
        head = {"rule": self.rule, "sampled": self.sampled}
        return head | self.sides() | {"groups": groups, "people": people}


@dataclass(frozen=True)
class Comparison:
    """The measurements of one or more rules, in the order given."""

    measured: Sequence[Measured]
    k: Q | None = None
    """The places at which the rules are compared: those given, or else half of the people."""
    greedy_efficiency: Q | None = None
    profiles: Sequence[Profile] = ()
    switches: Sequence[Switch] = ()

    @property
    def results(self) -> list[Measurement]:
        return [result for measurements, _ in self.measured for result in measurements]

    def __getitem__(self, axiom: str) -> Measurement:
        """The first rule's measurement of this axiom."""
        return self.measured[0].measurements[axiom]

    def to_dict(self) -> dict[str, Any]:
        parts = [measurements.to_dict() for measurements, _ in self.measured]
        document = parts[0] | {
            "format": max(part["format"] for part in parts),
            "interrupted": any(part["interrupted"] for part in parts),
            "results": [result for part in parts for result in part["results"]],
        }
        if self.profiles:
            document["comparison"] = {
                **as_text({"k": self.k, "greedy_efficiency": self.greedy_efficiency}),
                "rules": [as_text(profile._asdict()) for profile in self.profiles],
                "switches": [switch.to_dict() for switch in self.switches],
            }
        return document


class _Answer(NamedTuple):
    rule: str
    run: Run
    population: "TablePopulation"


def compare(measured: Sequence[Measured]) -> Comparison:
    """Profiles and switches need a table, and an answer from every rule at one budget."""
    answers = [_Answer(one.rule, one.run, seen) for one, seen in measured if one.run and seen]
    if len(answers) < len(measured) or len({one.run.k for one in answers}) > 1:
        return Comparison(measured)
    first, *others = answers
    scored = filter(_has_probabilities, (one.population.unpooled for one in answers))
    return Comparison(
        measured,
        first.run.k,
        next((greedy(one, first.run.k).efficiency for one in scored), None),
        list(map(_profile, answers)),
        [_switch(first, other) for other in others],
    )


def as_text(fields: dict[str, Any]) -> dict[str, Any]:
    """Exact numbers as strings, for JSON."""
    return {name: str(value) if type(value) is Q else value for name, value in fields.items()}


def _middle(share: Quantity) -> Q:
    return sum(bounds(share), ZERO) / 2


def _has_probabilities(instance: Instance) -> bool:
    return not isinstance(instance, ScoreView) or instance.table.columns.has_probabilities


def _profile(answer: _Answer) -> Profile:
    instance, middles = as_buckets(answer.run.population), map_blocks(_middle, answer.run.shares)
    shares = (
        TableShares.on(instance.table, middles)
        if isinstance(instance, ScoreView)
        else Allocation._of(instance, middles)
    )
    means, draws = gap(map(shares.mean_share, instance.groups)), answer.run.draws
    if not _has_probabilities(instance):
        total = sum((s * exact(score_of(instance, i)) for i, s in enumerate(shares)), ZERO)
        scored = cast(ScoreView, instance).table.columns.score is not None
        mean = total / shares.spent if scored and shares.spent else None
        return Profile(answer.rule, None, mean, None, None, means, draws)
    xs, ys = zip(*map(shares.signature, instance.groups), strict=True)
    return Profile(answer.rule, shares.efficiency, None, gap(xs), gap(ys), means, draws)


def _switch(first: _Answer, other: _Answer) -> Switch:
    """Row by row, since two rules may sort the rows into different buckets."""
    from fairaxioms.tables.arrays import add_up, number_distinct

    olds, news, counts = first.run.shares, other.run.shares, first.population.counts
    keys = first.population.bucket_of * len(news) + other.population.bucket_of
    pairs, pair_of = number_distinct(keys[counts > 0])
    sizes = add_up(counts[counts > 0], pair_of).tolist()
    noise = stated_tolerance(None, max(first.run.roundoff, other.run.roundoff))
    for run in (first.run, other.run):
        noise += Q(sampling_margin(run.draws, len(run.shares))) if run.draws else ZERO
    finer, shifts = other if len(news) > len(olds) else first, []
    for pair, people in zip(pairs.tolist(), sizes, strict=True):
        i, j = divmod(pair, len(news))
        if equal(olds[i], news[j]).clash()[0] > noise:
            group = first.run.population.members[i].group
            shifts.append(
                Shift(group, people, _middle(olds[i]), _middle(news[j]), i if finer is first else j)
            )
    shifts.sort(key=lambda shift: shift.other - shift.first)
    return Switch(other.rule, finer.population, shifts, bool(first.run.draws or other.run.draws))
