"""Reading a rule's answer: winners, a ranking, a column of marks or chances, in any container."""

import numbers
import reprlib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import compress, islice
from typing import Any, NamedTuple

from allocators import InputError, Q
from allocators.errors import unknown_name
from allocators.numbers import ZERO
from axioms.core.preconditions import assume
from axioms.core.wording import count, subject
from axioms.core.wording import people as persons
from axioms.kinds.people.cells import Cell, cell, is_number
from axioms.kinds.people.locating import (
    FORMS,
    POSITIONS,
    KnownRow,
    by_content,
    by_id,
    by_index,
    is_series,
    position_of,
    to_say,
)
from axioms.kinds.people.table import People
from axioms.kinds.people.values import Values, means_yes
from axioms.subjects.answers import BadAnswerError, read_share

RETURNS = ("winners", "ids", "positions", "ranking", "chances", "column:NAME")
_MARGIN = 100_000  # Lets a message give the true length, and still stops an endless generator.


def read_returns(given: object) -> str:
    form, colon, name = str(given).partition(":")
    if form.lower() + (":NAME" if colon and name else colon) not in RETURNS:
        raise unknown_name("value of returns", given, RETURNS)
    return form.lower() + colon + name


class AnswerReader(NamedTuple):
    returns: str = "winners"
    ints: frozenset[str] | None = None
    """The ways to read an int that the rule's answers have not ruled out."""

    def winners(self, answer: Any, given: Any, people: People, k: int) -> tuple[int, ...]:
        """Their positions, in rising order and with any repeats. The rule was `given` a table."""
        if self.returns.startswith("column:"):
            return _marked(given if answer is None else answer, self.returns[7:], people)
        readings = self.readings(answer, people, k)
        first, *others = readings.values()
        if any(other != first for other in others):
            raise BadAnswerError(
                f"The rule returned {reprlib.repr(answer)}, which may be ids or positions. "
                f'{to_say("ids").capitalize()}, or else "positions".'
            )
        return first

    def readings(self, answer: Any, people: People, k: int) -> dict[str, tuple[int, ...]]:
        """The winners under each way to read an int that makes sense of the answer."""
        items, size = _items(answer, people), len(people.members)
        ways, kinds = self.ways(people), set(map(type, items))
        if self.returns == "ranking":
            if bool in kinds:
                raise BadAnswerError("The rule returned a mask of bools, which is no ranking.")
            items = items[:k]
        elif kinds == {bool}:
            if len(items) != size:
                raise BadAnswerError(
                    f"The rule returned a mask of {count(len(items), 'bool')} for {persons(size)}."
                )
            return dict.fromkeys(ways, tuple(compress(range(size), items)))
        elif k < len(items) == size:
            _refuse_one_for_each(answer, items, people)
        if kinds == {dict}:  # The usual answer on records, which a long lottery gives often.
            id, positions = people.columns.id, people.positions
            with suppress(KeyError, TypeError):
                return dict.fromkeys(ways, tuple(sorted([positions[row[id]] for row in items])))
        found, errors = {}, []
        for way in ways:
            try:
                found[way] = tuple(sorted([position_of(item, people, way) for item in items]))
            except BadAnswerError as error:
                errors.append(error)
        if not found:
            raise BadAnswerError(f"{errors[0]}{_other_ids(items, people)}")
        return found

    def ways(self, people: People) -> list[str]:
        row = people.members[0].row
        ids = [key for key in people.columns.keys if is_number(row[key])]
        if self.returns == "ids":
            ids = ids or [people.columns.id]
        ways = [*ids * (self.returns != "positions"), *[POSITIONS] * (self.returns != "ids")]
        return [way for way in ways if self.ints is None or way in self.ints] or ways

    def chances(self, answer: Any, people: People) -> tuple[list[Any], Q]:
        """Each person's exact chance, and the precision of the floats that held them."""
        size, shares, roundoff = len(people.members), [], ZERO
        if isinstance(answer, Mapping):
            places = (position_of(id, people, self.ways(people)[0]) for id in answer)
            by_position = dict(zip(places, answer.values(), strict=True))
            given = [by_position.get(position, 0) for position in range(size)]
        elif is_series(answer) and len(answer) == size:
            order = by_index(answer.index, {}, people) or range(size)
            given = [one for _, one in sorted(zip(order, answer.to_numpy(), strict=True))]
        elif isinstance(answer, Iterable) and len(getattr(answer, "shape", [0])) == 1:
            given = list(islice(answer, size + _MARGIN))
        else:
            given = []
        if len(given) != size:
            raise BadAnswerError(
                f"The rule returned {reprlib.repr(answer)}, which is not one chance for each of "
                f"{persons(size)}."
            )
        for person, chance in zip(people.members, given, strict=True):
            try:
                share, precision = read_share(chance)
            except (ArithmeticError, TypeError, ValueError):
                raise BadAnswerError(
                    f"The rule returned {reprlib.repr(chance)} for {subject(person)}, which is not "
                    "a finite number."
                ) from None
            shares.append(share)
            roundoff = max(roundoff, precision)
        return shares, roundoff


