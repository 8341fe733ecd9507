"""Random tables of people, and the budgets and changes that go with them."""

from collections import Counter
from collections.abc import Callable, Sequence
from random import Random
from typing import Any, cast

from allocators import Instance, Q
from axioms.core.columns import ID, Cell, Columns, Record, Values
from axioms.core.domain import Domain
from axioms.core.people import People, Person
from axioms.generation.generator import Generator
from axioms.generation.hints import Hints
from axioms.generation.styles import sometimes, up_to, weighted

_ROWS = ((42, (2, 5)), (32, (5, 8)), (16, (9, 16)), (8, (17, 40)), (2, (41, 150)))
_GROUPS = ((50, 2), (30, 3), (12, 4), (5, 6), (1.5, 12))


def generator_for(
    domain: Domain, hints: Hints | None = None, *, floats: bool = False, large: bool = True
) -> Generator:
    kind = Generator if domain.columns is None else TableGenerator
    return kind(domain, hints, floats=floats, large=large)


def numbered(rows: Sequence[Record], columns: Columns) -> People:
    """The table of these rows, with the ids p1, p2, ..."""
    return People.of([{ID: "", **row} | {ID: f"p{n}"} for n, row in enumerate(rows, 1)], columns)


def _pair_groups(rng: Random, rows: list[Record], group: str, score: str) -> None:
    """Make two groups agree in size and in scores: a tie between them at every rank."""
    labels = list(dict.fromkeys(row[group] for row in rows))
    if len(labels) == 2:
        for first, second in zip(rows[::2], rows[1::2], strict=False):
            first[group], second[group] = rng.sample(labels, 2)
            second[score] = first[score]


