"""The map: the rules' claims say what is possible, and the sets beyond them are asked about."""

from collections.abc import Iterable
from typing import TypeAlias

from allocators import RULES
from axioms.catalogue import GENERAL_AXIOMS
from axioms.catalogue.feasibility import feasibility
from axioms.existence.answers import Answer, AxiomMap, subsets
from axioms.existence.deciding import Inquiry
from axioms.existence.program import Progress
from axioms.existence.universe import Universe
from axioms.kinds import CATALOGUE

_Names: TypeAlias = tuple[str, ...]


def draw_map(universe: Universe, progress: Progress) -> AxiomMap:
    names = tuple(one.name for one in GENERAL_AXIOMS if one is not feasibility)
    possible: dict[str, _Names] = {}
    for name, rule in sorted(RULES.items(), key=lambda item: -len(item[1].keeps)):
        kept = tuple(axiom for axiom in names if axiom in rule.keeps)
        if not _within(kept, possible.values()):
            possible[name] = kept
    beyond = [subset for subset in subsets(names) if not _within(subset, possible.values())]
    survey = _Survey(universe, progress)
    try:
        survey.least(beyond)
        survey.larger(beyond)
    except _Stuck as stuck:
        survey.undecided.append(stuck.args[0])
    return AxiomMap(names, universe, tuple(survey.impossible), possible, tuple(survey.undecided))


class _Stuck(Exception):
    """Carries an answer that is unknown, which ends the survey."""


class _Survey:
    def __init__(self, universe: Universe, progress: Progress) -> None:
        self.impossible: list[Answer] = []
        self.undecided: list[Answer] = []
        self._universe, self._progress = universe, progress
        self._open: list[_Names] = []

    def least(self, beyond: list[_Names]) -> None:
        """The least sets that no rule covers. On most grids they settle everything."""
        for subset in beyond:
            if not _holds_one(subset, self.impossible + self.undecided):
                answer = self._ask(subset)
                (self.impossible if answer.decided else self.undecided).append(answer)

    def larger(self, beyond: list[_Names]) -> None:
        """A set may clash though part of it is open. The largest come first, as one that is open
        clears all its parts."""
        for subset in reversed(beyond):
            if not _holds_one(subset, self.impossible) and (answer := self._clash(subset)):
                for name in subset:
                    answer = self._clash(tuple(a for a in answer.axioms if a != name)) or answer
                self.impossible.append(answer)

    def _clash(self, subset: _Names) -> Answer | None:
        answer = None if _within(subset, self._open) else self._ask(subset)
        return answer if answer and answer.status == "impossible" else None

    def _ask(self, subset: _Names) -> Answer:
        def report(what: str, done: int, total: int) -> None:
            self._progress(f"{', '.join(subset)}: {what}", done, total)

        answer = Inquiry([CATALOGUE[name] for name in subset], self._universe, report).answer()
        if answer.status == "unknown":
            raise _Stuck(answer)
        if answer.status == "open":
            self._open.append(subset)
        return answer


def _within(subset: Iterable[str], sets: Iterable[_Names]) -> bool:
    return any(map(set(subset).issubset, sets))


def _holds_one(subset: _Names, answers: Iterable[Answer]) -> bool:
    return any(set(subset).issuperset(answer.axioms) for answer in answers)
