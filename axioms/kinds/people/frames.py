"""Between the user's kind of table and plain cells, so that types and the index survive."""

import operator
import re
import reprlib
from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

import msgspec

from allocators import InputError
from allocators.errors import require
from axioms.kinds.people.cells import STORED_AS_TEXT, Cell, Nested, Record, cell, stored

FRAMES = {"records": "", "pandas": "pandas", "polars": "tables"}
"""What a rule can receive, and the extra that brings the library."""

MAX_COLUMNS = 1_000
MAX_CELLS = 20_000_000

_UNNAMED = "(index)"
_PLAIN_TYPES = {
    "pandas": {
        "int": "int64",
        "float": "float64",
        "bool": "bool",
        "str": "str",
        "date": "datetime64[us]",
        "datetime": "datetime64[us]",
        "timedelta": "timedelta64[us]",
    },
    "polars": {
        "int": "Int64",
        "float": "Float64",
        "bool": "Boolean",
        "str": "String",
        "date": "Date",
        "datetime": "Datetime[us]",
        "timedelta": "Duration[us]",
    },
}
_WITH_GAPS = {"i": "float64", "u": "float64", "b": "object"}  # As pandas reads such columns.


class ColumnType(msgspec.Struct, frozen=True, omit_defaults=True):
    dtype: str = ""
    """As the table's library names it. If it is empty, the library chooses."""
    cells: str = ""
    """A key of `STORED_AS_TEXT`, if JSON cannot hold the cells."""
    categories: tuple[Any, ...] | None = None
    ordered: bool = False
    nan: bool = False
    """Whether a gap among Python objects is NaN, and not None."""

    def without_dtype(self) -> "ColumnType":
        """What is left of it for another library."""
        return ColumnType("", self.cells, self.categories, self.ordered)

    def read(self, value: Cell) -> Cell:
        """A stored cell as what it stands for."""
        try:
            return STORED_AS_TEXT[self.cells](value) if self.cells and type(value) is str else value
        except (ValueError, ArithmeticError, KeyError):
            raise InputError(f"{value!r} is not a {self.cells}.") from None

    def fits(self, cells: Iterable[Cell]) -> bool:
        """Whether the dtype would hold these cells as they are."""
        kinds, dtype = set(map(type, cells)) - {type(None)}, self.dtype.lower()
        allowed: dict[str, set[type]] = {
            "int": {int},
            "uint": {int},
            "float": {int, float},
            "bool": {bool},
            "str": {str},
        }
        pattern = next((name for name in allowed if re.match(f"{name}(?!erval|uct)", dtype)), None)
        return pattern is None or kinds <= allowed[pattern]


def usual_type(frame: str, cells: Iterable[Cell]) -> ColumnType:
    """What the library would make of a whole column of such cells."""
    examples = {type(one).__name__: one for one in cells}
    gaps = "NoneType" in examples
    kinds = examples.keys() - {"NoneType"}
    kind = "float" if kinds == {"int", "float"} else kinds.pop() if len(kinds) == 1 else ""
    dtype = _PLAIN_TYPES.get(frame, {}).get(kind, "")
    if frame == "pandas" and gaps and kind in ("int", "bool"):
        dtype = _WITH_GAPS[kind[0]]
    if isinstance(example := examples.get(kind), datetime) and example.tzinfo:
        dtype = ""
    return ColumnType(dtype, kind if kind in STORED_AS_TEXT else "")


