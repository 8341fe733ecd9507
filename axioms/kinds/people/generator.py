"""Random tables of people, and the budgets and changes that go with them."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import cached_property
from random import Random
from typing import Any, cast

from allocators import Q
from allocators.labels import Group
from axioms.core.generator import Number
from axioms.core.randomness import sometimes, up_to, weighted
from axioms.core.runs import Problem, Run
from axioms.kinds.labels import Labelling
from axioms.kinds.people import margins
from axioms.kinds.people.cells import Cell, Record, magnitude
from axioms.kinds.people.columns import Columns
from axioms.kinds.people.domain import TableDomain
from axioms.kinds.people.table import People, Person
from axioms.kinds.people.values import Values

_MOST_VARIED_ROWS = 200
_GROUPS = ((50, 2), (30, 3), (12, 4), (5, 6), (1.5, 12))


def _pair_groups(rng: Random, rows: list[Record], group: str, score: str) -> None:
    """Make two groups agree in size and in scores: a tie between them at every rank."""
    labels = list(dict.fromkeys(row[group] for row in rows))
    if len(labels) == 2:
        for first, second in zip(rows[::2], rows[1::2], strict=False):
            first[group], second[group] = rng.sample(labels, 2)
            second[score] = first[score]


class TableGenerator(Labelling):
    domain: TableDomain
    text_labels = True
    sizes = ((42, (2, 5)), (32, (5, 8)), (16, (9, 16)), (8, (17, 40)), (2, (41, 150)))
    """Ranges for the number of rows, each with its weight."""

    def __post_init__(self) -> None:
        texts = tuple(text for text in self.hints.labels if text not in self._columns.names)
        self.hints = self.hints._replace(labels=texts)
        super().__post_init__()

    @property
    def _columns(self) -> Columns:
        return self.domain.columns

    @cached_property
    def _varied(self) -> list[str]:
        """The columns to change, in which those that the rule seems to ignore come up seldom."""
        columns = self._columns
        read = [name for name in columns.editable if name not in columns.ignored]
        return [*read * 8, *columns.editable] if columns.sample else columns.editable

    def population(self, rng: Random) -> People:
        return self.table(rng, self._length(rng))

    def table(self, rng: Random, length: int) -> People:
        columns = self._columns
        group, score = columns.labelled, columns.score
        cells = {} if group is None else {group: self._groups(rng, length)}
        for name, values in columns.values.items():
            source = self._source(rng, values, length, is_score=name == score)
            blank = rng.choice((0, 0.1, 0.3)) if values.gaps else 0
            cells[name] = [
                None if blank and sometimes(rng, blank) else source() for _ in range(length)
            ]
        rows = [{name: column[n] for name, column in cells.items()} for n in range(length)]
        if group and score and self.large and sometimes(rng, 0.06):
            _pair_groups(rng, rows, group, score)
        if sometimes(rng, 0.15):
            rows[rng.randrange(length)] = rng.choice(rows)
        if sometimes(rng, 0.25) and score:
            rows.sort(key=lambda row: columns.merit(row[score]), reverse=rng.random() < 0.5)
        if sometimes(rng, 0.2) and group:
            rows.sort(key=lambda row: repr(row[group]))
        people = People.identified(rows, columns)
        if score and self.domain.is_degenerate(people) and not self.domain.degenerate:
            scores = columns.scores.spread(3)
            other = next((s for s in scores[1:] + scores if s != rows[0][score]), scores[0])
            people = people.edited(0, {score: other})
        return people

    def labels(self, rng: Random, count: int, *, unusual: bool = False) -> list[Group]:
        if self._columns.labelled:
            return super().labels(rng, count, unusual=unusual)
        known = list(self._columns.known_groups)
        return rng.sample(known * (1 + count // (len(known) + 1)), count)

    def _length(self, rng: Random) -> int:
        length = rng.randint(*weighted(rng, self.sizes if self.large else self.sizes[:2]))
        if self.large and self.lengths and sometimes(rng, 0.12):
            hinted = rng.choice(self.lengths) + rng.choice((0, 1, 1, 2, -1))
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
        fraction = Q(1, 100 if high - low > 1 else 1000)
        unit = values.unit or (Q(1) if type(values.listed[0]) is int else fraction)
        signed = [one for n in self.hints.numbers for one in (n, -n) if low <= one <= high]
        if signed:
            value = values.like(rng.choice(signed) + unit * rng.choice((0, 0, 1, -1)))
            if value is not None:
                return value
        return values.at(rng.randint(0, 100) / 100)

    def budget(self, rng: Random, table: People) -> Q:
        size = len(table.members)
        styles: list[tuple[float, Callable[[], int]]] = [
            (60, lambda: rng.randint(1, max(1, size - 1))),
            (10, lambda: up_to(rng, size)),
            (10, lambda: rng.choice((0, 1, size - 1, size))),
            (8, lambda: self._group_size(rng, table) + rng.randint(-1, 1)),
            (12 if self.wholes else 0, lambda: self.hinted_whole(rng)),
            (6 * self.domain.spare_places, lambda: size + 1),
        ]
        (least, most), largest = self.domain.budgets, int(self.domain.largest_budget(table))
        most, k = largest if most is None else min(most, largest), weighted(rng, styles)()
        return Q(k if least <= k <= most else rng.randint(min(least, most), most))

    def budget_series(self, rng: Random, table: People) -> Iterable[Q]:
        """Quotas break at only some budgets."""
        length = len(table.members)
        return map(Q, range(1, length) if length <= 16 and sometimes(rng, 0.25) else ())

    def budgets(self, rng: Random, table: People) -> list[Q]:
        """A change to one person matters only at the few budgets where the line is near them."""
        length = len(table.members)
        if 5 <= length <= 12 and sometimes(rng, 0.08):
            return list(map(Q, range(1, length - 1)))
        few = [Q(rng.randint(1, 2))] if length >= 20 and sometimes(rng, 0.5) else []
        return [*few, self.budget(rng, table)]

    def _group_size(self, rng: Random, table: People) -> int:
        return rng.choice(list(Counter(person.group for person in table.members).values()))

    def row(self, rng: Random) -> Record:
        """One person, of any group."""
        return rng.choice(self.table(rng, self.domain.fewest + 1).rows)

    def newcomer(self, rng: Random, table: People) -> Record:
        columns, row = table.columns, self.table(rng, self.domain.fewest).rows[0]
        if columns.labelled and sometimes(rng, 0.8):
            row[columns.labelled] = rng.choice(table.members).group
        ids = (f"p{number}" for number in range(1, len(table.members) + 2))
        return row | {columns.id: next(id for id in ids if id not in table.positions)}

    def with_arrivals(self, rng: Random, table: People) -> People | None:
        person = Person.of(self.newcomer(rng, table), table.columns)
        larger = table.holding([*table.members, person])
        return larger if person.id not in table.positions and self.domain.allows(larger) else None

    def _who_leaves(self, rng: Random, table: People, most: int) -> Iterable[int]:
        if sometimes(rng, 0.1):
            group = rng.choice(table.members).group
            return [i for i, person in enumerate(table.members) if person.group == group][:most]
        if sometimes(rng, 0.3) and (ends := margins.extremes(table)):
            return [rng.choice(ends)]
        return super()._who_leaves(rng, table, most)

    def likely_leavers(self, before: Run) -> Iterable[tuple[int, ...]]:
        return margins.likely_leavers(before)

    def other_cell(self, rng: Random, table: People, position: int, column: str) -> Cell:
        """A value that this person might have had instead."""
        if (values := table.columns.values.get(column)) is None:
            return rng.choice([*table.groups, *self.labels(rng, self.domain.groups.clip(2))])
        own = table.members[position].row[column]

        def near(value: Cell) -> Cell:
            if value is None:
                return values.at(rng.random())
            if values.unit and sometimes(rng, 0.5):
                step = values.unit * rng.choice((1, -1))
                if (next_to := values.like(magnitude(value) + step)) is not None:
                    return next_to
            low, high = values.ends
            part = float((magnitude(value) - low) / (high - low or 1))
            return values.at(min(1, max(0, part + rng.choice((0.01, 0.1, -0.01, -0.1)))))

        styles: list[tuple[float, Callable[[], Cell]]] = [
            (4, lambda: values.at(rng.randint(0, 20) / 20)),
            (3, lambda: rng.choice(table.members).row[column]),
            (3 * values.measurable, lambda: near(own)),
            (2 * bool(values.unit), lambda: near(rng.choice(table.members).row[column])),
            (3, lambda: values.at(rng.randint(0, 1))),
            (3 if self.hints.numbers and values.numeric else 0, lambda: self._hinted(rng, values)),
            (2 * values.gaps, lambda: None),
        ]
        return weighted(rng, styles)()

    def numbers(self, table: People) -> list[Number]:
        columns = table.columns
        return [
            Number((position, name), magnitude(cell), type(cell) is int or values.unit == 1)
            for position, person in enumerate(table.members)
            for name, values in columns.values.items()
            if values.numeric
            if (cell := person.row[name]) is not None
        ]

    def with_number(self, rng: Random, problem: Problem, place: Any, value: Q) -> Problem | None:
        table = cast(People, problem.population)
        if place is None:
            return Problem(table, value)
        position, name = place
        cell = table.columns.values[name].like(value)
        return None if cell is None else Problem(table.edited(position, {name: cell}), problem.k)

    def neighbour(self, rng: Random, old: People) -> People | None:
        rows, columns = old.rows, old.columns
        if not columns.editable:
            return None
        fresh = self.table(rng, max(len(rows), self.domain.fewest)).rows
        name, row, edit = rng.choice(self._varied), rng.choice(rows), rng.randrange(8)
        if name == columns.labelled:
            names = self.labels(rng, len(old.groups), unusual=True)
            renamed = dict(zip(old.groups, cast(list[Cell], names), strict=True))
            fresh = [{name: renamed[person.group]} for person in old.members]
        if edit == 0:
            rows = [one | {name: other[name]} for one, other in zip(rows, fresh, strict=False)]
        elif edit <= 2:
            row[name] = rng.choice(rows if name == columns.labelled else fresh)[name]
        elif edit == 3:
            for other in rng.sample(rows, up_to(rng, len(rows))):
                other[name] = row[name]
        elif edit == 4:
            rows = rng.sample(rows, len(rows) - rng.randrange(min(2, len(rows))))
        elif edit == 5:
            rows.remove(row)
        else:
            count = up_to(rng, 2 * len(rows))
            sources = rng.choices(
                fresh if name != columns.labelled and edit == 6 else rows, k=count
            )
            more: list[Record] = [rng.choice(rows) | {name: one[name]} for one in sources]
            rows += more
        return People.identified(rows, columns) if 0 < len(rows) <= _MOST_VARIED_ROWS else None
