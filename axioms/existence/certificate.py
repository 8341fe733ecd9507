"""A proof about all rules: rows whose weighted sum leaves no share, and the check of that."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from allocators import Allocation, Q
from allocators.numbers import ZERO, Quantity
from axioms.catalogue.feasibility import feasibility
from axioms.catalogue.groups import equalized_odds, optimality
from axioms.core.axiom import Axiom
from axioms.core.runs import Problem, Run
from axioms.existence.linear import as_constraint
from axioms.existence.rows import RATIO, Place, ProgramRow, RowWriter, efficiency_row
from axioms.existence.steps import WeightedRow, as_json, name_row
from axioms.existence.universe import Universe


class InvalidCertificate(Exception):
    """A certificate proves nothing. The message says why."""


@dataclass(frozen=True)
class RowCertificate:
    """Runs, and weighted rows about them. A step refers to a run by its position."""

    runs: tuple[Problem, ...]
    steps: tuple[WeightedRow, ...]

    @property
    def people(self) -> int:
        return int(max(run.instance.size for run in self.runs))

    def to_dict(self) -> dict[str, Any]:
        runs = [
            {
                "k": str(run.k),
                "buckets": [
                    {"group": as_json(group), "probability": str(p), "size": str(size)}
                    for group, p, size in run.instance.buckets
                ],
            }
            for run in self.runs
        ]
        return {"runs": runs, "steps": [step.to_dict() for step in self.steps]}


class WeightedSum(NamedTuple):
    """A certificate's rows, worked out, and what they add up to: constant >= slope * RATIO."""

    writer: RowWriter
    rows: list[tuple[Q, ProgramRow]]
    constant: Q
    slope: Q

    @property
    def ratio(self) -> Q | None:
        """The ratio that no rule can pass, or None if the sum is a contradiction."""
        return self.constant / self.slope if self.slope else None


def add_up(certificate: RowCertificate, axioms: Sequence[Axiom], universe: Universe) -> WeightedSum:
    """Check a certificate in exact arithmetic, with no solver. Raises InvalidCertificate."""
    writer = RowWriter(axioms, universe, among=certificate.runs)
    if len(writer.runs) != len(certificate.runs):
        raise InvalidCertificate("a run is repeated, or lies outside the universe")
    known = {name_row(row, writer): row for row in writer.every_row()}
    rows = []
    total: Quantity = ZERO
    for index, step in enumerate(certificate.steps):
        try:
            weight, row = _weighted_row(step, known, writer, optimality in axioms)
        except InvalidCertificate as flaw:
            raise InvalidCertificate(f"steps[{index}] {flaw}") from None
        rows.append((weight, row))
        left, right = row.sides
        total += (left - right) * weight
    terms, constant, _ = as_constraint(total)
    if set(terms) - {RATIO}:
        raise InvalidCertificate("the shares do not cancel")
    if not terms and constant >= 0:
        raise InvalidCertificate("the rows add up to no contradiction")
    return WeightedSum(writer, rows, constant, -terms.get(RATIO, ZERO))


def _weighted_row(
    step: WeightedRow, known: dict[WeightedRow, ProgramRow], writer: RowWriter, optimal: bool
) -> tuple[Q, ProgramRow]:
    row = known.get(step._replace(weight=None))
    is_witnessed = step.row == "ratio" or (step.row == optimality.name and optimal)
    if is_witnessed and step.witness and step == WeightedRow(*step[:3], witness=step.witness):
        row = _witnessed(step, step.witness, writer)
    if row is None:
        raise InvalidCertificate("is not a row that these axioms give on these runs")
    if not step.weight or (step.weight < 0 and not row.obligation.equal):
        raise InvalidCertificate("has a weight of zero, or turns an inequality round")
    return step.weight, row


def _witnessed(step: WeightedRow, witness: Sequence[Q], writer: RowWriter) -> ProgramRow | None:
    """The row that compares a run with the step's witness, once that is checked to be fair.

    Any fair allocation will do, since the fair optimum is at least as efficient.
    """
    if not 0 <= step.run < len(writer.runs):
        return None
    run = writer.runs[step.run]
    shown = Run(run.instance, run.k, Allocation._of(run.instance, witness))
    if len(witness) != len(run.shares) or any(
        obligation.clash()[0]
        for axiom in (feasibility, equalized_odds)
        for obligation in axiom.obligations(shown)
    ):
        raise InvalidCertificate("has a witness that is not a fair allocation of the budget")
    axiom = None if step.row == "ratio" else optimality
    return efficiency_row(Place(step.run), axiom, run, shown.shares.efficiency)
