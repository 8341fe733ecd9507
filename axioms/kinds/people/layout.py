"""A counterexample on people as tables."""

from typing import cast

from axioms.core.counterexample import MOST_ROWS, Counterexample
from axioms.core.documents import Block, Document, TextTable, Together
from axioms.core.wording import count, number
from axioms.kinds.people.table import People, Person


def people_tables(found: Counterexample) -> Document:
    """One table for each run, with an arrow at the people whom a breach names."""
    shown = {cast(Person, row.bucket).id for row in found.telling_rows(MOST_ROWS)}
    named = {who.id for who in found.ranks() if isinstance(who, Person)}
    blocks: list[Block] = []
    for index, (population, k, _) in enumerate(found.problems):
        persons = cast(People, population).members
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
