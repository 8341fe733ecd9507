"""A column as plain Python values, for a user's code: numbers as numbers, and gaps as None."""

import numpy as np

from allocators import InputError
from axioms.declarations import Cell
from fairaxioms.tables.numbers import read_numbers
from fairaxioms.tables.table import Table

_GAPS = ["", "na", "n/a", "nan", "null", "none", "#n/a"]
_NUMERIC = r"^[+\-\u2212]?[\d.,'\u2019\s]*\d\.?([eE][+-]?\d+)?\s?%?$"
# A postcode or a file number, which would lose its zeros, or a date with points.
_CODE = r"^0[0-9]+$|^[0-9]{1,2}\.[0-9]{1,2}\.[0-9]{4}$"
_WHOLE = r"^[+-]?[0-9]+$"


def guessed(table: Table, position: int) -> tuple[list[Cell], str | None]:
    """The cells, and if they are text although most look like numbers, the reason."""
    texts = table.text(position).str.strip_chars()
    words = texts.str.to_lowercase()
    present, doubt = words.filter(~words.is_in(_GAPS)), None
    if len(present) and present.is_in(["true", "false"]).all():
        return [{"true": True, "false": False}.get(word) for word in words], None
    numeric = present.str.contains(_NUMERIC)
    if 2 * numeric.sum() > len(present) and not present.str.contains(_CODE).any():
        try:
            return as_numbers(table, position), None
        except InputError as error:
            doubt = str(error)
    return [text or None for text in texts], doubt


def as_numbers(table: Table, position: int) -> list[Cell]:
    """Ints if all are written as whole numbers, and otherwise floats."""
    stored, title = table.stored(position), table.header[position]
    column = Table(table.source, [title], table.row_numbers, lambda _: stored)
    column.decimal_commas_likely = table.decimal_commas_likely
    present = ~column.column(title).str.to_lowercase().is_in(_GAPS).to_numpy()
    cells: list[Cell] = [None] * len(table)
    if not present.any():
        return cells
    numbers = read_numbers(column := column.where(present), title)
    values: list[Cell] = numbers.floats.tolist()
    if numbers.texts.str.contains(_WHOLE).all():
        values = [int(text) for text in numbers.texts]
    elif not np.isfinite(numbers.floats).all():
        row = int(np.isinf(numbers.floats[numbers.of_row]).argmax())
        raise column.error(row, title, "the number is too large.")
    for row, spelling in zip(np.flatnonzero(present).tolist(), numbers.of_row, strict=True):
        cells[row] = values[spelling]
    return cells
