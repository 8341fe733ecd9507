"""The map of all sets of built-in axioms. Only sets that no built-in rule claims are searched."""

from collections.abc import Iterable
from typing import TypeAlias

from allocators import RULES
from axioms.catalogue import GENERAL_AXIOMS
from axioms.catalogue.feasibility import feasibility
from axioms.existence.answers import Answer, AxiomMap, subsets
from axioms.existence.deciding import AxiomQuestion
from axioms.existence.program import Progress
from axioms.existence.universe import Universe
from axioms.kinds import CATALOGUE

_Names: TypeAlias = tuple[str, ...]


def map_axioms(universe: Universe, progress: Progress) -> AxiomMap:
    names = tuple(one.name for one in GENERAL_AXIOMS if one is not feasibility)
    possible: dict[str, _Names] = {}
    for name, rule in sorted(RULES.items(), key=lambda item: -len(item[1].keeps)):
        kept = tuple(axiom for axiom in names if axiom in rule.keeps)
        if not _within(kept, possible.values()):
            possible[name] = kept
    unclaimed = [subset for subset in subsets(names) if not _within(subset, possible.values())]
    search = _MapSearch(universe, progress)
    try:
        search.ask_smallest(unclaimed)
        search.ask_larger(unclaimed)
    except _UnknownAnswer as unknown:
        search.undecided.append(unknown.args[0])
    return AxiomMap(names, universe, tuple(search.impossible), possible, tuple(search.undecided))


class _UnknownAnswer(Exception):
    """Ends the search, and carries the answer that was unknown."""


class _MapSearch:
    def __init__(self, universe: Universe, progress: Progress) -> None:
        self.impossible: list[Answer] = []
        self.undecided: list[Answer] = []
        self._universe, self._progress = universe, progress
        self._open: list[_Names] = []

    def ask_smallest(self, unclaimed: list[_Names]) -> None:
        """Ask about the smallest sets that no rule claims. On most grids they settle the map."""
        for subset in unclaimed:
            if not _contains_one(subset, self.impossible + self.undecided):
                answer = self._ask(subset)
                (self.impossible if answer.decided else self.undecided).append(answer)

    def ask_larger(self, unclaimed: list[_Names]) -> None:
        """Ask about sets that contain an open one, since they may still clash.

        The largest come first, because all subsets of an open set are open too.
        """
        for subset in reversed(unclaimed):
            if not _contains_one(subset, self.impossible) and (answer := self._clash(subset)):
                for name in subset:
                    answer = self._clash(tuple(a for a in answer.axioms if a != name)) or answer
                self.impossible.append(answer)

    def _clash(self, subset: _Names) -> Answer | None:
        answer = None if _within(subset, self._open) else self._ask(subset)
        return answer if answer and answer.status == "impossible" else None

    def _ask(self, subset: _Names) -> Answer:
        def report(what: str, done: int, total: int) -> None:
            self._progress(f"{', '.join(subset)}: {what}", done, total)

        answer = AxiomQuestion(
            [CATALOGUE[name] for name in subset], self._universe, report
        ).answer()
        if answer.status == "unknown":
            raise _UnknownAnswer(answer)
        if answer.status == "open":
            self._open.append(subset)
        return answer


def _within(subset: Iterable[str], sets: Iterable[_Names]) -> bool:
    return any(map(set(subset).issubset, sets))


def _contains_one(subset: _Names, answers: Iterable[Answer]) -> bool:
    return any(set(subset).issuperset(answer.axioms) for answer in answers)
