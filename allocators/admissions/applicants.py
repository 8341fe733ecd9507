"""One type of applicant: people who look alike to the programme."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from allocators.admissions import fields
from allocators.admissions.estimates import Estimates, class_interval
from allocators.errors import InputError
from allocators.numbers import ONE, Q

TYPE_FIELDS = ("type", "group", "rate", "stay", "p", "p_low", "p_high")


class ApplicantType(NamedTuple):
    """People of one group who arrive at `rate` and hold a slot for `stay`.

    `chances` has the estimated chance of each class. The true chance of the first class lies
    between `p_low` and `p_high`. `source` says where that interval came from.
    """

    name: str
    group: str
    rate: Q
    stay: Q
    chances: tuple[Q, ...]
    p_low: Q
    p_high: Q
    source: str = "point"

    @property
    def p(self) -> Q:
        """The estimated chance of the first class."""
        return self.chances[0]


def read_type(
    row: object, position: int, failure: Sequence[Q], estimates: Estimates | None, place: str = ""
) -> ApplicantType:
    """Check one entry of `types`, counted from 1."""
    place = place or f"types, entry {position}"
    if isinstance(row, ApplicantType):
        given = dict(zip(TYPE_FIELDS, row, strict=False))
        if len(row.chances) != 2:
            del given["p_low"], given["p_high"]
        return read_type(given, position, failure, None)._replace(source=row.source)
    row = fields.record(row, place, TYPE_FIELDS)
    try:
        name = fields.label(row.get("type", position), "type")
        if "type" in row:
            place += f" ({name!r})"
        return ApplicantType(
            name,
            fields.label(row.get("group"), "group"),
            fields.positive(row.get("rate"), "rate"),
            fields.positive(row.get("stay"), "stay"),
            *_chances(row, name, failure, estimates),
        )
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def _chances(
    row: Mapping[str, object], name: str, failure: Sequence[Q], estimates: Estimates | None
) -> tuple[tuple[Q, ...], Q, Q, str]:
    given = row.get("p")
    has_interval = row.get("p_low") is not None or row.get("p_high") is not None
    if len(failure) != 2:
        if has_interval:
            raise InputError(f"p_low and p_high need two classes, but there are {len(failure)}.")
        chances = _per_class(given, len(failure))
        return chances, chances[0], chances[0], "point"
    if fields.is_list(given):
        given = _per_class(given, 2)[0]

    if estimates is not None and not has_interval:
        p, low, high, source = class_interval(estimates.failure_rates.get(name), failure)
        if given is not None:
            p = fields.chance(given, "p")
        # Widening an interval to take in the user's own estimate keeps its guarantee.
        return (p, ONE - p), min(low, p), max(high, p), source

    p = fields.chance(given, "p")
    if not has_interval:
        return (p, ONE - p), p, p, "point"
    low, high = fields.chance(row.get("p_low"), "p_low"), fields.chance(row.get("p_high"), "p_high")
    if not low <= p <= high:
        raise InputError(
            f"p_low <= p <= p_high must hold, but they are {row['p_low']}, {given} and "
            f"{row['p_high']}."
        )
    return (p, ONE - p), low, high, "supplied"


def _per_class(given: object, classes: int) -> tuple[Q, ...]:
    entries = fields.listed(given, "p", f"{classes} chances, one for each class")
    if len(entries) != classes:
        raise InputError(f"p has {len(entries)} chances, but failure has {classes} classes.")
    chances = tuple(fields.chance(entry, "p") for entry in entries)
    fields.require_total_one(chances, "p")
    return chances