@dataclass(frozen=True)
class TableLayout:
    """All that a table is, but for its cells."""

    frame: str = "records"
    types: Mapping[str, ColumnType] = field(default_factory=dict)
    index: Mapping[str, str | None] = field(default_factory=dict)
    """The cells of a row that are its label in pandas, each with the name of its level."""

    def build(self, rows: Sequence[Record]) -> Any:
        """A fresh table, which the rule may change."""
        if self.frame == "records" or Nested in map(type, chain(*map(dict.values, rows))):
            return self._built(rows)
        # The same rows often come several times running, and a copy costs a tenth of a frame.
        last, frame = vars(self).get("_last", ((), None))
        if len(last) != len(rows) or not all(map(operator.is_, last, rows)):
            vars(self)["_last"] = _, frame = tuple(rows), self._built(rows)
        return frame.copy() if self.frame == "pandas" else frame.clone()

    def __reduce__(self) -> tuple[Any, ...]:
        return TableLayout, (self.frame, self.types, self.index)

    def _built(self, rows: Sequence[Record]) -> Any:
        names = list(rows[0])
        if self.frame == "records" and not self.types:
            return list(map(dict, rows))
        columns = {name: self._objects(name, [row[name] for row in rows]) for name in names}
        if self.frame == "records":
            return [
                dict(zip(names, row, strict=True)) for row in zip(*columns.values(), strict=True)
            ]
        library, plain = require(self.frame, FRAMES[self.frame]), ColumnType()
        make = _pandas_column if self.frame == "pandas" else _polars_column
        made = {n: make(library, cells, self.types.get(n, plain)) for n, cells in columns.items()}
        if self.frame == "polars":
            return library.DataFrame(made)
        frame = library.DataFrame(made, copy=False)
        return (
            frame.set_index([*self.index]).rename_axis([*self.index.values()])
            if self.index
            else frame
        )

    def _objects(self, name: str, cells: list[Cell]) -> list[Any]:
        if Nested in map(type, cells):
            cells = [deepcopy(one.value) if type(one) is Nested else one for one in cells]
        if name in self.types and self.types[name].nan:
            return [float("nan") if one is None else one for one in cells]
        return cells


def _categories(cells: Sequence[Cell], kind: ColumnType) -> tuple[Cell, ...]:
    """With any placeholders among the cells."""
    return tuple(dict.fromkeys([*(kind.categories or ()), *(c for c in cells if c is not None)]))


@lru_cache(maxsize=4 * MAX_COLUMNS)
def _pandas_dtype(
    pandas: Any, name: str, categories: tuple[Cell, ...] | None, ordered: bool
) -> Any:
    if categories is not None:
        return pandas.CategoricalDtype(list(categories), ordered)
    try:
        dtype = pandas.api.types.pandas_dtype(name)
    except TypeError:
        raise InputError(f"pandas has no type {name!r}.") from None
    return pandas.api.types.pandas_dtype(object) if dtype.kind == "U" else dtype


def _pandas_column(pandas: Any, cells: list[Cell], kind: ColumnType) -> Any:
    import numpy

    if kind.categories is not None:
        categories = _categories(cells, kind)
        dtype = _pandas_dtype(pandas, "", categories, kind.ordered)
        codes = dict(zip(categories, range(len(categories)), strict=True))
        return pandas.Categorical.from_codes([codes.get(one, -1) for one in cells], dtype=dtype)
    if not kind.dtype:
        return cells
    dtype = _pandas_dtype(pandas, kind.dtype, None, False)
    if not isinstance(dtype, numpy.dtype):
        return pandas.array(cells, dtype)
    if None in cells and dtype.kind in _WITH_GAPS:
        dtype = numpy.dtype(_WITH_GAPS[dtype.kind])
    # A frame would infer another type for a bare array of objects.
    return pandas.Series(cells, dtype=object) if dtype.kind == "O" else numpy.array(cells, dtype)


def _polars_column(polars: Any, cells: list[Cell], kind: ColumnType) -> Any:
    if kind.categories is not None and kind.dtype != "Categorical":
        dtype = polars.Enum(list(map(str, _categories(cells, kind))))
        return polars.Series([one if one is None else str(one) for one in cells], dtype=dtype)
    name, *parameters = re.split(r"\[|, ", kind.dtype.removesuffix("]"))
    if not name:
        return polars.Series(cells, strict=False)
    made = getattr(polars.datatypes, name, None)
    if not (isinstance(made, type) and issubclass(made, polars.DataType)):
        raise InputError(f"polars has no type {name!r}.")
    dtype = made(*(int(one) if one.isdigit() else one for one in parameters))
    return polars.Series(cells, dtype=dtype, strict=False)


class Given(NamedTuple):
    """A table as it came, column by column."""

    cells: dict[str, list[Cell]]
    layout: TableLayout
    notes: tuple[str, ...] = ()
    """What the user should know about how a file was read."""

    @property
    def length(self) -> int:
        return len(next(iter(self.cells.values())))


