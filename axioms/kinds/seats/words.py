"""How a report speaks of parties and seats."""

from axioms.catalogue import paradoxes, symmetries
from axioms.catalogue.feasibility import feasibility
from axioms.core.counterexample import MOST_ROWS, Counterexample, Row
from axioms.core.documents import Document, TextTable, Together
from axioms.core.wording import count, number

BALINSKI_YOUNG = (
    "No rule keeps both quotas, size_order and growth_monotonicity, so every rule breaks one of "
    "the four. For the proof:\n  fairaxioms theorems balinski_young"
)

PHRASES = {
    feasibility.statement: "Seats are whole, at least the minimum, and add up to k.",
    paradoxes.resource_monotonicity.statement: "With more seats to divide, no party loses one.",
    paradoxes.consistency.statement: "When parties leave with their seats, the rest keep theirs.",
    paradoxes.population_monotonicity.statement: "When parties leave and k stays, no other party "
    "loses a seat.",
    symmetries.scale_invariance.statement: "Multiplying all sizes by a whole number changes no "
    "party's seats.",
    "The share of {who} falls from {1} to {0}.": "The seats of {who} fall from {1} to {0}.",
    "The share of {who} changes from {1} to {0}.": "The seats of {who} change from {1} to {0}.",
    "The rule gives out {1}, not {0}.": "The seats add up to {1}, not {0}.",
    "{who} gets {0}, which is less than {1}.": "{who} gets {0}, and the minimum is {1}.",
    "The budget is {}.": "The number of seats is {}.",
    "populations of at most {}": "parties of at most {} in all",
    "every case of up to {}": "all parties of up to {} in all",
    "fewer people or fewer values in the columns": "fewer people",
    " at every whole budget": "",
    "between any two whole budgets": "between any two numbers of seats that were tried",
    "places idle": "seats empty",
    "person": "party",
    "people": "parties",
    "place": "seat",
}


def shown_rows(found: Counterexample) -> list[Row]:
    """Of many parties, those that a breach names, and then those that change."""
    rows, compares = found.rows(), len(found.problems) > 1
    if len(rows) <= MOST_ROWS:
        return rows

    def interest(row: Row) -> tuple[bool, ...]:
        return row.affected, compares and row.before != row.after, compares and row.old != row.new

    telling = sorted(rows, key=interest, reverse=True)[:MOST_ROWS]
    kept = {row.bucket for row in [row for row in telling if any(interest(row))] or telling}
    return [row for row in rows if row.bucket in kept]


def seat_table(found: Counterexample) -> Document:
    """One line for each party, with an arrow at those that a breach names."""
    rows, compares = shown_rows(found), len(found.problems) > 1
    resized = any(row.after and row.after != row.before for row in found.rows())
    heads = ["party", "size", *["seats"] * bool(found.shares)]
    table = [[*heads, *["new size"] * resized, *["new seats"] * compares, ""]]
    for party, before, old, after, new, affected in rows:
        cells = [party.name, f"{before.size:,}" if before else ""]
        cells += ["" if old is None else number(old)] * bool(found.shares)
        cells += [f"{after.size:,}" if after else ""] * resized
        cells += ["leaves" if new is None else number(new)] * compares
        table.append([*cells, "<-" * affected])
    hidden = len(found.rows()) - len(rows)
    more = f"and {count(hidden, 'more party', 'more parties')}" if hidden else ""
    return [Together([TextTable(table), more])]
