"""Tables drawn from a sample: its own rows, which are possible people, and then rows with single
cells changed."""

from functools import partial
from operator import is_not
from random import Random

from allocators import Q
from axioms.core.randomness import sometimes, up_to
from axioms.kinds.people import landmarks
from axioms.kinds.people.cells import Cell, Record
from axioms.kinds.people.generator import TableGenerator
from axioms.kinds.people.table import People

_UNCHANGED = 0.4  # The part of the tables that are plain subsets.
_SHORT = 12


class SampleGenerator(TableGenerator):
    sizes = ((34, (2, 5)), (26, (5, 8)), (19, (9, 16)), (17, (17, 40)), (4, (41, 150)))

    def __post_init__(self) -> None:
        super().__post_init__()
        self._marks: dict[str, tuple[list[Cell], list[Cell]]] = {}

    def _landmarks(self, column: str) -> tuple[list[Cell], list[Cell]]:
        """Those that the rule names, and those that any rule may stumble on."""
        if column not in self._marks:
            values = self._columns.values[column]
            self._marks[column] = landmarks.named(values, self.hints), landmarks.rollovers(values)
        return self._marks[column]

    def close_values(self, rng: Random, column: str) -> tuple[Cell, Cell] | None:
        """Two values so near each other that a steady trend cannot hide a step between them."""
        values, (named, rollovers) = self._columns.values[column], self._landmarks(column)
        if not (values.ordered and values.listed):
            return None
        cells = rng.choice((named, named, rollovers, [], []))
        if not cells and values.is_range:  # A fault may be of any width, from minutes to years.
            part, gap = rng.random(), 2 ** -rng.uniform(2, values.bits)
            cells = [values.at(part * (1 - gap)), values.at(part * (1 - gap) + gap)]
        pairs = landmarks.neighbours(values, cells or values.spread(50))
        return rng.choice(pairs) if pairs else None

    def _pool(self, rng: Random, count: int) -> list[int]:
        """Positions in the sample. Few may be eligible, and only they compete."""
        everyone, eligible = range(len(self._columns.sample)), self._columns.eligible
        pool = rng.sample(everyone, min(len(everyone), count))
        if not eligible or sometimes(rng, 0.3):
            return pool
        able = rng.sample(eligible, min(len(eligible), count))
        mixed = [
            one if sometimes(rng, 0.9) else other for one, other in zip(able, pool, strict=False)
        ]
        return list(dict.fromkeys([*mixed, *pool]))[:count]

    def subset(self, rng: Random, length: int) -> list[Record]:
        """Up to so many rows of the sample, in its order."""
        sample = self._columns.sample
        if length >= len(sample) or not self._varied:
            first, pool = [], rng.sample(range(len(sample)), min(length, len(sample)))
        else:
            pool = self._pool(rng, 8 * length)
            styles = [self._each_value, self._neighbours, *[self._segregated] * (1 + length // 6)]
            first = rng.choice(styles)(rng, pool, length) if sometimes(rng, 0.6) else []
        return [sample[i] for i in sorted(list(dict.fromkeys([*first, *pool]))[:length])]

    def _by_value(self, pool: list[int], name: str) -> dict[Cell, list[int]]:
        by_value: dict[Cell, list[int]] = {}
        for position in pool:
            by_value.setdefault(self._columns.sample[position][name], []).append(position)
        return by_value

    def _rising(self, pool: list[int], name: str) -> list[int]:
        """Without those who have a gap there."""
        by_value = self._by_value(pool, name)
        filled = sorted(
            filter(partial(is_not, None), by_value), key=self._columns.values[name].rank
        )
        return [position for value in filled for position in by_value[value]]

    def _each_value(self, rng: Random, pool: list[int], length: int) -> list[int]:
        """A rare label, or a gap, is as likely as a common value."""
        by_value = self._by_value(pool, rng.choice(self._varied))
        rare = sorted(by_value, key=lambda one: (one is not None, len(by_value[one])))
        return [by_value[one][0] for one in rare[: up_to(rng, length)]]

    def _neighbours(self, rng: Random, pool: list[int], length: int) -> list[int]:
        """Ties and near ties."""
        ordered = self._rising(pool, rng.choice(self._varied))
        start = rng.randrange(max(1, len(ordered) - length))
        return ordered[start : start + rng.randint(2, max(2, length))]

    def _segregated(self, rng: Random, pool: list[int], length: int) -> list[int]:
        """The few with one label are all at one end of another column. Quotas are for this."""
        values = self._columns.values
        labelled = [name for name in self._varied if values[name].shared]
        ordered = [name for name in self._varied if values[name].ordered]
        if not (labelled and ordered):
            return []
        holders = rng.choice(list(self._by_value(pool, rng.choice(labelled)).values()))
        few = self._rising(holders, rng.choice(ordered))[:: rng.choice((1, -1))]
        return [*few[: up_to(rng, max(1, length // 2))], *(i for i in pool if i not in holders)]

    def budget(self, rng: Random, table: People) -> Q:
        """A real list is mostly several times as long as there are places."""
        few = Q(rng.randint(1, 1 + len(table.members) // 3))
        is_long = len(table.members) > _SHORT and self.domain.allows_budget(table, few)
        return few if is_long and sometimes(rng, 0.5) else super().budget(rng, table)

    def table(self, rng: Random, length: int) -> People:
        rows, names = self.subset(rng, length), self._varied
        unchanged = sometimes(rng, _UNCHANGED)
        for _ in range(length - len(rows) if not unchanged else self.domain.fewest - len(rows)):
            rows.insert(rng.randint(0, len(rows)), self._changed_copy(rng, rng.choice(rows)))
        if unchanged or not names:
            return People.identified(rows, self._columns)
        if sometimes(rng, 0.4):
            for _ in range(up_to(rng, max(1, len(rows) // 2))):
                rows[rng.randrange(len(rows))] = self._changed_copy(rng, rng.choice(rows))
        if sometimes(rng, 0.3):  # One style for a whole column lets its extremes meet.
            name = rng.choice(names)
            source = self._source(rng, self._columns.values[name], len(rows), is_score=True)
            rows = [row | {name: source()} for row in rows]
        if sometimes(rng, 0.3):
            rng.shuffle(rows)
        table = People.identified(rows, self._columns)
        for _ in range(up_to(rng, len(rows))):
            position, name = rng.randrange(len(rows)), rng.choice(names)
            table = table.edited(position, {name: self.other_cell(rng, table, position, name)})
        return table

    def _changed_copy(self, rng: Random, row: Record) -> Record:
        """Someone to compare the original with: the same but for the score or one other cell."""
        columns, names = self._columns, self._varied
        if not names or sometimes(rng, 0.25):
            return row
        name = columns.score if columns.score and sometimes(rng, 0.6) else rng.choice(names)
        return row | {name: rng.choice(columns.sample)[name]}

    def newcomer(self, rng: Random, table: People) -> Record:
        return self._columns.sample[self._pool(rng, 1)[0]]

    def other_cell(self, rng: Random, table: People, position: int, column: str) -> Cell:
        values = self._columns.values[column]
        if sometimes(rng, 0.3):
            return rng.choice(self._columns.sample)[column]
        if marks := rng.choice([*self._landmarks(column), *[[]] * 6]):
            return rng.choice(marks)
        if values.is_labels and sometimes(rng, 0.1) and (unseen := self._unseen_labels(column)):
            return rng.choice(unseen)
        return super().other_cell(rng, table, position, column)

    def _unseen_labels(self, column: str) -> list[str]:
        """Words that the rule lists beside this column's labels. Any other word in its code may be
        no label at all, and a correct quota would then be accused."""
        columns = self._columns
        if (kind := columns.layout.types.get(column)) and kind.categories:
            return []
        lists = (
            words for words in self.hints.lists if any(map(columns.values[column].holds, words))
        )
        words = dict.fromkeys(
            word for words in lists for word in words if word not in columns.names
        )
        return [
            word for word in words if not any(one.holds(word) for one in columns.values.values())
        ]
