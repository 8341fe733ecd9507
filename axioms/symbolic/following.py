"""One case, run on symbols and then on plain numbers. The two runs must agree step for step."""

import operator
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from itertools import combinations, pairwise, takewhile
from typing import Any, NamedTuple

from allocators import RULES, Allocation, Instance, Q, exact
from allocators.numbers import ZERO
from axioms.catalogue import GENERAL_AXIOMS
from axioms.changes import Departure
from axioms.core.axiom import Axiom
from axioms.core.blocks import block_heads, map_blocks
from axioms.core.intervals import Interval
from axioms.core.obligations import Obligation
from axioms.core.preconditions import UnmetAssumptionError, assume
from axioms.core.runs import Case, Problem, Run
from axioms.subjects.answers import DOUBLE, in_bucket_order, read_answer
from axioms.subjects.faults import RuleFault
from axioms.subjects.per_person import is_per_person
from axioms.subjects.pooling import pooled
from axioms.subjects.subject import Subject
from axioms.subjects.watchdog import Hang, is_interruption
from axioms.symbolic.guards import places
from axioms.symbolic.guards.call import BranchLog
from axioms.symbolic.guards.containers import KEYED_DICTS, KEYED_SETS
from axioms.symbolic.guards.rewriting import is_tested_interpreter
from axioms.symbolic.guards.subclasses import SUBCLASSES
from axioms.symbolic.guards.watch import Watch
from axioms.symbolic.kinds import CONVERSIONS, is_float, is_rounded, rounded_like, without_rounding
from axioms.symbolic.symbol import (
    NEGATIVE,
    NOT_ZERO,
    Path,
    Signs,
    Symbol,
    Unfollowable,
    cannot_follow,
    is_symbol,
    minus,
)

UNCONFIRMED = (
    "The axiom does not hold exactly, but no case was found that is in the domain and beyond "
    "the tolerance."
)

_ROUNDING = Q(1, 10**6)
_SUBSTITUTES = (
    CONVERSIONS,
    {**CONVERSIONS, **KEYED_DICTS, **SUBCLASSES},
    {**CONVERSIONS, **KEYED_DICTS, **SUBCLASSES, **KEYED_SETS},
)
"""These are tried in turn, so that a rule keeps Python's own containers unless it needs ours."""


class Played(NamedTuple):
    """The runs of one case. There are no obligations if the case does not apply."""

    runs: Sequence[Run]
    obligations: list[Obligation] | None
    has_variant: bool = True  # Whether the step gave a second problem, in the domain or not.
    branches: BranchLog | None = None
    path: Path | None = None
    skipped: bool = False  # Whether a precondition ruled the case out.
    pooled: bool = False  # Whether the obligations were worked out from pooled buckets.

    def numbers(self) -> list[Any]:
        """Every number that a run on symbols and a plain run must agree on."""
        numbers: list[Any] = [] if self.runs else [ZERO]  # `map_blocks` needs at least one.
        for run in self.runs:
            numbers += (run.k, *run.shares)
        for obligation in () if self.pooled else self.obligations or ():
            numbers += obligation.values
        return numbers


