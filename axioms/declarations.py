"""What the front door needs to declare a rule, and to read a user's table for it.

It is not public, and may change in any release.
"""

from axioms.core.kind import refusing
from axioms.kinds import CATALOGUE, find_axiom
from axioms.kinds.people.columns import ID, MAX_COLUMNS, ZERO_TO_ONE, Cell, Columns
from axioms.kinds.people.command import split_command
from axioms.kinds.people.selector import FRAMES, SelectOptions, as_selector
from axioms.kinds.people.table import EVERYONE, People, Person, ScoreView, TableShares, score_of

__all__ = [
    "CATALOGUE",
    "EVERYONE",
    "FRAMES",
    "ID",
    "MAX_COLUMNS",
    "ZERO_TO_ONE",
    "Cell",
    "Columns",
    "People",
    "Person",
    "ScoreView",
    "SelectOptions",
    "TableShares",
    "as_selector",
    "find_axiom",
    "refusing",
    "score_of",
    "split_command",
]
