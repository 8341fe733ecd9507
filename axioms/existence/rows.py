"""The rows of the linear program: what the axioms' own definitions demand of unknown shares."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, pairwise, permutations
from typing import NamedTuple

from allocators import Allocation, Bucket, Instance, Q, best_signature
from allocators.lp.constraints import Constraint
from allocators.numbers import ONE, Quantity
from axioms.catalogue.feasibility import feasibility
from axioms.catalogue.groups import equalized_odds, optimality
from axioms.catalogue.paradoxes import consistency, population_monotonicity, resource_monotonicity
from axioms.changes import Departure
from axioms.core.axiom import Axiom
from axioms.core.domain import Domain
from axioms.core.obligations import Obligation, at_least
from axioms.core.runs import Problem, Run
from axioms.existence.following import Unanswerable, linear_obligations, second_problem
from axioms.existence.linear import LinearForm, as_constraint
from axioms.existence.universe import Universe

RATIO = 0
"""The variable for the worst ratio to the fair optimum. Shares take the numbers after it."""

MAX_CHANGES = 100_000

# For these axioms, the rows for single steps imply those for all longer steps.
_TRANSITIVE = (resource_monotonicity, population_monotonicity)
_ANY_POPULATION = Domain()


class Place(NamedTuple):
    """Where a row applies. Runs are given by their numbers in a RowWriter."""

    run: int
    to: int | None = None  # The run after a change.
    stay: Instance | None = None  # Who is left of `run` when the others go with their shares.
    change: int | None = None  # The step's position among those of the axiom's change.

    @property
    def runs(self) -> tuple[int, ...]:
        return (self.run,) if self.to is None else (self.run, self.to)


class ProgramRow(NamedTuple):
    """One value of an obligation against another. Without an axiom, it is the ratio's row."""

    place: Place
    axiom: Axiom | None
    position: int  # Of the obligation, among those that the axiom yields here.
    obligation: Obligation
    pair: tuple[int, int] = (0, 1)

    @property
    def sides(self) -> tuple[Quantity, Quantity]:
        return self.obligation.values[self.pair[0]], self.obligation.values[self.pair[1]]

    @property
    def constraint(self) -> Constraint:
        _, _, _, obligation, (left, right) = self
        return as_constraint(obligation.values[left] - obligation.values[right], obligation.equal)


class Share(NamedTuple):
    """What a variable stands for."""

    run: int
    stay: Instance | None
    bucket: Bucket


def is_relaxed(axiom: Axiom) -> bool:
    """Whether the second budget depends on the shares, so that rows can say only part of it."""
    return isinstance(axiom.change, Departure) and axiom.change.with_shares


