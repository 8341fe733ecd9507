"""The steps of a certificate. Each names a row, and the checker works out its coefficients."""

from typing import Any, NamedTuple, TypeAlias

from allocators import Q, eo_ranked
from allocators.labels import Group, group_label
from allocators.numbers import Quantity
from axioms.catalogue.feasibility import feasibility
from axioms.catalogue.groups import (
    demographic_parity,
    equal_opportunity,
    equalized_odds,
    optimality,
)
from axioms.existence.linear import LinearForm, as_constraint
from axioms.existence.rows import ProgramRow, RowWriter

BucketKey: TypeAlias = tuple[Group, Q]
"""A bucket, by its group and probability."""


class WeightedRow(NamedTuple):
    """A row's name and arguments, as in docs/internals/impossibility.md, and its weight."""

    weight: Q | None
    row: str
    run: int
    to: int | None = None
    stay: tuple[tuple[Group, Q, Q], ...] | None = None
    groups: tuple[Group, Group] | None = None
    bucket: BucketKey | None = None
    other: BucketKey | None = None
    witness: tuple[Q, ...] | None = None
    change: int | None = None
    obligation: tuple[int, int, int] | None = None  # Only for an axiom of the user's own.

    def to_dict(self) -> dict[str, Any]:
        given = {name: value for name, value in self._asdict().items() if value is not None}
        return {name: as_json(value) for name, value in given.items()}


def as_json(value: Any) -> Any:
    """A value as JSON holds it, with exact numbers as strings."""
    if isinstance(value, tuple):
        return [as_json(part) for part in value]
    return str(value) if isinstance(value, Q) else value


def name_row(row: ProgramRow, writer: RowWriter) -> WeightedRow:
    """The step that names this row, without a weight."""
    (run, to, stay, change), axiom, position, obligation, (first, second) = row
    name = axiom.name if axiom else "ratio"
    step = WeightedRow(None, name, run, stay=stay.buckets if stay else None)
    if axiom and not axiom.builtin:
        return step._replace(to=to, change=change, obligation=(position, first, second))
    if axiom is None or (axiom is optimality and obligation.total):
        return step._replace(
            witness=tuple(eo_ranked(writer.runs[run].instance, writer.runs[run].k))
        )
    if axiom in (equalized_odds, equal_opportunity, optimality, demographic_parity):
        name = "parity" if axiom is demographic_parity else ("tpr", "fpr")[position]
        groups = group_label(obligation.who[first]), group_label(obligation.who[second])
        return step._replace(row=name, groups=groups)
    if axiom is feasibility and obligation.total:
        return step._replace(row="budget")
    if axiom is feasibility:
        left, right = row.sides
        name, share = ("lower", left) if isinstance(left, LinearForm) else ("upper", right)
        return step._replace(row=name, bucket=_bucket_key(share, writer))
    other, bucket = (_bucket_key(side, writer) for side in row.sides)
    return step._replace(to=run if to is None else to, bucket=bucket, other=other)


def _bucket_key(share: Quantity, writer: RowWriter) -> BucketKey:
    (variable,) = as_constraint(share).terms
    return writer.shares[variable].bucket[:2]
