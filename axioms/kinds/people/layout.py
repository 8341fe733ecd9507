"""A counterexample on people as tables, with only the rows and columns that it is about."""

from collections.abc import Callable, Hashable, Iterator
from typing import Any, cast

from axioms.core.counterexample import MOST_ROWS, Counterexample
from axioms.core.documents import Block, Document, TextTable, Together
from axioms.core.runs import Case
from axioms.core.wording import count, listing, number
from axioms.kinds.people.cells import Cell, shown, stored
from axioms.kinds.people.table import People, Person

_MARK = "*"


def people_tables(found: Counterexample) -> Document:
    """One table for each run, with an arrow at the people whom a breach names."""
    names, ids = _shown_columns(found), _shown_people(found, MOST_ROWS)
    named = {who.id for who in found.ranks() if isinstance(who, Person)}
    marked = {(id, name) for name, who in (found.matters or {}).items() for id in who}
    blocks: list[Block] = []
    for index, (population, k, _) in enumerate(found.problems):
        people = cast(People, population)
        eligible = people.eligible if people.eligible and not all(people.eligible) else None
        extras = ["eligible"] * bool(eligible) + ["chance"] * bool(found.shares)
        table = [[*names, *extras, ""]]
        for position, person in enumerate(people.members):
            if person.id in ids:
                cells = [shown(person.row[n]) + _MARK * ((person.id, n) in marked) for n in names]
                cells += ["yes" if eligible[position] else "no"] if eligible else []
                cells += [number(found.shares[index][position])] if found.shares else []
                table.append([*cells, "<-" * (person.id in named)])
        hidden = len(people.members) + 1 - len(table)
        caption = f"{('Before', 'After')[index]}, with k = {k}:" if len(found.problems) > 1 else ""
        if len(table) == 1:
            blocks.append(Together([caption, f"A table of {count(hidden, 'row')}."]))
        else:
            more = f"and {count(hidden, 'more row')}" if hidden else ""
            blocks.append(Together([caption, TextTable(table), more]))
    return [*blocks, _legend(found, names, bool(marked))]


def _legend(found: Counterexample, names: list[str], marked: bool) -> str:
    columns = cast(People, found.problems[0].population).columns
    unseen = [name for name in columns.editable if name not in names]
    lines = [f"{_MARK} With another value in this cell, the fault goes away."] * marked
    if unseen and found.matters and not found.exposure:
        which = count(len(unseen), "column") if columns.sample else listing(unseen)
        lines.append(f"Left out, for making no difference here: {which}.")
    return "\n".join(lines)


def _shown_columns(found: Counterexample) -> list[str]:
    columns = cast(People, found.problems[0].population).columns
    if not (found.exposure or found.matters):
        return [columns.id, *columns.editable]
    wanted = set(found.matters or ())
    if not _is_small(found):
        wanted.update(set(columns.editable) - columns.ignored)
    for row in found.rows():
        if row.before and row.after and row.before != row.after:
            wanted.update(n for n in columns.editable if row.before.row[n] != row.after.row[n])
    return [columns.id, *(name for name in columns.editable if name in wanted)]


def _is_small(found: Counterexample) -> bool:
    """Whether it was shrunk, so that everyone in it has a part."""
    return any((found.matters or {}).values())


def _shown_people(found: Counterexample, most: int) -> set[Cell]:
    if not found.exposure or _is_small(found):
        rows = found.rows()
        return {row.bucket.id for row in (found.telling_rows(most) if len(rows) > most else rows)}
    changes = len(found.problems) > 1
    changed = [row for row in found.rows() if changes and row.before != row.after]
    affected = [who for who in found.ranks() if isinstance(who, Person)]
    return {person.id for person in [*(r.bucket for r in changed[: most // 3]), *affected][:most]}


def excerpt(found: Counterexample) -> list[dict[str, Any]]:
    """The runs as JSON, with no more of real people than the tables show."""
    names, ids = _shown_columns(found), _shown_people(found, 3 * int(found.people))
    runs = []
    for index, (population, k, _) in enumerate(found.problems):
        persons = cast(People, population).members
        kept = [position for position, person in enumerate(persons) if person.id in ids]
        rows = [{name: stored(persons[i].row[name]) for name in names} for i in kept]
        shares = [str(found.shares[index][i]) for i in kept] if found.shares else None
        runs.append({"k": str(k), "rows": rows, "shares": shares})
    return runs


def what_matters(case: Case, fails: Callable[[Case], bool]) -> dict[str, tuple[Hashable, ...]]:
    """For each column, the people in whose cell another value makes the fault go away."""
    table = cast(People, case.population)
    columns = table.columns

    def others(name: str, own: Cell) -> Iterator[Cell]:
        values = columns.values.get(name)
        ends = [values.at(0), values.at(1)] if values else ["A", "B"]
        theirs = [person.row[name] for person in table.members]
        distinct = [one for one in dict.fromkeys([*ends, *theirs]) if one != own]
        return iter(distinct[:3])

    def survives(cells: dict[str, Cell], position: int) -> bool:
        return fails(case._replace(population=table.edited(position, cells)))

    found: dict[str, list[Hashable]] = {}
    unread = [name for name in columns.editable if name in columns.ignored]
    for position, person in enumerate(table.members):
        # One experiment serves all the columns that the rule is not known to read.
        together = {name: next(others(name, person.row[name]), person.row[name]) for name in unread}
        cleared = unread if not together or survives(together, position) else ()
        for name in (name for name in columns.editable if name not in cleared):
            if not all(survives({name: one}, position) for one in others(name, person.row[name])):
                found.setdefault(name, []).append(person.id)
    return {name: tuple(ids) for name, ids in found.items()}
