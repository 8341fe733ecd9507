"""The linear program of a whole universe, grown one person at a time."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeAlias

from allocators import Q
from allocators.lp.constraints import Constraint
from axioms.core.axiom import Axiom
from axioms.core.runs import Problem
from axioms.existence.following import Unanswerable
from axioms.existence.rows import RowWriter
from axioms.existence.universe import Universe, every_order

MAX_ROWS = 3_000_000

Progress: TypeAlias = Callable[[str, int, int], None]
"""Called with what is being done, how much of it is done, and how much there is."""


def no_progress(what: str, done: int, total: int) -> None:
    pass


class Subprogram(NamedTuple):
    """Constraints that share no run with any others, and the runs that each is about."""

    constraints: list[Constraint]
    runs: list[tuple[int, ...]]


class Program:
    """The rows for all populations of up to `people` people.

    One order of the groups stands for all, unless `all_orders` is set or a change reorders them.
    """

    def __init__(
        self,
        axioms: Sequence[Axiom],
        universe: Universe,
        *,
        ratio: bool = False,
        all_orders: bool = False,
    ) -> None:
        self.writer = RowWriter(axioms, universe, ratio=ratio)
        self.people = 1
        self.without_rows = {axiom.name for axiom in axioms if not axiom.builtin}
        """The user's axioms that have demanded nothing yet."""
        self._universe = universe
        self._rows = Subprogram([], [])
        self._written = set[int]()
        self._all_orders = all_orders
        self._seen = 0

    def grow(self, progress: Progress = no_progress) -> None:
        self.people += 1
        self._write([self.people], progress)
        met, self._seen = self.writer.runs[self._seen :], len(self.writer.runs)
        if not self._all_orders and any(
            instance != self._universe.in_order(instance) for instance in {r.instance for r in met}
        ):
            self._all_orders = True
            self._write(range(2, self.people + 1), progress)

    def parts(self) -> dict[int | None, Subprogram]:
        """Split the program by budget. If some row joins two budgets, the one key is None."""
        runs = self.writer.runs
        budgets = [int(run.k) for run in runs]
        parts = defaultdict[int | None, Subprogram](lambda: Subprogram([], []))
        # A change may lead to more people than the program has grown to.
        kept = [row for row in zip(*self._rows, strict=True) if row[1][-1] in self._written]
        joined = any(budgets[about[0]] != budgets[about[-1]] for _, about in kept)
        for constraint, about in kept:
            part = parts[None if joined else budgets[about[0]]]
            part.constraints.append(constraint)
            part.runs.append(about)
        return dict(parts)

    def problems(self, part: Subprogram, rows: Iterable[int]) -> list[Problem]:
        """The runs that these rows are about."""
        numbers = sorted({number for row in rows for number in part.runs[row]})
        return [Problem(self.writer.runs[n].instance, self.writer.runs[n].k) for n in numbers]

    def _write(self, sizes: Iterable[int], progress: Progress) -> None:
        populations = [one for people in sizes for one in self._universe.populations(people)]
        if self._all_orders:
            populations = [one for population in populations for one in every_order(population)]
        for done, instance in enumerate(populations):
            progress(f"writing the rows for {self.people} people", done, len(populations))
            for k in range(int(instance.size) + 1):
                number = self.writer.number(instance, Q(k))
                if number is not None and number not in self._written:
                    self._write_run(number)

    def _write_run(self, number: int) -> None:
        self._written.add(number)
        constraints, runs = self._rows
        for row in self.writer.rows(number):
            if self.without_rows and row.axiom:
                self.without_rows.discard(row.axiom.name)
            constraint = row.constraint
            if constraint.terms or not constraint.holds({}):
                constraints.append(constraint)
                runs.append(row.place.runs)
        if len(constraints) > MAX_ROWS:
            raise Unanswerable(
                f"With {self.people} people the program passes the limit of {MAX_ROWS:,} rows."
            )
