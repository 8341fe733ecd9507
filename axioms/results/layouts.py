"""The tables that show a counterexample: one of buckets, or one of people for each run."""

from typing import cast

from allocators.labels import group_name
from axioms.core.documents import Block, Document, TextTable, Together
from axioms.core.people import People, Person
from axioms.core.wording import count, number, probability
from axioms.results.counterexample import Counterexample

MOST_ROWS = 14


def tables(found: Counterexample) -> Document:
    picks = isinstance(found.problems[0].instance, People)
    return people_tables(found) if picks else bucket_tables(found)


def people_tables(found: Counterexample) -> Document:
    """One table for each run, with an arrow at the people whom a breach names."""
    shown = {cast(Person, row.bucket).id for row in found.telling_rows(MOST_ROWS)}
    named = {who.id for who in found.ranks() if isinstance(who, Person)}
    blocks: list[Block] = []
    for index, (instance, k, _) in enumerate(found.problems):
        persons = cast(People, instance).buckets
        chances = [[number(share)] for share in found.shares[index]] if found.shares else []
        table = [[*persons[0].row, *["chance"] * bool(chances), ""]]
        for position, person in enumerate(persons):
            if person.id in shown or len(persons) <= MOST_ROWS:
                cells = ["" if value is None else str(value) for value in person.row.values()]
                chance = chances[position] if chances else []
                table.append([*cells, *chance, "<-" * (person.id in named)])
        hidden = len(persons) + 1 - len(table)
        caption = f"{('Before', 'After')[index]}, with k = {k}:" if len(found.problems) > 1 else ""
        more = f"and {count(hidden, 'more row')}" if hidden else ""
        blocks.append(Together([caption, TextTable(table), more]))
    return blocks


def bucket_tables(found: Counterexample) -> Document:
    """One table for both runs, with an arrow at the buckets that a breach names."""
    rows = found.rows()
    shown = found.telling_rows(MOST_ROWS)
    changed = [row for row in rows if row.before and row.after] if len(found.problems) > 1 else []
    renamed = any(r.before.group != r.after.group for r in changed)  # type: ignore[union-attr]
    resized = len(found.problems) > 1 and any(
        not (row.before and row.after and row.before.size == row.after.size) for row in rows
    )
    header = ["group", "probability", "people"]
    header += ["share before" if len(found.problems) > 1 else "share"] if found.shares else []
    header += ["group after"] * renamed + ["people after"] * resized
    header += ["share after"] * (len(found.problems) > 1)
    table = [[*header, ""]]
    for row in shown:
        cells = [group_name(row.bucket.group), probability(row.bucket.probability)]
        cells.append(number(row.before.size) if row.before else "0")
        cells += [number(row.old) if row.before else "-"] if found.shares else []
        cells += [group_name(row.after.group) if row.after else "-"] * renamed
        cells += [number(row.after.size) if row.after else "0"] * resized
        cells += [number(row.new) if row.after else "-"] if len(found.problems) > 1 else []
        table.append([*cells, "<-" if row.affected else ""])
    more = f"and {count(len(rows) - len(shown), 'more bucket')}" if len(shown) < len(rows) else ""
    return [Together([TextTable(table), more])]
