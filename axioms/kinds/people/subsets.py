"""Tables drawn from a sample: its own rows, which are possible people, and then rows with single
cells changed."""

from random import Random

from axioms.core.randomness import sometimes, up_to
from axioms.kinds.people import landmarks
from axioms.kinds.people.cells import Cell, Record
from axioms.kinds.people.generator import TableGenerator
from axioms.kinds.people.table import People

_UNCHANGED = 0.4  # The part of the tables that are plain subsets.


class SampleGenerator(TableGenerator):
    def __post_init__(self) -> None:
        super().__post_init__()
        known = self._columns.values.values()
        self._novel = [t for t in self.hints.labels if not any(one.holds(t) for one in known)]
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
        cells = rng.choice((named, named, rollovers, [])) or values.spread(rng.choice((12, 50)))
        pairs = landmarks.neighbours(values, cells)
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
        sample, names = self._columns.sample, self._varied
        everyone = range(len(sample))
        if length >= len(sample) or not names:
            return [sample[i] for i in sorted(rng.sample(everyone, min(length, len(sample))))]
        pool = self._pool(rng, 8 * length)
        name = rng.choice(names)
        values = self._columns.values[name]
        by_value: dict[Cell, list[int]] = {}
        for position in pool:
            by_value.setdefault(sample[position][name], []).append(position)

        def each_value() -> list[int]:
            """A rare label, or a gap, is as likely as a common value."""
            rare = sorted(by_value, key=lambda one: (one is not None, len(by_value[one])))
            return [by_value[one][0] for one in rare[: up_to(rng, length)]]

        def neighbours() -> list[int]:
            """Ties and near ties."""
            filled = [one for one in by_value if one is not None]
            ordered = [i for one in sorted(filled, key=values.rank) for i in by_value[one]]
            start = rng.randrange(max(1, len(ordered) - length))
            return ordered[start : start + rng.randint(2, max(2, length))]

        first = rng.choice((each_value, neighbours))() if sometimes(rng, 0.5) else []
        return [sample[i] for i in sorted(list(dict.fromkeys([*first, *pool]))[:length])]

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
        # If the code names some of a column's labels, its other words may be labels too.
        named = values.is_labels and any(map(values.holds, self.hints.labels))
        kind = self._columns.layout.types.get(column)
        if named and self._novel and not (kind and kind.categories) and sometimes(rng, 0.1):
            return rng.choice(self._novel)
        return super().other_cell(rng, table, position, column)
