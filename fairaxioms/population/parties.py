"""From a table of names and sizes to the parties among which seats are divided."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from allocators import InputError, exact
from allocators.numbers import is_whole
from axioms.declarations import Claimant, Parties
from axioms.reporting import listing
from fairaxioms.population.identifiers import id_column
from fairaxioms.population.lookalikes import label_key
from fairaxioms.tables.arrays import Integers
from fairaxioms.tables.frames import as_table
from fairaxioms.tables.header import TOTAL_LABEL, TOTAL_WORD
from fairaxioms.tables.numbers import read_numbers
from fairaxioms.tables.table import Table

MAX_DIGITS = 18  # of k, so that a column of seats fits in 64 bits

# For each decimal mark, a whole number that shows the other mark to separate thousands.
_SHOWS_THE_MARK = {
    ".": r"^\d{1,3}(,\d{3}){2,}$|^[1-9]\d{0,2},([1-9]\d\d|0[1-9]\d|00[1-9])$",
    ",": r"^\d{1,3}(\.\d{3}){2,}$",
}
_NUMBER = r"^[\d\s.,'%+-]*$"
# In lowest terms, a size as small as the 5 of 50, 30 and 20 may well equal the rest by chance.
_BEYOND_CHANCE = 1_000


@dataclass(frozen=True, eq=False)
class PartyTable:
    sizes: dict[str, int]  # by name, in the table's order; a size may be 0
    table: Table
    rows: Integers  # each party's index in the table, which may also have a row of totals
    warnings: tuple[str, ...]

    @property
    def instance(self) -> Parties:
        """What a check puts to the rule, which is never asked about a size of 0."""
        return Parties(Claimant(name, size) for name, size in self.sizes.items() if size)

    def audit_warnings(self) -> list[str]:
        empty = listing([repr(name) for name, size in self.sizes.items() if not size])
        return [*self.warnings, *[f"Left out, for a size of 0: {empty}."] * bool(empty)]


def load_parties(
    data: object,
    *,
    size: str = "size",
    id: str | None = None,
    exact_labels: bool = False,
    sheet: str | int | None = None,
) -> PartyTable:
    """Read a file or frame with a row for each party. `id` is the column of names."""
    if not isinstance(size, str) or not isinstance(id, str | None):
        raise InputError("Name columns with text: a frame's column 0 is '0'.")
    needed = [(size, "--size"), *([] if id is None else [(id, "--id")])]
    table = as_table(data, [name for name, _ in needed], sheet=sheet, with_totals=True)
    table.require(needed)
    sizes, warnings = _read_sizes(table, size), list(table.notes)
    is_party = np.ones(len(table), dtype=bool)
    if (total := _row_of_totals(table, sizes)) is not None:
        is_party[total] = False
        del sizes[total]
        warnings.append(f"{_place(table, total)} is a row of totals, and was left out.")
    if not any(sizes):
        raise InputError(f"{table.source} has nobody in it: every size is 0.")
    parties = table.where(is_party)
    position = _name_column(parties, size) if id is None else table.position(id)
    names = _read_names(parties, position, exact_labels)
    if total is None:
        warnings += _doubt_unlabelled_total(table, names, sizes)
    by_name = dict(zip(names, sizes, strict=True))
    return PartyTable(by_name, table, np.flatnonzero(is_party), tuple(warnings))


def read_house(k: object) -> int:
    """Only plain digits pass, since 1.000 could be one seat or a thousand."""
    digits = str(k).strip() if isinstance(k, str) else str(k).removesuffix(".0")
    if not digits.isdecimal() or len(digits) > MAX_DIGITS:
        raise InputError(
            f"k is a whole number of seats, in at most {MAX_DIGITS} digits and with no "
            f"separator, not {k}."
        )
    return int(digits)


def _read_sizes(table: Table, name: str) -> list[int]:
    cells = table.column(name)
    marks = [mark for mark, sign in _SHOWS_THE_MARK.items() if cells.str.contains(sign).any()]
    numbers = read_numbers(table, name, mark=marks[0] if len(marks) == 1 else None, whole=True)
    sizes = [exact(text) for text in numbers.texts.gather(numbers.of_row)]
    for row, size in enumerate(sizes):
        if size < 0 or not is_whole(size):
            raise table.error(row, name, f"a size is a whole number from 0 up, not {cells[row]}.")
    return list(map(int, sizes))


def _row_of_totals(table: Table, sizes: Sequence[int]) -> int | None:
    """The largest row, if it has a word such as "total" in it. Its size must bear that out."""
    largest, total = max(sizes), sum(sizes)
    for position in range(len(table.header)):
        says_total = table.text(position).str.contains(TOTAL_WORD)
        if says_total.all():  # Official tables have columns such as sex or age that all say so.
            continue
        for row in says_total.arg_true():
            if 2 * sizes[row] == total:
                return int(row)
            if sizes[row] == largest:
                raise InputError(
                    f"{_place(table, row)} looks like a row of totals, but its size is "
                    f"{largest:,}, and the others add up to {total - largest:,}. Delete it, or "
                    f"if it is a party, reword {table.text(position)[row]!r}."
                )
    return None


def _doubt_unlabelled_total(table: Table, names: Sequence[str], sizes: Sequence[int]) -> list[str]:
    """A first or last row such as "United States" would take half of the seats."""
    for row in (0, len(sizes) - 1):
        if len(sizes) > 2 and 2 * sizes[row] == sum(sizes):
            doubt = (
                f"{_place(table, row)}: the size of {names[row]!r} is the sum of all the others. "
                "If it is a row of totals, delete it. If it is a party, move it between two others."
            )
            if sizes[row] >= _BEYOND_CHANCE * math.gcd(*sizes):
                raise InputError(doubt)
            return [doubt]
    return []


def _name_column(table: Table, size: str) -> int | None:
    """The column `name` or `party`, or else the first with words in it, or else any ids."""
    others = [position for position in range(len(table.header)) if position != table.position(size)]
    titled = [position for position in map(table.find, ("name", "party")) if position in others]
    worded = (at for at in others if not table.text(at).str.contains(_NUMBER).all())
    return next(iter(titled), next(worded, id_column(table, None, [size])))


def _read_names(table: Table, position: int | None, exact_labels: bool) -> list[str]:
    if position is None:
        return [f"row {number}" for number in table.row_numbers.tolist()]
    cells = table.text(position).str.strip_chars()
    first_rows: dict[str, int] = {}
    for row, (name, is_total) in enumerate(
        zip(cells, cells.str.contains(TOTAL_LABEL), strict=True)
    ):
        if is_total:
            raise InputError(f"{_place(table, row)} looks like a row of totals. Delete it.")
        if not (key := name if exact_labels else label_key(name)):
            problem = "the name is missing"
        elif (first := first_rows.setdefault(key, row)) != row:
            problem = f"the name {name!r} is also in row {table.row_numbers[first]}"
        else:
            continue
        raise InputError(
            f"{_place(table, row)}, column {table.header[position].strip()!r}: {problem}. Each "
            "party needs a name of its own. If the names are in another column, give it with --id."
        )
    return cells.to_list()


def _place(table: Table, row: int) -> str:
    return f"{table.source}, row {table.row_numbers[row]}"
