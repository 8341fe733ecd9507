"""What a report says about how a rule for tables was called, and what was never put to it."""

from allocators.labels import printable
from axioms.core.wording import listing
from axioms.kinds.people.columns import Columns
from axioms.kinds.people.reading import type_name
from axioms.kinds.people.selector import Selector
from axioms.kinds.people.study import NoPlaces

_FOUND_OUT = {
    "frame": "The rule fails on a pandas frame, so it is checked with frame={!r}.",
    "id": "The rule needs the column {!r} to tell people apart, so that is the id.",
    "rng": "The rule fails with a random.Random, so it is checked with rng={!r}.",
}
_NO_PLACES = {
    NoPlaces.FAILS: "The rule fails at k = 0. If it is not meant for that, say so with "
    "--budgets 1.. or Domain(budgets=(1, None)).",
    NoPlaces.GIVES: "The rule gives places at k = 0, so runs were compared only from k = 1.",
}


def notes(rule: Selector, columns: Columns, no_places: NoPlaces) -> list[str]:
    said = [f"The sample: {note}" for note in rule.sample_notes]
    said += [_FOUND_OUT[name].format(value) for name, value in rule.found_out.items()]
    if columns.sample:
        types = [f"{printable(name)} ({type_name(columns, name)})" for name in columns.names]
        frame = "a list of dicts" if rule.frame == "records" else f"a {rule.frame} frame"
        said.append(f"The rule gets {frame} with {listing(types, 40)}.")
    said += [
        f"No two people of the sample share a {name!r}, so no ties in it were tried. To try them, "
        "give its values with columns= or --column."
        for name in columns.untied
    ]
    if columns.known_ids:
        said.append(
            "The rule fails or picks nobody if the ids are made up, as when it looks people up in "
            "another table, so only real ids were tried."
        )
    if no_places in _NO_PLACES:
        said.append(_NO_PLACES[no_places])
    return said
