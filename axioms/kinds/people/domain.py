"""Which tables the checker may put to a rule."""

from dataclasses import replace
from typing import Any, Self

from allocators import InputError
from axioms.core.domain import Domain
from axioms.kinds.people.columns import Columns, Values
from axioms.kinds.people.table import People


class TableDomain(Domain):
    integer_budgets = True
    columns: Columns
    complete = False
    """Whether a change must list every value of a column, as a proof needs."""

    @classmethod
    def of(cls, domain: Domain, columns: Columns) -> Self:
        """The caller's domain, holding tables with these columns."""
        for option in ("buckets", "sizes"):
            if domain.gives(option):
                raise InputError(f"Domain: a table of people has no {option}. Use max_people.")
        if domain.gives("probabilities") or domain.gives("probability_range"):
            scores = domain.probabilities or domain.probability_range
            listed = Values(tuple(map(float, scores)), is_range=domain.probabilities is None)
            columns = replace(columns, scores=listed)
        if any(isinstance(label, tuple) for label in domain.labels or ()):
            raise InputError("Domain: a table's labels are text or whole numbers, not tuples.")
        tables = cls(groups=None if columns.group else 1).over(domain)
        tables.columns = columns
        return tables

    def around(self, population: Any) -> Self:
        widened = super().around(population).changed(buckets=None)
        widened.columns = population.columns
        return widened

    def is_degenerate(self, population: People) -> bool:
        columns = population.columns
        may_differ = columns.has_probabilities and len(columns.scores.listed) > 1
        return may_differ and super().is_degenerate(population)

    def _allows_members(self, instance: Any) -> bool:
        return True
