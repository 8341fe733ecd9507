"""Which tables the checker may put to a rule."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from typing import Any, Self

from allocators import InputError, Q
from allocators.labels import Group
from allocators.numbers import is_whole
from axioms.core.domain import Domain
from axioms.core.populations import Population
from axioms.kinds.people.cells import Cell
from axioms.kinds.people.columns import Columns
from axioms.kinds.people.table import People
from axioms.kinds.people.values import Values


class TableDomain(Domain):
    integer_budgets = True
    columns: Columns
    complete = False
    """Whether a change must list every value of a column, as a proof needs."""
    spare_places = False
    """Whether k may pass the number of people, as it may once the rule says who is eligible."""

    @classmethod
    def of(cls, domain: Domain, columns: Columns, *, spare_places: bool = False) -> Self:
        """The caller's domain, holding tables with these columns."""
        for option in ("buckets", "sizes"):
            if domain.gives(option):
                raise InputError(f"Domain: a table of people has no {option}. Use max_people.")
        if domain.gives("probabilities") or domain.gives("probability_range"):
            if columns.sample or columns.score is None:
                raise InputError("Domain: to narrow a table's scores, use scores= or --scores.")
            scores = domain.probabilities or domain.probability_range
            listed = Values(tuple(map(float, scores)), is_range=domain.probabilities is None)
            columns = replace(columns, values={**columns.values, columns.score: listed})
        if columns.labelled and any(isinstance(label, tuple) for label in domain.labels or ()):
            raise InputError("Domain: a table's labels are text or whole numbers, not tuples.")
        several = columns.labelled or len(columns.known_groups) > 1
        tables = cls(groups=None if several else 1).over(domain)
        tables.columns, tables.spare_places = columns, spare_places
        tables.implied = () if domain.gives("groups") else ("groups",)
        return tables

    def holding(self, columns: Columns) -> Self:
        other = copy(self)
        other.columns = columns
        return other

    def around(self, population: Any) -> Self:
        widened = super().around(population).changed(buckets=None).holding(population.columns)
        widened.spare_places |= population.eligible is not None
        return widened

    def label(self, position: int) -> Group:
        if self.labels is not None or self.columns.labelled:
            return super().label(position)
        known = list(self.columns.known_groups)
        return known[position % len(known)]

    def largest_budget(self, population: Population) -> Q:
        return population.size + self.spare_places

    def most_leavers(self, population: Population, k: Q) -> int:
        return int(population.size) - (self.fewest if self.spare_places else int(k))

    def allows_budget(self, population: Population, k: Q) -> bool:
        if self.spare_places:
            return self.budgets.holds(k) and is_whole(k)
        return super().allows_budget(population, k)

    def allows(self, population: Any) -> bool:
        members, known = population.members, self.columns.known_ids
        if known and not known.issuperset(population.positions):
            return False
        return super().allows(population) and all(
            len({one.row[name] for one in members}) == len(members) for name in self.columns.untied
        )

    def is_degenerate(self, population: People) -> bool:
        columns = population.columns
        may_differ = columns.has_probabilities and len(columns.scores.listed) > 1
        return may_differ and not columns.sample and super().is_degenerate(population)

    def _allows_members(self, instance: Any) -> bool:
        return True


def grid_of(values: Values, count: int, domain: Domain) -> Sequence[Cell]:
    """So many values of a column, and a gap if it has gaps; in a proof, all of them."""
    if isinstance(domain, TableDomain) and domain.complete:
        return values.everything()
    return [*values.spread(count), *[None] * values.gaps]
