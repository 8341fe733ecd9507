"""Reading whom a rule picked: from rows, ids, positions or a mask, in any common container."""

import reprlib
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

from allocators import InputError
from axioms.core.preconditions import assume
from axioms.core.wording import count
from axioms.core.wording import people as persons
from axioms.kinds.people.columns import ID
from axioms.kinds.people.table import People
from axioms.subjects.answers import BadAnswerError

_FORMS = "It must return the winners' rows, their ids, their positions, or a mask of bools."
_MARGIN = 100_000  # Lets a message give the true length, and still stops an endless generator.


def read_winners(answer: Any, people: People, k: int) -> tuple[int, ...]:
    """Their positions in the table as it was given, in rising order and with any repeats."""
    items, size = _items(answer, people), len(people.members)
    if len(items) > size + _MARGIN:
        raise BadAnswerError(f"The rule returned an endless stream for {persons(size)}.")
    kinds = set(map(type, items))
    if kinds == {bool}:
        if len(items) != size:
            raise BadAnswerError(
                f"The rule returned a mask of {count(len(items), 'bool')} for {persons(size)}."
            )
        return tuple(position for position, picked in enumerate(items) if picked)
    if kinds == {int} and 2 < len(items) == size != k and set(items) <= {0, 1}:
        raise BadAnswerError(
            "The rule returned a 0 or 1 for each person, which would be read as positions. "
            "A mask holds True and False."
        )
    return tuple(sorted([_position(item, people) for item in items]))


def _items(answer: Any, people: People) -> list[Any]:
    if not isinstance(answer, list | tuple):
        answer = _unpacked(answer, people)
    items = islice(answer, len(people.members) + _MARGIN + 1)
    return [item.tolist() if type(item).__module__ == "numpy" else item for item in items]


def _unpacked(answer: Any, people: People) -> Iterable[Any]:
    if hasattr(type(answer), "iloc"):
        return _from_frame(answer, people) if answer.ndim == 2 else _from_series(answer, people)
    if type(answer).__module__.startswith("polars"):
        answer = answer.collect() if hasattr(answer, "collect") else answer
        if hasattr(answer, "columns"):
            if ID not in answer.columns:
                raise _without_ids()
            return list(answer[ID])
    if isinstance(answer, Mapping):
        values = [getattr(value, "item", lambda v=value: v)() for value in answer.values()]
        if set(map(type, values)) <= {bool}:
            return [who for who, picked in zip(answer, values, strict=True) if picked]
        if all(isinstance(value, Mapping) for value in values):
            return values
    elif (
        isinstance(answer, Iterable)
        and not isinstance(answer, str | bytes)
        and getattr(answer, "ndim", 1) == 1
    ):
        return answer
    forgot = " Does it lack a return?" if answer is None else ""
    raise BadAnswerError(f"The rule returned {reprlib.repr(answer)}.{forgot} {_FORMS}")


def _from_frame(frame: Any, people: People) -> list[Any]:
    if ID in frame.columns:
        return list(frame[ID].tolist())
    if ID in frame.index.names:
        return list(frame.index.get_level_values(ID))
    known = [name for name in frame.columns if name in people.members[0].row]
    if frame.empty or (known and all(_is_part_of_column(frame[name], people) for name in known)):
        return list(frame.index.get_level_values(-1))
    raise _without_ids()


def _from_series(series: Any, people: People) -> list[Any]:
    """A pandas Series says by its index whom each value is about, however it was sorted."""
    values, index = series.tolist(), series.index.get_level_values(-1).tolist()
    size = len(people.members)
    if set(map(type, values)) == {bool}:
        if len(values) == size and set(index) in (set(range(size)), set(people.positions)):
            return [who for who, picked in zip(index, values, strict=True) if picked]
    elif series.name != ID and _is_part_of_column(series, people):
        could_be_positions = all(type(value) is int and 0 <= value < size for value in values)
        # `scores.nlargest(k)` and `scores.argsort()[:k]` can look alike on a tiny table.
        assume(
            not could_be_positions
            or all(type(i) is str for i in index)
            or set(values) == set(index)
        )
        return list(index)
    return list(values)


def _is_part_of_column(series: Any, people: People) -> bool:
    if series.name not in people.members[0].row:
        return False
    try:
        pairs = zip(series.index.get_level_values(-1).tolist(), series.tolist(), strict=True)
        return all(people.members[_position(i, people)].row[series.name] == v for i, v in pairs)
    except InputError:
        return False


def _without_ids() -> BadAnswerError:
    return BadAnswerError(f"The rule returned a table without the column {ID!r}. {_FORMS}")


def _position(item: Any, people: People) -> int:
    size = len(people.members)
    if type(item) is int or type(item).__name__ == "mpz":
        if not 0 <= item < size:
            raise BadAnswerError(
                f"The rule returned the position {item}, in a table whose rows are 0 to {size - 1}."
            )
        return int(item)
    if isinstance(item, Mapping):
        if ID not in item:
            raise BadAnswerError(f"The rule returned a row without its {ID!r}. {_FORMS}")
        item = item[ID]
    elif not isinstance(item, str):
        item = getattr(item, ID, item)
    if not isinstance(item, str):
        shares = " If those are shares, check it without selects." * hasattr(item, "__float__")
        raise BadAnswerError(f"The rule's answer holds {reprlib.repr(item)}. {_FORMS}{shares}")
    if item not in people.positions:
        raise BadAnswerError(f"The rule picked {reprlib.repr(item)}, who is not in the table.")
    return people.positions[item]
