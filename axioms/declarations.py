"""What the front door needs to declare a rule, and to read a user's table for it.

It is not public, and may change in any release.
"""

from axioms.core.kind import refusing
from axioms.core.titles import is_id_title, names_people, words_of
from axioms.kinds import CATALOGUE, find_axiom
from axioms.kinds.people.cells import Cell
from axioms.kinds.people.columns import EVERYONE, Declaration
from axioms.kinds.people.frames import FRAMES, MAX_COLUMNS, Given, TableLayout, read_given
from axioms.kinds.people.reading import of_real_people, read_rows
from axioms.kinds.people.selector import SelectOptions, as_selector
from axioms.kinds.people.table import People, Person, ScoreView, TableShares, as_buckets, score_of
from axioms.kinds.programs import split_command
from axioms.kinds.seats.apportioner import CONTAINERS
from axioms.kinds.seats.declaring import as_apportioner
from axioms.kinds.seats.parties import Claimant, Parties

__all__ = [
    "CATALOGUE",
    "CONTAINERS",
    "EVERYONE",
    "FRAMES",
    "MAX_COLUMNS",
    "Cell",
    "Claimant",
    "Declaration",
    "Given",
    "Parties",
    "People",
    "Person",
    "ScoreView",
    "SelectOptions",
    "TableLayout",
    "TableShares",
    "as_apportioner",
    "as_buckets",
    "as_selector",
    "find_axiom",
    "is_id_title",
    "names_people",
    "of_real_people",
    "read_given",
    "read_rows",
    "refusing",
    "score_of",
    "split_command",
    "words_of",
]
