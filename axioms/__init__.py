"""The checker: search a rule for paradoxes and unfairness, or prove that it has none."""

from typing import TYPE_CHECKING, Any

from axioms.catalogue import AXIOMS, DEFAULT_AXIOMS
from axioms.changes import Departure, HigherScore, LargerBudget, Relabelling, Scaling, Variants
from axioms.checking import check, measure
from axioms.core.axiom import Axiom, axiom
from axioms.core.counterexample import Counterexample
from axioms.core.domain import Domain
from axioms.core.intervals import interval
from axioms.core.latex import to_latex
from axioms.core.obligations import all_equal, at_least, equal, never_rising
from axioms.core.preconditions import assume
from axioms.core.runs import Run
from axioms.generalizing import generalize
from axioms.kinds.people.command import command
from axioms.kinds.people.declaring import selects
from axioms.kinds.seats.declaring import apportions
from axioms.lotteries import chances
from axioms.replaying import replay
from axioms.results.measurement import Measurement
from axioms.results.measurements import Measurements
from axioms.results.report import Report, Result
from axioms.subjects.per_person import per_person
from axioms.version import __version__

if TYPE_CHECKING:
    from axioms.existence.asking import exists
    from axioms.families.family import Family as Family
    from axioms.proving import prove
else:

    def __getattr__(name: str) -> Any:
        # The prover and the linear programs are slow to import, and most callers only search.
        if name == "prove":
            from axioms.proving import prove

            return prove
        if name == "exists":
            from axioms.existence.asking import exists

            return exists
        if name == "Family":  # It needs SymPy, so `import *` leaves it out.
            from axioms.families.family import Family

            return Family
        raise AttributeError(f"module 'axioms' has no attribute {name!r}")


__all__ = [
    "AXIOMS",
    "DEFAULT_AXIOMS",
    "Axiom",
    "Counterexample",
    "Departure",
    "Domain",
    "HigherScore",
    "LargerBudget",
    "Measurement",
    "Measurements",
    "Relabelling",
    "Report",
    "Result",
    "Run",
    "Scaling",
    "Variants",
    "__version__",
    "all_equal",
    "apportions",
    "assume",
    "at_least",
    "axiom",
    "chances",
    "check",
    "command",
    "equal",
    "exists",
    "generalize",
    "interval",
    "measure",
    "never_rising",
    "per_person",
    "prove",
    "replay",
    "selects",
    "to_latex",
]
