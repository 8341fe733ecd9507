"""What a rule should not notice."""

from axioms.catalogue.paradoxes import nothing_moves
from axioms.changes import Relabelling, Scaling
from axioms.core.axiom import GROUPS, axiom
from axioms.core.obligations import Series
from axioms.core.runs import Run


@axiom(change=Relabelling(), source="not in the papers", needs=(GROUPS,))
def anonymity(before: Run, after: Run) -> Series:
    """Renaming or reordering groups changes no share."""
    return nothing_moves(before, after)


@axiom(change=Scaling(), source="not in the papers")
def scale_invariance(before: Run, after: Run) -> Series:
    """Multiplying all sizes and the budget by a whole number changes no share."""
    return nothing_moves(before, after)
