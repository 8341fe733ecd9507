"""Random sizes and numbers of seats."""

from collections.abc import Callable, Iterable, Iterator
from random import Random
from typing import Any

from allocators import Q
from allocators.apportionment import BALINSKI_YOUNG_SEATS, BALINSKI_YOUNG_SIZES
from axioms.core.change import NO_CHANGE
from axioms.core.generator import Generator, Number
from axioms.core.randomness import sometimes, up_to, weighted
from axioms.core.runs import Case, Problem
from axioms.kinds.seats.changes import Resizing, growth_to
from axioms.kinds.seats.domain import SeatDomain
from axioms.kinds.seats.parties import Parties

_MOST_PARTIES = 50
_PARTS = 100  # Of a seat, where sizes are made from quotas.


def balinski_young_cases(domain: SeatDomain, change: object) -> list[Case]:
    """On these, every rule breaks a quota, size order or growth monotonicity."""
    (first, second), k = BALINSKI_YOUNG_SIZES, Q(BALINSKI_YOUNG_SEATS)
    if not domain.groups.holds(len(first)):
        return []
    if isinstance(change, Resizing):
        return [Case(parties := domain.named(first), k, growth_to(second, parties))]
    return [Case(domain.named(sizes), k) for sizes in (first, second) if change is NO_CHANGE]


class PartyGenerator(Generator):
    domain: SeatDomain

    def population(self, rng: Random) -> Parties:
        domain = self.domain
        many = self.large and sometimes(rng, 0.06)
        wanted = up_to(rng, _MOST_PARTIES) if many else rng.choice((2, 3, 3, 3, 4, 4, 4, 5, 6))
        if many and self.lengths and sometimes(rng, 0.5):
            wanted = rng.choice(self.lengths) + rng.randint(0, 1)
        if domain.max_people:
            wanted = min(wanted, domain.max_people // domain.sizes.least)
        if domain.minimum and domain.budgets.most:
            wanted = min(wanted, domain.budgets.most // domain.minimum)
        if sometimes(rng, 0.2):
            wanted += domain.groups.least - 2
        return domain.named(domain.fitted(self._sizes(rng, domain.groups.clip(wanted))))

    def _sizes(self, rng: Random, parties: int) -> list[int]:
        largest, least = self.domain.largest_size, self.domain.sizes.least

        def below(most: int) -> list[int]:
            return [least - 1 + rng.randint(1, most) for _ in range(parties)]

        def nearly_tied() -> list[int]:
            """Floats and small allowances cannot tell these from a tie."""
            unit = max(2, rng.choice((up_to(rng, largest), rng.randint(1, largest))) // 7)
            return [rng.randint(1, 6) * unit + rng.randint(-1, 1) for _ in range(parties)]

        def one_giant() -> list[int]:
            """The small parties all round the same way, which pushes the giant past its quota."""
            quota, spread = rng.randint(10, 3 * _PARTS), rng.choice((0, 3))
            sizes = [quota + rng.randint(0, spread) for _ in range(parties - 1)]
            giant = _PARTS * rng.randint(2, 60) - sum(sizes) % _PARTS
            sizes.insert(rng.choice((0, len(sizes))), giant)
            return sizes

        def hinted() -> list[int]:
            sizes = below(rng.choice((12, self.hinted_whole(rng))))
            sizes[rng.randrange(parties)] = self.hinted_whole(rng)
            return sizes

        styles: list[tuple[float, Callable[[], list[int]]]] = [
            (4, lambda: below(rng.choice((4, 12, 12, 30)))),
            (3, lambda: below(rng.choice((100, 1000, up_to(rng, largest), largest)))),
            (1.5, lambda: [up_to(rng, rng.choice((1000, largest))) for _ in range(parties)]),
            (1.5, nearly_tied),
            (1.5, one_giant),
            (1.0 * bool(self.wholes), hinted),
        ]
        return weighted(rng, styles)()

    def budget(self, rng: Random, population: Parties) -> Q:
        domain, total = self.domain, int(population.size)
        least = domain.least_budget(population)
        most = max(least, domain.most_seats)
        styles: list[tuple[float, Callable[[], int]]] = [
            (6, lambda: least - 1 + rng.randint(1, 3 * len(population.members) + 3)),
            (2, lambda: least - 1 + up_to(rng, 500)),
            (1, lambda: least - 1 + up_to(rng, most)),
            (0.5, lambda: rng.choice((10, 100, 100, 1000, 10**6))),
            (0.5, lambda: total * rng.randint(1, 2) + rng.randint(-1, 1)),
            (6 * (total % _PARTS == 0), lambda: total // _PARTS),
            (0.7 * bool(self.wholes), lambda: self.hinted_whole(rng)),
        ]
        k = weighted(rng, styles)()
        return Q(k if least <= k <= most else least - 1 + up_to(rng, most - least + 1))

    def budgets(self, rng: Random, population: Parties) -> list[Q]:
        return [self.budget(rng, population) for _ in range(2)]

    def telling_budgets(self, rng: Random, population: Parties) -> Iterable[Q]:
        least = self.domain.least_budget(population)
        return map(Q, range(least, least + 12))

    def _most_leavers(self, population: Parties, room: int | None) -> int:
        """Parties may divide more seats than their sizes add up to, so k sets no limit."""
        return self.domain.most_leavers(population, Q(0))

    def factor(self, rng: Random, population: Parties) -> int:
        room = self.domain.largest_size // max(population.numbers)
        return max(2, min(room, rng.choice((2, 3, 7, 10, 1000, up_to(rng, room)))))

    def other_sizes(self, rng: Random, population: Parties) -> list[int]:
        """Some parties hardly change while others do, which is how the paradox of growth comes."""
        sizes, wide = population.numbers, rng.choice((10, 30, 100))
        if population.size < 50 and sometimes(rng, 0.4):
            return self.domain.fitted([rng.randint(1, 12) for _ in sizes])
        percents = (rng.choice((2, wide)) for _ in sizes)
        reaches = (max(1, size * part // 100) for size, part in zip(sizes, percents, strict=True))
        moved = zip(sizes, reaches, strict=True)
        return self.domain.fitted([size + rng.randint(-far, 2 * far) for size, far in moved])

    def neighbour(self, rng: Random, population: Parties) -> Parties:
        sizes, at = list(population.numbers), rng.randrange(len(population.members))
        if sometimes(rng, 0.3) and self.domain.groups.holds(len(sizes) + 1):
            sizes.insert(at, 1)
        sizes[at] = rng.choice((sizes[at] + 1, rng.choice(sizes), *self._sizes(rng, 1)))
        return self.domain.named(self.domain.fitted(sizes))

    def numbers(self, population: Parties) -> list[Number]:
        return [Number(at, Q(size), True) for at, size in enumerate(population.numbers)]

    def with_number(self, rng: Random, problem: Problem, place: Any, value: Q) -> Problem | None:
        if place is None:
            return problem._replace(k=value)
        if not 1 <= value <= self.domain.largest_size:
            return None
        sizes = [int(value) if at == place else size for at, size in enumerate(problem.numbers)]
        return Problem(problem.resized(sizes), problem.k)

    def constructions(self, rng: Random, change: object) -> Iterator[Case]:
        return iter(balinski_young_cases(self.domain, change))
