"""What the front door needs to declare a rule, and to read a user's table for it.

It is not public, and may change in any release.
"""

from axioms.core.kind import refusing
from axioms.kinds import CATALOGUE, find_axiom
from axioms.kinds.people.columns import ID, MAX_COLUMNS, ZERO_TO_ONE, Cell, Columns
from axioms.kinds.people.selector import FRAMES, SelectOptions, as_selector
from axioms.kinds.people.table import EVERYONE, People, Person, ScoreView, TableShares, score_of
from axioms.kinds.programs import split_command
from axioms.kinds.seats.apportioner import CONTAINERS
from axioms.kinds.seats.declaring import as_apportioner
from axioms.kinds.seats.parties import Claimant, Parties

__all__ = [
    "CATALOGUE",
    "CONTAINERS",
    "EVERYONE",
    "FRAMES",
    "ID",
    "MAX_COLUMNS",
    "ZERO_TO_ONE",
    "Cell",
    "Claimant",
    "Columns",
    "Parties",
    "People",
    "Person",
    "ScoreView",
    "SelectOptions",
    "TableShares",
    "as_apportioner",
    "as_selector",
    "find_axiom",
    "refusing",
    "score_of",
    "split_command",
]
