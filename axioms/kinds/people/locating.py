"""Finding the row that one item of an answer names: by id, position, index label or content."""

import reprlib
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from axioms.core.preconditions import assume
from axioms.kinds.people.cells import Cell
from axioms.kinds.people.table import People
from axioms.subjects.answers import BadAnswerError

POSITIONS = ""
"""Among the ways to read an int. Each of the others is the name of a column of ids."""

FORMS = "It must return the winners' rows, their ids, their positions, or a mask of bools."


def to_say(returns: str) -> str:
    return f'say returns="{returns}" or --returns {returns}'


class KnownRow(NamedTuple):
    """Someone whom the answer names beyond doubt."""

    position: int


def is_series(answer: Any) -> bool:
    return hasattr(type(answer), "iloc") and answer.ndim == 1


def by_index(index: Any, known: Mapping[str, list[Cell]], people: People) -> list[int] | None:
    """The rows that a pandas index names, if most of the `known` columns bear that out."""
    columns = people.columns
    for key in columns.keys:
        if (name := columns.layout.index.get(key, key)) is not None and name in index.names:
            return [by_id(id, people, key) for id in index.get_level_values(name).tolist()]
    labels = index.get_level_values(-1).tolist()
    for way in [*(key for key in columns.keys if key in columns.layout.index), POSITIONS]:
        try:
            rows = [position_of(label, people, way) for label in labels]
        except BadAnswerError:
            continue
        agree = sum([people.members[i].row[n] for i in rows] == cells for n, cells in known.items())
        if agree == len(known) or (way != POSITIONS and 2 * agree > len(known)):
            return rows
    return None


def by_content(known: Mapping[str, list[Cell]], people: People) -> list[int] | None:
    """For rows that have lost their index. If two people are alike, the case cannot be judged."""
    if people.columns.id not in people.columns.layout.index:
        return None
    places: dict[tuple[Cell, ...], list[int]] = {}
    for position, person in enumerate(people.members):
        places.setdefault(tuple([person.row[name] for name in known]), []).append(position)
    matches = [places.get(row, []) for row in zip(*known.values(), strict=True)]
    if not all(matches):
        return None
    assume(all(len(one) == 1 for one in matches))
    return [one[0] for one in matches]


def position_of(item: Any, people: People, way: str) -> int:
    """`way` says how to read an int."""
    if type(item) is KnownRow:
        return item.position
    size, columns = len(people.members), people.columns
    if type(item) is int or type(item).__name__ == "mpz":
        if way != POSITIONS:
            return by_id(item, people, way)
        if not 0 <= item < size:
            raise BadAnswerError(
                f"The rule returned the position {item}, in a table whose rows are 0 to {size - 1}."
            )
        return int(item)
    if isinstance(item, Mapping) or is_series(item):
        if (key := next((key for key in columns.keys if key in item), None)) is None:
            raise BadAnswerError(f"The rule returned a row without its {columns.id!r}. {FORMS}")
        return by_id(item[key], people, key)
    if not isinstance(item, str) and hasattr(item, columns.id):
        return by_id(getattr(item, columns.id), people, columns.id)
    if type(item) is tuple and len(item) == len(columns.layout.index) > 1:
        return position_of(dict(zip(columns.layout.index, item, strict=True)), people, way)
    model = people.members[0].id
    if type(item) is float and way == columns.id and item in people.positions:
        return people.positions[item]  # A row of numbers holds its int id as a float.
    if isinstance(item, str) or type(item) is type(model):
        text = (key for key in columns.keys if type(people.members[0].row[key]) is type(item))
        return by_id(
            item, people, next((k for k in text if item in people.positions_by_key[k]), columns.id)
        )
    hint = ""
    if hasattr(item, "__float__") and not hasattr(item, "__len__"):
        hint = f" If those are chances, {to_say('chances')}. If shares, check it without selects."
    elif isinstance(item, Iterable):
        hint = ' If the winners are one part of it, take that, as in --call "rule(people, k)[0]".'
    raise BadAnswerError(f"The rule's answer holds {reprlib.repr(item)}. {FORMS}{hint}")


def by_id(id: Any, people: People, key: str) -> int:
    ids = people.positions_by_key[key]
    try:
        found = ids.get(id)
    except TypeError:
        found = None
    if found is None and type(id) is str:  # A program prints an int id as text.
        found = people.positions_by_text[key].get(id)
    if found is None:
        raise BadAnswerError(f"The rule picked {reprlib.repr(id)}, who is not in the table.")
    return found