def _are_marks(items: Sequence[Any]) -> bool:
    return all(type(item) in (int, float) and item in (0, 1) for item in items)


def _not_a_mask() -> BadAnswerError:
    return BadAnswerError(
        "The rule returned a 0 or 1 for each person, which would be read as positions. "
        f"A mask holds True and False. For numbers, {to_say('chances')}."
    )


def _refuse_one_for_each(answer: Any, items: Sequence[Any], people: People) -> None:
    """An answer about everyone, although not everyone can win."""
    if len(items) > 2 and _are_marks(items):
        raise _not_a_mask()
    for name, cells in (_columns(answer) or {}).items():
        if name not in people.columns.names and Values.seen(list(cells)).as_privilege():
            raise BadAnswerError(
                f"The rule returned every row, with a new column {name!r}. If that marks the "
                f"winners, {to_say(f'column:{name}')}."
            )


def _other_ids(items: Sequence[Any], people: People) -> str:
    plain = [item for item in items if type(item) in (int, str)]
    for name in people.columns.editable if plain else ():
        cells = {person.row[name] for person in people.members}
        if cells.issuperset(plain) and len(cells) == len(people.members):
            return f' If those are from the column {name!r}, say id="{name}" or --id {name}.'
    return ""


class _Lazily(Mapping[str, list[Cell]]):
    """The columns of a frame as cells. Most are never asked for."""

    def __init__(self, frame: Any) -> None:
        self._frame = frame

    def __getitem__(self, name: str) -> list[Cell]:
        return list(map(cell, self._frame[name].to_list()))

    def __contains__(self, name: object) -> bool:
        return name in self._frame.columns

    def __iter__(self) -> Any:
        return iter(self._frame.columns)

    def __len__(self) -> int:
        return len(self._frame.columns)


def _columns(answer: Any) -> Mapping[str, list[Cell]] | None:
    """If the answer is a table."""
    if hasattr(type(answer), "columns"):
        return _Lazily(answer.collect() if hasattr(type(answer), "collect") else answer)
    if isinstance(answer, list | tuple) and answer and all(isinstance(r, Mapping) for r in answer):
        names = dict.fromkeys(name for row in answer for name in row)
        return {name: [cell(row.get(name)) for row in answer] for name in names}
    return None


def _marked(table: Any, name: str, people: People) -> tuple[int, ...]:
    columns = _columns(table)
    if columns is None or name not in columns:
        if isinstance(table, list) and not table:
            return ()
        what = reprlib.repr(table) if columns is None else f"a table with {', '.join(columns)}"
        raise BadAnswerError(f"The rule returned {what}, and no column {name!r}.")
    if not Values.seen(marks := columns[name]).as_privilege():
        raise BadAnswerError(
            f"The column {name!r} holds {reprlib.repr(list(dict.fromkeys(marks)))}. Marks are "
            "true or false, yes or no, or 1 or 0."
        )
    rows = [position_of(item, people, POSITIONS) for item in _items(table, people)]
    return tuple(sorted(compress(rows, map(means_yes, marks))))


def _items(answer: Any, people: People) -> list[Any]:
    if not isinstance(answer, list | tuple):
        answer = _unpacked(answer, people)
    most = len(people.members) + _MARGIN
    if len(items := list(islice(answer, most + 1))) > most:
        raise BadAnswerError(f"The rule returned an endless stream for {persons(people.size)}.")
    return [item.tolist() if type(item).__module__ == "numpy" else item for item in items]


