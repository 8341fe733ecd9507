"""The ways in which an axiom's second run can differ from its first."""

from axioms.changes.budget import LargerBudget
from axioms.changes.departure import Departure
from axioms.changes.scores import HigherScore
from axioms.changes.symmetries import Relabelling, Scaling
from axioms.changes.variants import Variants

__all__ = [
    "Departure",
    "HigherScore",
    "LargerBudget",
    "Relabelling",
    "Scaling",
    "Variants",
]
