"""Which sizes and numbers of seats the checker may put to a rule."""

from collections.abc import Sequence
from typing import Any, Self

from allocators import InputError, Q
from allocators.numbers import is_whole
from axioms.core.domain import Domain
from axioms.core.runs import Problem
from axioms.kinds.seats.parties import Claimant, Parties

LARGEST = 999_999_999
"""Of a size and of k. Their product then fits a 64-bit integer, as a rule on arrays needs."""

_AUDITED_PER_PARTY = 20


class SeatDomain(Domain):
    """`groups` counts the parties and `labels` names them. `sizes` bounds each party's size, and
    `max_people` the sum."""

    integer_budgets = True

    minimum = 0
    listed_seats = 8
    """The largest k that is listed when all are tried, if the minimum and `budgets` allow it."""
    most_seats = largest_size = LARGEST
    """How far a search goes. The sizes of a second problem may go further."""
    audited = False
    """Whether the problems are the user's own, whose k may be any."""
    takes_large_sizes = False
    """Whether the rule has been seen to do no more work for larger sizes."""
    proof_total = 0
    """In a proof, the most that sizes may add up to."""

    @classmethod
    def of(cls, domain: Domain, minimum: int) -> Self:
        for option in ("buckets", "probabilities", "probability_range"):
            if domain.gives(option):
                raise InputError(
                    f"Domain: parties have no {option}. Use groups for their number, and sizes."
                )
        seats = cls()
        seats.minimum = minimum
        seats = seats.over(domain)
        if (most := seats.budgets.most) is not None and most < max(1, minimum * seats.groups.least):
            raise InputError(
                f"The budgets end at k = {most}, and {seats.groups.least} parties need at least "
                f"{max(1, minimum * seats.groups.least)}."
            )
        seats.most_seats = seats.budgets.most or LARGEST + seats.budgets.least
        seats.largest_size = seats.sizes.most or max(LARGEST, 2 * seats.sizes.least)
        return seats

    def changed(self, **options: Any) -> Self:
        domain = super().changed(**options)
        domain.limits = domain.limits._replace(least=Q(self.minimum), most=None)
        return domain

    def around(self, population: Any) -> Self:
        parties = len(population.members)
        groups = min(self.groups.least, parties), None
        widened = self.changed(labels=None, groups=groups, sizes=None, max_people=None)
        widened.listed_seats = _AUDITED_PER_PARTY * parties * max(1, self.minimum)
        widened.most_seats = self.budgets.most or self.budgets.least + widened.listed_seats
        widened.largest_size, widened.audited = 2 * max(population.numbers), True
        return widened

    @property
    def fewest(self) -> int:
        return self.groups.least * self.sizes.least

    def least_budget(self, population: Any) -> int:
        return max(1, self.budgets.least, self.minimum * len(population.members))

    def largest_budget(self, population: Any) -> Q:
        if self.proof_total:
            return Q(self.proof_total)
        return Q(self.budgets.clip(max(self.listed_seats, self.least_budget(population) + 5)))

    def allows_budget(self, population: Any, k: Q) -> bool:
        if k > self.most_seats and not (self.audited or self.proof_total):
            return False
        return k >= self.least_budget(population) and is_whole(k) and self.budgets.holds(k)

    def most_leavers(self, population: Any, k: Q) -> int:
        return len(population.members) - self.groups.least

    def allows(self, population: Any) -> bool:
        if not self.groups.holds(len(population.members)):
            return False
        return not self.restricts or (
            all(map(self.sizes.holds, population.numbers))
            and (self.max_people is None or population.size <= self.max_people)
            and (self.labels is None or set(population.groups) <= set(map(str, self.labels)))
        )

    def named(self, sizes: Sequence[int]) -> Parties:
        return Parties([Claimant(str(self.label(n)), size) for n, size in enumerate(sizes)])

    def with_spare_seats(self, parties: Parties, spare: int) -> Problem:
        """The parties with so many seats beyond the fewest allowed, as far as the budgets go."""
        return Problem(parties, Q(self.budgets.clip(self.least_budget(parties) + spare)))

    def fitted(self, sizes: Sequence[int]) -> list[int]:
        """Sizes like these that the domain allows, if it allows so many parties."""
        least, largest = self.sizes.least, max(sizes)
        if largest > self.largest_size:
            sizes = [size * self.largest_size // largest for size in sizes]
        spare = [max(0, size - least) for size in sizes]
        room = None if self.max_people is None else max(0, self.max_people - least * len(sizes))
        if room is not None and (wanted := sum(spare)) > room:
            spare = [size * room // wanted for size in spare]
        return [least + size for size in spare]