class RowWriter:
    """Gives each run a variable for each bucket, and writes the rows that start from a run.

    Without `among`, it takes in each run of the universe that it meets, and writes just enough
    rows to imply the rest. With it, it writes every row about those runs alone.
    """

    def __init__(
        self,
        axioms: Sequence[Axiom],
        universe: Universe,
        *,
        ratio: bool = False,
        among: Iterable[Problem] | None = None,
    ) -> None:
        self.runs: list[Run] = []
        self.shares: dict[int, Share] = {}
        self._universe, self._ratio, self._fixed_runs = universe, ratio, False
        self._numbers: dict[tuple[Instance, Q], int | None] = {}
        self._single = [feasibility, *(a for a in axioms if not a.compares and a != feasibility)]
        self._comparing = [axiom for axiom in axioms if axiom.compares]
        self.consistent = consistency in axioms
        for problem in among or ():
            self.number(problem.instance, problem.k)
        self._fixed_runs = among is not None

    def number(self, instance: Instance, k: Q) -> int | None:
        """The run's number, or None if it is out of reach."""
        key = instance, k
        if (number := self._numbers.get(key, -1)) == -1:
            number = None
            if not self._fixed_runs and self._universe.holds(instance, k):
                number = len(self.runs)
                self.runs.append(Run(instance, k, self._unknown(number, None, instance)))
            self._numbers[key] = number
        return number

    def every_row(self) -> Iterator[ProgramRow]:
        for number in range(len(self.runs)):
            yield from self.rows(number)

    def rows(self, number: int) -> Iterator[ProgramRow]:
        run, place = self.runs[number], Place(number)
        for axiom in self._single:
            yield from self._rows_of(axiom, place, run)
        if self._ratio and run.k:
            best = run.instance.positives * best_signature(run.instance, run.k)[0]
            yield efficiency_row(place, None, run, best)
        stayers: dict[Instance, Run] = {}
        for axiom in self._comparing:
            for change, second in self._changes(axiom, run):
                instance, k = second.instance, second.k
                if not is_relaxed(axiom):
                    if (to := self.number(instance, k)) is not None:
                        after = self.runs[to].after(second.origins)
                        yield from self._rows_of(axiom, Place(number, to, None, change), run, after)
                elif _ANY_POPULATION.allows(instance):
                    if instance not in stayers:
                        stayers[instance] = self._stayers(number, second)
                        yield from self._rows_of_stayers(number, stayers[instance])
                    place = Place(number, None, instance, change)
                    yield from self._rows_of(axiom, place, run, stayers[instance])

    def _unknown(self, run: int, stay: Instance | None, instance: Instance) -> Allocation:
        new = dict(enumerate((Share(run, stay, b) for b in instance.buckets), len(self.shares) + 1))
        self.shares |= new
        return Allocation._of(instance, [LinearForm({variable: ONE}) for variable in new])

    def _changes(self, axiom: Axiom, run: Run) -> Iterator[tuple[int, Problem]]:
        change = axiom.change
        steps = (
            change.single_steps if axiom in _TRANSITIVE and not self._fixed_runs else change.steps
        )
        for index, step in enumerate(steps(run.instance, run.k, self._universe.domain)):
            if index == MAX_CHANGES:
                raise Unanswerable(
                    f"The axiom {axiom.name} passes the limit of {MAX_CHANGES:,} changes a run."
                )
            if (second := second_problem(axiom, run, step)) is not None:
                yield index, second

    def _stayers(self, number: int, problem: Problem) -> Run:
        """The run of those who stay when the others leave with their shares.

        Its budget is unknown, but the rule has some answer to it. Under consistency, that answer is
        the shares that they had before.
        """
        instance, k, origins = problem.instance, problem.k, problem.origins
        run = Run(instance, k, self._unknown(number, instance, instance), origins=origins)
        if not self.consistent:
            return run
        kept = [old for _, old, _ in run.since(self.runs[number])]
        return replace(run, shares=Allocation._of(instance, kept))

    def _rows_of_stayers(self, number: int, run: Run) -> Iterator[ProgramRow]:
        place = Place(number, stay=run.instance)
        for axiom in self._single:
            if axiom is feasibility and self.consistent:
                continue
            try:
                # The fair optimum is not linear in k, so only equalized odds is left of optimality.
                yield from self._rows_of(
                    equalized_odds if axiom is optimality else axiom, place, run
                )
            except Unanswerable:
                continue  # The user's axiom may not be linear in k either. Omitting rows is safe.

    def _rows_of(self, axiom: Axiom, place: Place, *runs: Run) -> Iterator[ProgramRow]:
        obligations = (
            axiom.obligations(*runs)
            if axiom.builtin
            else linear_obligations(axiom, runs, thorough=self._fixed_runs)
        )
        for position, obligation in enumerate(obligations):
            if obligation.total and axiom is optimality:
                yield efficiency_row(place, axiom, runs[0], obligation.values[1])
            elif obligation.total and axiom is feasibility:
                yield ProgramRow(place, axiom, position, obligation, (1, 0))
            else:
                for pair in self._pairs(obligation, axiom):
                    yield ProgramRow(place, axiom, position, obligation, pair)

    def _pairs(self, obligation: Obligation, axiom: Axiom) -> Iterable[tuple[int, int]]:
        positions = range(len(obligation.values))
        if not self._fixed_runs:
            return pairwise(positions)
        either_way = obligation.equal and not axiom.compares and axiom.builtin
        return permutations(positions, 2) if either_way else combinations(positions, 2)


def efficiency_row(place: Place, axiom: Axiom | None, run: Run, efficiency: Quantity) -> ProgramRow:
    """The row that a run has at least this efficiency or, without an axiom, RATIO times it."""
    target = efficiency if axiom else LinearForm({RATIO: ONE}) * efficiency
    return ProgramRow(place, axiom, 0, at_least(run.shares.efficiency, target, total=True))