def _unpacked(answer: Any, people: People) -> Iterable[Any]:
    if (columns := _columns(answer)) is not None:
        return _from_frame(answer, columns, people)
    name = answer.name if hasattr(answer, "to_list") else None
    # A mask may bear the name too, as `people.id.isin(winners)` does.
    if name in people.columns.keys and "bool" not in str(answer.dtype).lower():
        ids, everyone = answer.to_list(), people.positions_by_key[name]
        if len(ids) == len(everyone) and _are_marks(ids) and {*ids} != {*everyone}:
            raise _not_a_mask()
        return [KnownRow(by_id(one, people, name)) for one in ids]
    if is_series(answer):
        return _from_series(answer, people)
    if isinstance(answer, Mapping):
        values = [getattr(value, "item", lambda v=value: v)() for value in answer.values()]
        if set(map(type, values)) <= {bool}:
            return list(compress(answer, values))
        if all(isinstance(value, Mapping) for value in values):
            return values
    elif (
        isinstance(answer, Iterable)
        and not isinstance(answer, str | bytes)
        and getattr(answer, "ndim", 1) == 1
    ):
        return answer
    hint = " Does it lack a return?" if answer is None else ""
    if isinstance(answer, Mapping) and all(isinstance(v, numbers.Real) for v in answer.values()):
        hint = f" If those are chances, {to_say('chances')}."
    raise BadAnswerError(f"The rule returned {reprlib.repr(answer)}.{hint} {FORMS}")


def _from_frame(frame: Any, columns: Mapping[str, list[Cell]], people: People) -> list[Any]:
    for key in people.columns.keys:
        if key in columns:
            return [KnownRow(by_id(id, people, key)) for id in columns[key]]
    known = {name: columns[name] for name in people.columns.names if name in columns}
    if not known and len(columns) == 1 and _is_unnamed(name := next(iter(columns))):
        return columns[name]  # `DataFrame(winners)` is only a wrapper.
    index = getattr(frame, "index", None)
    if index is not None and (known or len(frame) == 0 or index.names != [None]):
        found = by_index(index, known, people)
        found = by_content(known, people) if found is None and known else found
        if found is not None:
            return list(map(KnownRow, found))
    raise BadAnswerError(
        f"The rule returned a table without the column {people.columns.id!r}. {FORMS}"
    )


def _is_unnamed(title: object) -> bool:
    """Whether it is what pandas or polars calls a first column that was given no name."""
    return title in (0, "column_0")


def _from_series(series: Any, people: People) -> list[Any]:
    """A pandas Series says by its index whom each value is about, however it was sorted."""
    values, size = series.tolist(), len(people.members)
    if set(map(type, values)) == {bool}:
        rows = by_index(series.index, {}, people) if len(values) == size else None
        if rows is not None and len(set(rows)) == size:
            return list(map(KnownRow, compress(rows, values)))
    elif series.name in people.columns.names:
        cells = list(map(cell, values))
        rows = by_index(series.index, {series.name: cells}, people)
        could_be_positions = all(type(value) is int and 0 <= value < size for value in values)
        if rows is None:
            if could_be_positions and (rows := by_index(series.index, {}, people)):
                _refuse_ranks(rows, size)
        elif could_be_positions and _is_slice(rows, size) and {*values} != {*rows}:
            # `ranks.nsmallest(k)` and `scores.argsort()[:k]` look alike if the values are in order.
            is_own = cells == [people.members[row].row[series.name] for row in rows]
            assume(not is_own and values not in (sorted(values), sorted(values, reverse=True)))
        else:
            return list(map(KnownRow, rows))
    return list(values)


def _is_slice(rows: list[int], size: int) -> bool:
    """Whether they are the first or the last rows of the table, as the labels of an argsort are."""
    return sorted(rows) in (list(range(len(rows))), list(range(size - len(rows), size)))


def _refuse_ranks(rows: list[int], size: int) -> None:
    """Small ints under the labels of scattered rows are about those rows, and are no positions."""
    if not _is_slice(rows, size):
        raise BadAnswerError(
            "The rule returned a Series of small ints. If its index holds the winners, return its "
            ".index. If its values do, return its .tolist()."
        )


def read_mask(mask: Any, table: Any, people: People) -> tuple[bool, ...]:
    """What the function `eligible` gave for this table. A gap counts as no."""
    if type(mask).__name__ == "Expr":
        mask = table.select(mask).to_series()
    if is_series(mask) and len(mask) == len(table) and not mask.index.equals(table.index):
        mask = mask.reindex(table.index)
    if not isinstance(mask, Iterable) or isinstance(mask, str) or _columns(mask) is not None:
        raise InputError(f"eligible must give one bool for each person, not {reprlib.repr(mask)}.")
    cells, size = list(map(cell, mask)), len(people.members)
    if len(cells) != size:
        raise InputError(
            f"eligible gave a mask of {count(len(cells), 'bool')} for {persons(size)}."
        )
    if not set(cells) <= {True, False, None}:
        raise InputError("eligible must give True or False for each person, and gave other values.")
    return tuple(map(bool, cells))