class TableGenerator(Generator):
    @property
    def _columns(self) -> Columns:
        return cast(Columns, self.domain.columns)

    def instance(self, rng: Random) -> People:
        return self.table(rng, self._length(rng))

    def table(self, rng: Random, length: int) -> People:
        columns = self._columns
        cells = {} if columns.group is None else {columns.group: self._groups(rng, length)}
        for name, values in columns.values.items():
            source = self._source(rng, values, length, is_score=name == columns.score)
            cells[name] = [source() for _ in range(length)]
        rows = [dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=True)]
        if columns.group and self.large and sometimes(rng, 0.06):
            _pair_groups(rng, rows, columns.group, columns.score)
        if sometimes(rng, 0.15):
            rows[rng.randrange(length)] = rng.choice(rows)
        if sometimes(rng, 0.25):
            rows.sort(key=lambda row: columns.merit(row[columns.score]), reverse=rng.random() < 0.5)
        if sometimes(rng, 0.2) and (group := columns.group):
            rows.sort(key=lambda row: repr(row[group]))
        people = numbered(rows, columns)
        if not self.domain.allows(people):  # Nobody is positive, or nobody is negative.
            scores = columns.scores.spread(3)
            other = next((s for s in scores[1:] + scores if s != rows[0][columns.score]), scores[0])
            people = people.edited(0, {columns.score: other})
        return people

    def _length(self, rng: Random) -> int:
        length = rng.randint(*weighted(rng, _ROWS if self.large else _ROWS[:2]))
        if self.large and self._counts and sometimes(rng, 0.12):
            hinted = rng.choice(self._counts) + rng.choice((0, 1, 1, 2, -1))
            hinted += rng.choice((0, 0, hinted // 2, hinted))
            # Long tables are slow, so they come up in inverse proportion to their length.
            length = hinted if rng.random() * hinted < 120 else length
        if length < self.domain.fewest:
            length += self.domain.fewest - 2
        return max(self.domain.fewest, min(length, self.domain.max_people or length))

    def _groups(self, rng: Random, length: int) -> list[Cell]:
        count = 1 if sometimes(rng, 0.04) else weighted(rng, _GROUPS)
        if self.domain.labels and sometimes(rng, 0.3):
            count = len(self.domain.labels)
        count = self.domain.groups.clip(min(count, length))
        named = bool(self.hints.labels) and self.domain.labels is None and sometimes(rng, 0.4)
        labels = cast(list[Cell], self.labels(rng, count, unusual=named))
        weights = [up_to(rng, 16) if sometimes(rng, 0.6) else 4 for _ in labels]
        if sometimes(rng, 0.15):
            groups = [labels[position % count] for position in range(length)]
        else:
            groups = labels + rng.choices(labels, weights, k=length - count)
        return rng.sample(groups, length)

    def _source(
        self, rng: Random, values: Values, length: int, *, is_score: bool
    ) -> Callable[[], Cell]:
        """One style of values for a whole column, so that its extremes meet each other."""

        def grid(steps: int) -> Callable[[], Cell]:
            return lambda: values.at(rng.randint(0, steps) / steps)

        def few(count: int) -> Callable[[], Cell]:
            pool = [grid(20)() for _ in range(count)]
            return lambda: rng.choice(pool)

        def distinct() -> Callable[[], Cell]:
            steps = next(n for n in (10, 100, 1000, length + 1) if n > length)
            parts = iter(rng.sample(range(1, steps), length))
            return lambda: values.at(next(parts) / steps)

        def close() -> Callable[[], Cell]:
            centre, gap = rng.randint(0, 20) / 20, rng.choice((0.01, 0.001))
            return lambda: values.at(min(1, max(0, centre + gap * rng.randint(-5, 5))))

        def tied_ranks() -> Callable[[], Cell]:
            pool = [grid(100)() for _ in range(1 + length // rng.randint(2, 4))]
            return lambda: rng.choice(pool)

        def ladder() -> Callable[[], Cell]:
            ratio = rng.choice((0.5, 0.7, 0.1))
            rungs = iter(rng.sample(range(length), length))
            return lambda: values.at(ratio ** next(rungs))

        def outliers() -> Callable[[], Cell]:
            """A crowd at one end, and a few far from it."""
            far = [rng.randint(70, 100) / 100 for _ in range(rng.randint(1, 3))]
            near = [rng.randint(0, 10) / 100 for _ in range(length)]
            parts, end = iter(rng.sample([*far, *near][:length], length)), rng.choice((0, 0, 1))
            return lambda: values.at(abs(end - next(parts)))

        def mostly(part: float) -> Callable[[], Cell]:
            return lambda: grid(20)() if sometimes(rng, 0.5) else values.at(part)

        styles: list[tuple[float, Callable[[], Callable[[], Cell]]]] = [
            (30, distinct),
            (15, lambda: grid(10)),
            (10, lambda: grid(100)),
            (15, lambda: few(rng.randint(2, 3))),
            (4 if is_score else 25, lambda: few(1)),
            (8, lambda: grid(rng.choice((1, 2, 4)))),
            (8, close),
            (4 + length // 3, tied_ranks),
            (4, ladder),
            (min(length, 40) - 1, outliers),
            (10, lambda: mostly(rng.randint(0, 1))),
        ]
        source = weighted(rng, styles)()
        if self.hints.numbers and values.numeric and sometimes(rng, 0.35):
            return lambda: self._hinted(rng, values) if sometimes(rng, 0.5) else source()
        return source

    def _hinted(self, rng: Random, values: Values) -> Cell:
        """One of the rule's constants, or a value next to one, if the column can hold it."""
        low, high = values.ends
        unit = Q(1) if type(values.listed[0]) is int else Q(1, 100 if high - low > 1 else 1000)
        signed = [one for n in self.hints.numbers for one in (n, -n) if low <= one <= high]
        if signed:
            value = values.like(rng.choice(signed) + unit * rng.choice((0, 0, 1, -1)))
            if value is not None:
                return value
        return values.at(rng.randint(0, 100) / 100)

    def budget(self, rng: Random, instance: Instance) -> Q:
        size = len(instance.buckets)
        styles: list[tuple[float, Callable[[], int]]] = [
            (60, lambda: rng.randint(1, max(1, size - 1))),
            (10, lambda: up_to(rng, size)),
            (10, lambda: rng.choice((0, 1, size - 1, size))),
            (8, lambda: self._group_size(rng, instance) + rng.randint(-1, 1)),
            (12 if self.wholes else 0, lambda: self.hinted_whole(rng)),
        ]
        least, most = self.domain.budgets
        most, k = size if most is None else min(most, size), weighted(rng, styles)()
        return Q(k if least <= k <= most else rng.randint(min(least, most), most))

    def _group_size(self, rng: Random, instance: Instance) -> int:
        return rng.choice(list(Counter(person.group for person in instance.buckets).values()))

    def leavers(self, rng: Random, instance: Instance, room: Q | None) -> tuple[int, ...] | None:
        persons = list(instance.buckets)
        most = len(persons) - self.domain.fewest
        if (most := most if room is None else min(most, int(room))) < 1:
            return None
        gone = rng.sample(range(len(persons)), up_to(rng, most) if sometimes(rng, 0.35) else 1)
        if sometimes(rng, 0.1):
            group = persons[gone[0]].group
            gone = [i for i, person in enumerate(persons) if person.group == group][:most]
        leaving = set(gone)
        return tuple(int(position in leaving) for position in range(len(persons)))

    def with_arrivals(self, rng: Random, instance: Instance) -> Instance | None:
        people = cast(People, instance)
        newcomer = self.table(rng, self.domain.fewest).buckets[0].row
        if people.columns.group and sometimes(rng, 0.8):
            newcomer[people.columns.group] = rng.choice(people.buckets).row[people.columns.group]
        name = next(
            f"p{n}" for n in range(1, 2 * int(people.size) + 2) if f"p{n}" not in people.positions
        )
        persons = [*people.buckets, Person.of(newcomer | {ID: name}, people.columns)]
        return larger if self.domain.allows(larger := People(persons, people.columns)) else None

    def higher_score(self, rng: Random, instance: Instance, index: int) -> Any:
        people = cast(People, instance)
        columns, merit = people.columns, people.buckets[index].probability
        values, own = columns.scores, people.buckets[index].row[columns.score]
        low, high = values.ends
        part = float((columns.merit(own) - columns.merit(values.listed[0])) / (high - low or 1))
        step = -1 if columns.lower_is_better else 1
        styles: list[tuple[float, Callable[[], Cell]]] = [
            (4, lambda: values.at(rng.randint(0, 20) / 20)),
            (3, lambda: rng.choice(people.buckets).row[columns.score]),
            (2, lambda: values.at(min(1, max(0, abs(part) + step * rng.choice((0.01, 0.1)))))),
            (2, lambda: values.at(0 if columns.lower_is_better else 1)),
            (3 if self.hints.numbers else 0, lambda: self._hinted(rng, values)),
        ]
        scores = (weighted(rng, styles)() for _ in range(6))
        return next((score for score in scores if columns.merit(score) > merit), None)

    def factor(self, rng: Random, instance: Instance) -> int:
        return rng.randint(2, 4)
