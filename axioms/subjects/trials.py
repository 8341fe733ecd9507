"""Holding a rule's answers to an axiom's obligations, and what that shows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import Enum, auto
from types import GeneratorType
from typing import Any, NamedTuple, cast

from allocators import Bucket, InputError, Q
from allocators.labels import group_label
from allocators.numbers import ZERO
from axioms.core import axiom_errors
from axioms.core.axiom import Axiom
from axioms.core.counterexample import Breach
from axioms.core.obligations import Obligation, Series
from axioms.core.populations import Individual, Individuals
from axioms.core.runs import Case, DrawOutcome, Run
from axioms.subjects.chance.contrasts import Suspicion
from axioms.subjects.tolerance import allowance, own_rounding, stated_tolerance


class Skip(Enum):
    """Why a case was not judged."""

    NO_SECOND_PROBLEM = auto()  # The step does not fit, or leads out of the domain.
    PRECONDITION = auto()
    SAMPLED_SHARES = auto()  # The change reads the first answer, and that is not exact.
    CRASH = auto()
    NOT_ALIKE = auto()  # Those who were compared differ in a column that does matter.


class Clash(NamedTuple):
    """An obligation that is broken beyond the tolerance, between its values at two positions."""

    obligation: Obligation
    gap: Q
    first: int
    second: int

    @property
    def pair(self) -> tuple[object, object]:
        return self.obligation.who[self.first], self.obligation.who[self.second]

    def breach(self) -> Breach:
        one, gap, i, j = self
        says = one.says
        if one.outcome is not None:
            says = f"{says.removesuffix('.')}{one.outcome.when}."
        who = _named(one.who[i]), _named(one.who[j])
        return Breach(says, (one.values[i], one.values[j]), who, gap, one.total)


class Trial(NamedTuple):
    """One case, run and judged. If it was skipped, it has no runs."""

    case: Case
    runs: tuple[Run, ...] = ()
    clashes: Sequence[Clash] = ()
    gap: Q = ZERO  # The widest, within the tolerance or not.
    tolerance: Q = ZERO
    applies: bool = False  # Whether the axiom demanded anything.
    missed: float = 0  # If chances were sampled, the size below which a gap may have gone unseen.
    skipped: Skip | None = None
    suspicion: Suspicion | None = None  # If chances were sampled, what the draws show so far.

    @property
    def excess(self) -> Q:
        """The widest gap beyond the tolerance; zero if the case holds."""
        return max([clash.gap for clash in self.clashes], default=ZERO)

    def breaches(self) -> list[Breach]:
        """The clashes, widest first. Of many draws, one with a seed and one with a chance."""
        shown: dict[bool, DrawOutcome] = {}
        found = [
            clash.breach()
            for clash in self.clashes
            if (draw := clash.obligation.outcome) is None
            or shown.setdefault(draw.seed is None, draw) is draw
        ]
        return sorted(found, key=lambda breach: -breach.gap)

    @property
    def seed(self) -> int | None:
        """Of a draw that shows the fault by itself."""
        draws = filter(None, (clash.obligation.outcome for clash in self.clashes))
        return next((draw.seed for draw in draws if draw.seed is not None), None)


def _named(who: object) -> object:
    """Never an object of the user's own class, which another process could not read."""
    if who is None or isinstance(who, Bucket | Individual):
        return who
    try:
        return group_label(who)
    except InputError:
        return str(who)


def _in_every_draw(axiom: Axiom, run: Run) -> Iterator[Obligation]:
    population = cast(Individuals[Any], run.population)
    everyone = range(len(population.members))
    for outcome in run.outcomes:
        shares = population.shares([Q(outcome.amounts.get(one, 0)) for one in everyone])
        draw = replace(run, shares=shares, outcomes=(), draws=0)
        for obligation in axiom_errors.require_obligations(axiom.obligations(draw)):
            yield (
                obligation._replace(outcome=outcome)
                if type(obligation) is Obligation
                else obligation
            )


def judge(axiom: Axiom, case: Case, runs: tuple[Run, ...], asked: Q | None, roundoff: Q) -> Trial:
    """`asked` is the caller's tolerance, and `roundoff` that of the rule's floats elsewhere."""
    for run in runs:
        if run.roundoff > roundoff:
            roundoff = run.roundoff
    stated = tolerance = stated_tolerance(asked, roundoff)
    clashes, widest, applies = [], ZERO, False
    each_draw = axiom.every_draw and runs[0].outcomes
    obligations = _in_every_draw(axiom, runs[0]) if each_draw else axiom.obligations(*runs)
    if type(obligations) is Series:
        applies, obligations = bool(obligations.values), obligations.doubtful()
    elif type(obligations) is not GeneratorType:
        obligations = axiom_errors.require_obligations(obligations)
    for obligation in obligations:
        if type(obligation) is not Obligation:
            raise axiom_errors.not_an_obligation(obligation)
        values = obligation.values
        applies = applies or len(values) > 1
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
                clashes.append(Clash(obligation, gap, i, j))
    return tuple.__new__(Trial, (case, runs, clashes, widest, stated, applies, 0, None, None))
