"""Columns of ids, which tell one person from another."""

from collections.abc import Iterator, Sequence

import polars as pl

from allocators import InputError
from axioms.declarations import is_id_title, words_of
from axioms.reporting import count, listing
from fairaxioms.population.lookalikes import BLANK_MARKS
from fairaxioms.tables.table import Table, as_text, name_key

# A spreadsheet keeps 15 digits of a number, and saves as CSV only the few that it shows.
_ROUNDED = r"(?i)^(\d([.,]\d+)?e\+\d\d|\d{15}0+)$"
_MOST_NAMED = 5


def id_column(table: Table, name: str | None, jobs: Sequence[str | None]) -> int | None:
    """The position of the ids: the column named, or else `id`, or else the only one like it."""
    if name is not None:
        return table.position(name)
    positions = _id_positions(table, jobs)
    plain = [position for position in positions if name_key(table.header[position]) == "id"]
    return (plain or positions)[0] if len(plain or positions) == 1 else None


def matching_id_column(own: Table, position: int, other: Table) -> int | None:
    """Where the `other` table has the ids that are at `position` in `own`.

    `Applicant ID` stands for `id`, and so does a table's only column, whatever its title. Neither
    does if `own` has a column of that name as well.
    """
    title = own.header[position]
    if (at := other.find(title)) is not None:
        return at
    ours = set(words_of(title))
    found = [
        at
        for at, name in enumerate(other.header)
        if len(other.header) == 1
        or (is_id_title(name) and ours and (ours <= (w := set(words_of(name))) or w <= ours))
        if not own.has(name)
    ]
    return found[0] if len(found) == 1 else None


def respelt_ids(own: Table, position: int, other: Table, at: int, exact: bool) -> pl.Series:
    """The `other` table's ids, as `own` stores them where a sheet's format shows them otherwise."""
    stored, shown = own.text(position), own.shown(position)
    known, formatted = id_keys(stored, exact), stored != shown
    ids = other.shown(at).str.strip_chars()
    keys, codes = id_keys(ids, exact), id_keys(shown, exact)
    twice = codes.filter(codes.is_duplicated() & formatted)
    for id in ids.filter(keys.is_in(twice.implode())).head(1):
        raise InputError(f"Several rows of {own.source} show the id {id!r}.")
    # Two formats with different letters may well be meant to tell two people apart.
    same_code = ids.str.contains(r"^\d+$") | (not formatted.any())
    typed = ids.zip_with(keys.is_in(known.implode()) | ~same_code, other.text(at).str.strip_chars())
    if not formatted.any():
        return typed
    stored_as = dict(zip(codes.filter(formatted), stored.filter(formatted), strict=True))
    return pl.Series([stored_as.get(*pair) for pair in zip(keys, typed, strict=True)])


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
        advice = (
            rounding_note(keys.filter(keys.is_duplicated())) or "Each row needs an id of its own."
        )
        raise InputError(f"{_repeats(table, position, keys)} {advice}")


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
        if note := rounding_note(filled.filter(filled.is_duplicated())):
            yield f"{_repeats(table, position, keys)} {note}"
        elif distinct < len(filled) < 2 * distinct + half_will_do:
            yield (
                f"{_repeats(table, position, keys)} {effect} Delete repeated "
                "entries; with --id COLUMN they are an error."
            )


def rounding_note(ids: pl.Series) -> str | None:
    """What to say if some of these ids, each of which is in several rows, have lost digits."""
    for id in ids.filter(ids.str.contains(_ROUNDED)).head(1):
        return (
            f"It looks as if a spreadsheet rounded long ids such as {id.upper()}, so these rows "
            "may be different people. Export the ids again, as text."
        )
    return None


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