class Follower:
    """Runs the cases of one axiom under the guards, on symbols or on plain numbers.

    With `first_only`, the second run of a case is left out. `pool` is the population that all cases
    share, if there is one, so that buckets with equal shares can be judged together. `general`
    allows whole parts, floats and symbols as keys, which only the prover can handle.
    """

    def __init__(
        self,
        subject: Subject,
        axiom: Axiom,
        *,
        first_only: bool = False,
        pool: Instance | None = None,
        general: bool = False,
    ) -> None:
        self.subject, self.axiom, self._first_only = subject, axiom, first_only
        self._pooled = axiom if pool is None or first_only else pooled(axiom, pool)
        self.domain = subject.domain
        if axiom.change.keeps_probabilities and self.domain.probabilities:
            # The probabilities are known to be allowed, and each test of one would add a branch.
            self.domain = copy(self.domain)
            self.domain.probabilities = None
        self.general = general
        self._roots: list[object] = []
        if not any(subject.rule is rule for rule in RULES.values()):
            self._roots.append(subject.rule)
        if not any(axiom is one for one in GENERAL_AXIOMS):
            self._roots += [axiom.obligations, axiom.change]
        if general and self.domain.where:
            self._roots.append(self.domain.where)
        self._untried = list(_SUBSTITUTES[1:] if general else ())
        self.watch = Watch(self._roots, _SUBSTITUTES[0], general) if self._roots else None
        self._untested = None
        if not is_tested_interpreter():
            python = f"{sys.implementation.name} {sys.version_info[0]}.{sys.version_info[1]}"
            self._untested = f"The guards of a proof have not been tested on this Python, {python}."

    @property
    def doubt(self) -> str | None:
        """Why nothing can be proved, even though the runs could be finished."""
        return self._untested or (self.watch.outside.doubt if self.watch else None)

    @property
    def state_doubt(self) -> str | None:
        """The reason, if the rule keeps state. That voids the proofs of other axioms too."""
        return self.watch.outside.state_doubt if self.watch else None

    def symbolic(self, path: Path, case: Case, near: Problem) -> Played:
        """Run a case on the symbols of `path`, or raise Unfollowable.

        `near` is a plain problem to name in the report if the process dies.
        """
        if is_per_person(self.subject.rule):
            raise Unfollowable(cannot_follow("works person by person, on arrays of floats", ""))
        try:
            outcome = self._guarded(path, case, near)
        except Unfollowable:
            if path.refusal is None:
                raise
        finally:
            path.live = False
        if path.refusal is not None:
            if self.watch is None or self.state_doubt or not self._untried:
                raise Unfollowable(self._untested or path.refusal)
            self.watch = Watch(self._roots, self._untried.pop(0), self.general)
            path.live, path.refusal = True, None
            return self.symbolic(path, case, near)
        for number in block_heads(outcome.numbers()):
            if isinstance(number, Symbol) and number._path is not path:
                raise Unfollowable(self.doubt or cannot_follow("keeps a number between calls", ""))
        return outcome._replace(path=path)

    def plain(self, case: Case) -> Played:
        """Run a case on plain numbers, under the guards.

        If the rule fails, this raises Unfollowable too, and leaves the verdict to the subject.
        """
        return self._guarded(None, case, Problem(case.instance, case.k))

    def compare(self, outcome: Played, case: Case, value: Callable[[Any], Q]) -> None:
        """Run a plain case from the path that gave `outcome`, and raise if it goes differently."""
        plain, path = self.plain(case), outcome.path or Path()
        ours, theirs = outcome.branches or [], plain.branches or []
        expected = map_blocks(lambda n: value(n) if is_symbol(n) else n, outcome.numbers())
        if path.rounded:
            # A second run may start from rounded shares, so only the first run is compared.
            first = zip(expected[: 1 + len(case.instance.buckets)], plain.numbers(), strict=False)
            same = all(abs(a - b) <= _ROUNDING * (1 + abs(a)) for a, b in first)
            same &= ours == theirs or self.axiom.compares
        else:
            same = (ours == theirs or bool(self.doubt)) and expected == plain.numbers()
        if same or not path.repeatable:
            return
        shared = sum(1 for _ in takewhile(bool, map(operator.eq, ours, theirs)))
        near = [*ours[shared:], *theirs[shared:], *ours[-1:], ("", 0)][0][0]
        what = "acts differently on a symbol and on a plain number, or from one call to the next"
        raise Unfollowable(self.doubt or cannot_follow(what, near))

    def fails(self, case: Case) -> bool:
        """Whether the unguarded rule breaks the axiom on this case. Raises RuleFault."""
        return bool(self.subject.examine(self.axiom, case).clashes)

    def _guarded(self, path: Path | None, case: Case, near: Problem) -> Played:
        try:
            result = self.subject.guarded(near, self._run_or_explain, path, case)
        except RuleFault:
            raise Unfollowable(cannot_follow("takes too long when it is watched", "")) from None
        if isinstance(result, str):
            raise Unfollowable(result)
        if result.pooled:
            return result._replace(obligations=list(self._pooled.obligations(*result.runs)))
        return result

    def _run_or_explain(self, path: Path | None, case: Case) -> Played | str:
        """Run the case, or return the reason why it cannot be followed."""
        try:
            if self.watch is None or self.doubt:
                return self._run_case(case)
            outcome, branches = self.watch.call(path, self._run_case, case)
            return outcome._replace(branches=branches)
        except Unfollowable as refusal:
            return str(refusal)
        except BaseException as error:
            if isinstance(error, Hang) or is_interruption(error):
                raise
            frames = [(f.f_code, line) for f, line in traceback.walk_tb(error.__traceback__)]
            what = f"raises {type(error).__name__} when it is given symbols"
            return self.doubt or cannot_follow(what, places.blame(frames[::-1]))

    def _run_case(self, case: Case) -> Played:
        """Do what `Subject.examine` does, for any number type and any second budget."""
        runs: list[Run] = []
        try:
            return self._run_into(runs, case)
        except UnmetAssumptionError:
            if not self.general:
                raise  # The sweep compares each budget with its neighbours, so it needs them all.
            return Played(runs, None, has_variant=bool(runs), skipped=True)

    def _run_into(self, runs: list[Run], case: Case) -> Played:
        """Make the runs. They go into `runs`, so that a failed assumption does not lose them."""
        runs.append(self._run(Problem(case.instance, case.k)))
        if self._first_only:
            return Played(runs, [])
        if self.axiom.compares:
            second = self._second_problem(runs[0], case.step)
            if second is None or not (
                0 <= without_rounding(second.k) <= second.instance.size
                and (second.instance is runs[0].instance or self.domain.allows(second.instance))
            ):
                return Played(runs, None, second is not None)
            runs.append(self._run(second))
        if self._pooled is not self.axiom:
            return Played(runs, [], pooled=True)
        return Played(runs, list(map(_in_exact_values, self.axiom.obligations(*runs))))

    def _second_problem(self, before: Run, step: Any) -> Problem | None:
        """Apply the change. A budget that it works out from rounded shares is rounded too."""
        change = self.axiom.change
        with_shares = self.general and isinstance(change, Departure) and change.with_shares
        if not (with_shares and (rounded := list(filter(is_rounded, before.shares)))):
            return change.apply(before, step)
        # The change compares that budget only to undo rounding, so it is given the exact values.
        shares = Allocation._of(before.instance, map(without_rounding, before.shares))
        limit, roundoff = before.limits, before.roundoff
        second = change.apply(Run(before.instance, before.k, shares, limit, None, roundoff), step)
        return second and second._replace(k=rounded_like(rounded[0], second.k))

    def _run(self, problem: Problem) -> Run:
        instance, k = problem.instance, problem.k
        if self.general:
            assume(self.domain.budgets.holds(without_rounding(k)))
            assume(self.domain.where is None or self.domain.where(instance, k))
        given = in_bucket_order(self.subject.kind.rule(instance, k), instance)
        if self.watch:
            self.watch.outside.check_unchanged()
        shares, roundoff = given, ZERO
        if not all(type(share) is Q or is_symbol(share) for share in block_heads(given)):
            plain, roundoff = read_answer([ZERO if is_symbol(s) else s for s in given], instance)
            if Interval in map(type, plain):
                raise Unfollowable(cannot_follow("returns intervals", ""))
            shares = [s if is_symbol(s) else c for s, c in zip(given, plain, strict=True)]
        if self.general:
            roundoff = max(roundoff, DOUBLE if any(map(is_float, shares)) else ZERO)
            shares = list(map(exact, shares))
        allocation = Allocation._of(instance, shares)
        return Run(instance, k, allocation, self.domain.limits, problem.origins, roundoff)


def _in_exact_values(obligation: Obligation) -> Obligation:
    return obligation._replace(
        values=[without_rounding(exact(value)) for value in obligation.values]
    )


def breaches(obligation: Obligation) -> Iterator[tuple[Any, Signs]]:
    """The differences between an obligation's values, each with the signs that break it."""
    for earlier, later in pairwise(obligation.values):
        if earlier is not later:
            yield minus(earlier, later), NOT_ZERO if obligation.equal else NEGATIVE


def wide_breaches(obligation: Obligation, runs: Sequence[Run], tolerance: Q) -> Iterator[list[Any]]:
    """The ways to break an obligation by more than the tolerance.

    Each way is a list of numbers, and happens where all of them are negative.
    """
    limits = [tolerance]
    if obligation.total:
        budgets: list[Any] = [without_rounding(run.k) for run in runs]
        limits += [k * tolerance if type(k) is Q else k._times(tolerance) for k in budgets]
    for earlier, later in combinations(obligation.values, 2):
        for gap in (minus(later, earlier), minus(earlier, later))[: 1 + obligation.equal]:
            yield [minus(limit, gap) for limit in limits]