def read_given(table: Any) -> Given:
    """From a pandas or polars frame, or a list of dicts. Raises InputError."""
    if hasattr(table, "collect") and type(table).__module__.startswith("polars"):
        table = table.collect()
    if hasattr(table, "to_dicts"):
        _within_limits(*table.shape)
        cells = {one.name: _cells(one.name, one.to_list()) for one in table.get_columns()}
        types = {name: _polars_type(dtype, cells[name]) for name, dtype in table.schema.items()}
        return Given(cells, TableLayout("polars", types))
    if hasattr(table, "iloc") and table.ndim == 2:
        return _from_pandas(table)
    if not isinstance(table, Iterable) or isinstance(table, str | Mapping):
        raise InputError(
            f"A rule that picks people takes a list of dicts or a frame, not {reprlib.repr(table)}."
        )
    rows = list(table)
    for number, row in enumerate(rows, start=1):
        if not isinstance(row, Mapping):
            raise InputError(f"Row {number} is {reprlib.repr(row)}, not a dict.")
        if row.keys() != rows[0].keys():
            raise InputError(f"Row {number} has other columns than row 1.")
    _within_limits(len(rows), len(rows[0]) if rows else 0)
    given = {name: [row[name] for row in rows] for name in rows[0]}
    cells = {name: _cells(name, values) for name, values in given.items()}
    types = {name: _objects_type("", given[name], cells[name]) for name in cells}
    return Given(cells, TableLayout("records", types))


def _within_limits(rows: int, columns: int) -> None:
    if not (rows and columns):
        raise InputError("A table needs at least one person, and this one is empty.")
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise InputError(
            f"A table may have up to {MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells, and this one "
            f"has {rows:,} rows of {columns:,} columns."
        )


def _cells(name: object, values: Iterable[Any]) -> list[Cell]:
    if not isinstance(name, str):
        raise InputError(f"A column's name is text, not {name!r}.")
    cells: list[Cell] = []
    try:
        for value in values:
            cells.append(cell(value))
    except InputError as error:
        raise InputError(f"Row {len(cells) + 1}, column {name!r}: {error}") from None
    return cells


def _objects_type(dtype: str, given: Sequence[Any], cells: Sequence[Cell]) -> ColumnType:
    nan = None in cells and isinstance(given[cells.index(None)], float)
    return ColumnType(dtype, usual_type("", cells).cells, nan=nan and dtype in ("", "object"))


def _from_pandas(frame: Any) -> Given:
    _within_limits(*frame.shape)
    for name in frame.columns[frame.columns.duplicated()]:
        raise InputError(f"The table has two columns {name!r}.")
    columns, index = dict(frame.items()), dict[str, str | None]()
    if frame.index.names != [None] or frame.index.tolist() != list(range(len(frame))):
        for level, name in enumerate(frame.index.names):
            key = _UNNAMED if name is None else str(name)
            while key in columns:
                key = f"({key})"
            columns[key], index[key] = frame.index.get_level_values(level), name and str(name)
    cells, types = {}, {}
    for name, column in columns.items():
        dtype = column.dtype
        given = list(column.to_numpy()) if dtype == "float32" else column.tolist()
        cells[name] = _cells(name, given)
        types[name] = _objects_type(str(dtype), given, cells[name])
        if hasattr(dtype, "categories"):
            categories = tuple(_cells(name, dtype.categories.tolist()))
            types[name] = ColumnType("", types[name].cells, categories, bool(dtype.ordered))
    return Given(cells, TableLayout("pandas", types, index))


def _polars_type(dtype: Any, cells: Sequence[Cell]) -> ColumnType:
    name = type(dtype).__name__
    if name == "Enum":
        return ColumnType(categories=tuple(dtype.categories.to_list()), ordered=True)
    parts = (getattr(dtype, one, None) for one in ("time_unit", "time_zone", "precision", "scale"))
    if parameters := [str(one) for one in parts if one is not None]:
        name += f"[{', '.join(parameters)}]"
    return ColumnType("" if dtype.is_nested() else name, usual_type("", cells).cells)


def stored_type(kind: ColumnType) -> Any:
    """As JSON: the bare dtype, if there is no more to say."""
    if kind == ColumnType(kind.dtype):
        return kind.dtype
    categories = kind.categories and tuple(map(stored, kind.categories))
    fields = msgspec.to_builtins(msgspec.structs.replace(kind, categories=categories))
    return {name: list(one) if type(one) is tuple else one for name, one in fields.items()}
