"""Holding a rule's answers to an axiom's obligations, and what that shows."""

from types import GeneratorType
from typing import Any, NamedTuple

from allocators import Bucket, InputError, Q
from allocators.labels import group_label
from allocators.numbers import ZERO
from axioms.catalogue.definition import Axiom
from axioms.core import axiom_errors, wording
from axioms.core.obligations import Obligation, Series
from axioms.core.runs import Case, Run
from axioms.judging.tolerance import allowance, own_rounding, stated_tolerance


class Breach(NamedTuple):
    """A broken obligation: the two values that clash, whose they are, and the gap between them."""

    template: str
    values: tuple[Any, Any]
    who: tuple[Any, Any]
    gap: Q
    total: bool

    def worded(self, first: str, second: str) -> str:
        who, other = map(wording.subject, self.who)
        return wording.sentence(self.template.format(first, second, who=who, other=other))

    @property
    def says(self) -> str:
        return self.worded(*wording.distinguished(*self.values))


class Trial(NamedTuple):
    """One case, run and judged."""

    case: Case
    runs: tuple[Run, ...]
    clashes: list[tuple[Obligation, Q, int, int]]  # Those beyond the tolerance.
    gap: Q  # The widest, within the tolerance or not.
    tolerance: Q
    applies: bool  # Whether the axiom demanded anything.
    missed: float = 0  # If chances were sampled, the size below which a gap may have gone unseen.

    def breaches(self) -> list[Breach]:
        """The clashes, widest first."""
        found = [
            Breach(
                one.says,
                (one.values[i], one.values[j]),
                (_named(one.who[i]), _named(one.who[j])),
                gap,
                one.total,
            )
            for one, gap, i, j in self.clashes
        ]
        return sorted(found, key=lambda breach: -breach.gap)


def _named(who: object) -> object:
    """Never an object of the user's own class, which another process could not read."""
    if who is None or isinstance(who, Bucket):
        return who
    try:
        return group_label(who)
    except InputError:
        return str(who)


def judge(axiom: Axiom, case: Case, runs: tuple[Run, ...], asked: Q | None, roundoff: Q) -> Trial:
    """`asked` is the caller's tolerance, and `roundoff` that of the rule's floats elsewhere."""
    for run in runs:
        if run.roundoff > roundoff:
            roundoff = run.roundoff
    stated = tolerance = stated_tolerance(asked, roundoff)
    clashes, widest, applies = [], ZERO, False
    obligations = axiom.obligations(*runs)
    if type(obligations) is Series:
        applies, obligations = bool(obligations.values), obligations.doubtful()
    elif type(obligations) is not GeneratorType:
        obligations = axiom_errors.require_obligations(obligations)
    for obligation in obligations:
        if type(obligation) is not Obligation:
            raise axiom_errors.not_an_obligation(obligation)
        applies, values = True, obligation.values
        if len(values) == 2:  # Nearly all the search's time would go to `clash` otherwise.
            a, b = values
            if type(a) is Q is type(b) and (a == b if obligation.equal else a >= b):
                continue
        gap, i, j = obligation.clash()
        if not gap:
            continue
        widest = max(widest, gap)
        if gap > tolerance:
            own_tolerance, own = own_rounding(obligation, (i, j), asked)
            stated = max(stated, own_tolerance)
            if gap > own + allowance(obligation, (i, j), runs, tolerance, roundoff):
                axiom_errors.require_sentence(obligation.says)
                clashes.append((obligation, gap, i, j))
    return tuple.__new__(Trial, (case, runs, clashes, widest, stated, applies, 0))
