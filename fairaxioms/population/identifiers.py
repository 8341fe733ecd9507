"""Columns of ids, which tell one person from another."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

import polars as pl

from allocators import InputError
from axioms.core.wording import count, listing
from fairaxioms.population.lookalikes import BLANK_MARKS
from fairaxioms.tables.table import Table, as_text, name_key

_WORD = re.compile(r"I[Dd](?=[A-Z][a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_MOST_NAMED = 5


def is_id_title(title: str) -> bool:
    """Whether a column's name has the word id in it, as `StudentID` has and `paid` has not."""
    return "id" in map(str.lower, _WORD.findall(unicodedata.normalize("NFKC", title)))


def id_column(table: Table, name: str | None, jobs: Sequence[str | None]) -> int | None:
    """The position of the ids: the column named, or else `id`, or else the only one like it."""
    if name is not None:
        return table.position(name)
    positions = _id_positions(table, jobs)
    plain = [position for position in positions if name_key(table.header[position]) == "id"]
    return (plain or positions)[0] if len(plain or positions) == 1 else None


def _id_positions(table: Table, jobs: Sequence[str | None]) -> list[int]:
    taken = {table.find(job) for job in jobs if job}
    return [at for at, title in enumerate(table.header) if at not in taken and is_id_title(title)]


def id_keys(cells: pl.Series, exact: bool) -> pl.Series:
    """Ids as text. Unless `exact`, case, letter width, unseen characters and a closing .0 go."""
    keys = as_text(cells)
    if not exact:
        if keys.str.contains(r"[^\x00-\x7f]").any():
            keys = keys.str.normalize("NFKC").str.replace_all(rf"[\p{{Cf}}{BLANK_MARKS}]", "")
        keys = keys.str.strip_chars().str.to_lowercase()
        if keys.str.ends_with(".0").any():
            keys = keys.str.replace(r"^(\d+)\.0$", "$1")
    return keys.str.strip_chars()


def _plainly_distinct(cells: pl.Series) -> bool:
    """The usual case of distinct whole numbers, far quicker to see than by comparing text."""
    numbers = cells.cast(pl.Int64, strict=False) if cells.dtype == pl.String else cells
    if not numbers.dtype.is_integer() or numbers.has_nulls():
        return False
    return bool((numbers[1:] > numbers[:-1]).all()) or numbers.n_unique() == len(cells)


def require_distinct_ids(table: Table, name: str, exact: bool) -> None:
    position = table.position(name)
    if _plainly_distinct(table.stored(position)):
        return
    keys = id_keys(table.stored(position), exact)
    if (keys == "").any():
        table.filled(name)
    if keys.n_unique() < len(keys):
        raise InputError(f"{_repeats(table, position, keys)} Each row needs an id of its own.")


def repeated_id_warnings(
    table: Table,
    jobs: Sequence[str | None],
    exact: bool,
    effect: str = "Each of these rows can win.",
) -> Iterator[str]:
    for position in _id_positions(table, jobs):
        if _plainly_distinct(cells := table.stored(position)):
            continue
        keys = id_keys(cells, exact)
        filled = keys.filter(keys != "")
        distinct = filled.n_unique()
        # Fewer distinct values are those of schools or households, not of people.
        # With just half, a plain `id` is more likely that of a list that was pasted twice.
        half_will_do = len(table) == 2 or name_key(table.header[position]) == "id"
        if distinct < len(filled) < 2 * distinct + half_will_do:
            yield (
                f"{_repeats(table, position, keys)} {effect} Delete repeated "
                "entries; with --id COLUMN they are an error."
            )


def _repeats(table: Table, position: int, keys: pl.Series) -> str:
    repeated = keys.filter(keys.is_duplicated() & (keys != "")).unique(maintain_order=True)
    cells, named = table.text(position), []
    for key in repeated.head(_MOST_NAMED):
        indexes = (keys == key).arg_true().to_numpy()
        rows = listing(list(map(str, table.row_numbers[indexes].tolist())))
        named.append(f"the id {cells[int(indexes[0])].strip()!r} is in rows {rows}")
    if (more := len(repeated) - len(named)) > 0:
        named.append(f"{count(more, 'more id is', 'more ids are')} repeated")
    return f"{table.source}, column {table.header[position].strip()!r}: {'; '.join(named)}."
