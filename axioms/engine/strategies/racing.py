"""Where chances are sampled, a task's cases race for its draws.

A strategy gives each case a first look of a few draws. The best third get about three times as
many, again and again, until one is clear enough for a bet or none stands out. What is left of the
budget then goes to the cases that could still hide a wide gap.
"""

from itertools import islice
from typing import cast

from axioms.changes.departure import Departure
from axioms.core.axiom import Axiom
from axioms.core.populations import Individuals
from axioms.core.runs import Case
from axioms.engine.budget import Budget
from axioms.engine.context import Strategy, TaskContext
from axioms.engine.strategies.climbing import near
from axioms.subjects.chance.contrasts import Suspicion
from axioms.subjects.faults import RuleFault
from axioms.subjects.looks import draw_work
from axioms.subjects.sampled import SampledSubject
from axioms.subjects.trials import Trial

_VARIED_FROM = 144
"""A leader that needs more draws than this has a small gap, and a dear bet ahead."""
_VARIANTS = 12


def then_race(strategy: Strategy, varies: bool, context: TaskContext) -> None:
    """If the task `varies` its cases, it may go on to others that are like its leader."""
    try:
        strategy(context)
        for axiom in context.open:
            if context.entrants[axiom.name]:
                _Race(context, axiom, varies).run()
    finally:
        # A race that was cut short has still tried its cases, if less closely.
        for name, entrants in context.entrants.items():
            for trial in entrants.values():
                context.collectors[name].add(trial)


class _Race:
    def __init__(self, context: TaskContext, axiom: Axiom, varies: bool) -> None:
        self._context, self._axiom, self._varies = context, axiom, varies
        self._subject = cast(SampledSubject, context.subject)
        self._trials = context.entrants[axiom.name]
        self._budget, self._paid = Budget(self._subject.looks.work), dict[object, int]()

    def run(self) -> None:
        self._race(list(self._trials))
        for case in self._ranked(list(self._trials)):
            while case in self._trials and self._subject.looks.go_on(self._suspicion(case)):
                if not self._draw_more(case):
                    break

    def _suspicion(self, case: Case) -> Suspicion:
        return cast(Suspicion, self._trials[case].suspicion)

    def _ranked(self, cases: list[Case]) -> list[Case]:
        running = (case for case in cases if case in self._trials)
        return sorted(running, key=lambda case: -self._suspicion(case).evidence)

    def _race(self, cases: list[Case], until: float = float("inf")) -> list[Case]:
        """Gives those that are still running when they have had `until` draws."""
        while cases:
            suspects = [case for case in self._ranked(cases) if self._suspicion(case).suspect]
            cases = [
                case
                for rank, case in enumerate(suspects)
                if 3 * rank + 1 < len(suspects) or self._suspicion(case).is_promising
            ]
            if not cases or (leader := self._suspicion(cases[0])).draws >= until:
                break
            if self._varies and leader.draws >= _VARIED_FROM and leader.is_promising:
                self._varies = False
                cases += self._race(self._variants(cases[0]), leader.draws)[:1]
            cases = [case for case in self._ranked(cases) if self._draw_more(case)]
        return cases

    def _variants(self, leader: Case) -> list[Case]:
        """Enter cases like the leader, since one of them may have a wider gap."""
        context, axiom, known = self._context, self._axiom, set(self._trials)
        others = (near(context, axiom, leader)[:2] for _ in range(3 * _VARIANTS))
        cases = [_leavers_last(axiom, leader), *(case for few in others for case in few)]
        context.judge(axiom, islice((case for case in cases if case not in known), _VARIANTS))
        return [case for case in self._trials if case not in known]

    def _draw_more(self, case: Case) -> bool:
        """False if the case is out of the race, or the race is over."""
        context, axiom, trial = self._context, self._axiom, self._trials[case]
        draws = self._subject.looks.after(self._suspicion(case), case.population)
        if not (axiom in context.open and draws and self._pay(trial, draws)):
            return False
        try:
            self._trials[case] = trial = self._subject.look(axiom, case, trial.runs, draws)
        except RuleFault as fault:
            fault.axiom = axiom.name
            context.skip(fault, [axiom])
            return False
        if trial.clashes:
            context.collect(axiom, self._trials.pop(case))
        return not trial.clashes

    def _pay(self, trial: Trial, draws: int) -> bool:
        """Cases share the draws of a problem, so each is paid for once."""
        problems = [(run.population, run.k) for run in trial.runs]
        work = sum(
            draw_work(problem[0]) * max(0, draws - self._paid.get(problem, 0))
            for problem in problems
        )
        if work > self._budget.left:
            return False
        self._budget.spend(work)
        self._paid |= {problem: max(draws, self._paid.get(problem, 0)) for problem in problems}
        return True


def _leavers_last(axiom: Axiom, case: Case) -> Case:
    """Those who stay then keep their rows, so that one seed gives them the same numbers twice."""
    population = case.population
    if not (isinstance(axiom.change, Departure) and isinstance(population, Individuals)):
        return case
    order = sorted(range(len(case.step)), key=case.step.__getitem__)
    moved = population.holding([population.members[position] for position in order])
    return Case(moved, case.k, tuple(sorted(case.step)))
