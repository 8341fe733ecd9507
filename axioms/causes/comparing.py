"""The differences between the two runs of a counterexample, and which of them are worth telling."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from enum import Enum, auto
from itertools import islice
from typing import Any, NamedTuple

from allocators import Q
from axioms.causes.outline import statements
from axioms.causes.reading import GROUP_POSITION, NOBODY, POSITIONS, Observable, Who
from axioms.causes.runs import TracedSide, alike
from axioms.causes.trivial import counts_the_groups, is_draft, is_trivial, magnitudes
from axioms.causes.wording import as_cause
from axioms.core.counterexample import Cause, Counterexample
from axioms.core.intervals import bounds
from axioms.core.populations import moved
from axioms.subjects.hints import home_package
from axioms.subjects.subject import Subject

MOST_CAUSES = 3
_MOST_MEMBERS = 300
_ROUNDING = Q(1, 10**9)


class _Difference(NamedTuple):
    observable: Observable
    who: Who
    """In the first run."""
    before: Any
    after: Any


class _Role(Enum):
    ENTRY = auto()  # A value of someone's.
    DECISION = auto()  # A branch or a truth value that is nobody's.
    DRAFT = auto()  # Of the answer.
    NUMBER = auto()  # That is nobody's.
    HEAD_COUNT = auto()  # Of a group, which is little more than the input.


def find_cause(subject: Subject, found: Counterexample) -> list[Cause]:
    """Likeliest first. The rule's own code is the user's files, and the package that the rule is
    from. If they show nothing, it is also the packages to which they hand the work."""
    sizes = [len(problem.population.members) for problem in found.problems]
    if len(found.shares) != 2 or max(sizes) > _MOST_MEMBERS:
        return []
    subject = replace(subject, deadline=math.inf, tracer=None)
    packages = {home_package(subject.rule)}
    comparison = _Comparison(subject, packages, found)
    if (causes := comparison.causes()) or not (called := comparison.called_packages()):
        return causes
    return _Comparison(subject, packages | called, found).causes()


class _Comparison:
    def __init__(self, subject: Subject, packages: set[str], found: Counterexample) -> None:
        self.found = found
        self.sides = [
            TracedSide(subject, packages, one.population, Q(one.k)) for one in found.problems
        ]
        self.pairs = _affected(found)

    def called_packages(self) -> set[str]:
        calls = filter(None, (side.call for side in self.sides))
        return {package for call in calls for package in call.reader.recording.called}

    def causes(self) -> list[Cause]:
        """The first value of someone's that differs, and the first decision that goes the other
        way, come before later values. A number that is nobody's is given if that first value is
        computed from it, or if there is no such value."""
        if not all(map(_gave, self.sides, self.found.shares)):
            return []
        first, second = (side.values for side in self.sides)
        by_role: defaultdict[_Role | None, list[_Difference]] = defaultdict(list)
        for one in filter(None, (self._difference(one) for one in first if one in second)):
            by_role[self._role(one)].append(one)
        entries, decisions = (self._telling(by_role[r]) for r in (_Role.ENTRY, _Role.DECISION))
        chosen = [*entries[:1], *decisions[:1], *entries[1:], *decisions[1:]]
        chosen = chosen or self._telling(by_role[_Role.DRAFT])
        numbers = (one for one in by_role[_Role.NUMBER] if not entries or _feeds(one, entries[0]))
        chosen = [*chosen, *self._telling(numbers)] or self._telling(by_role[_Role.HEAD_COUNT])
        return [as_cause(self.found, *one) for one in chosen[:MOST_CAUSES]]

    def _role(self, difference: _Difference) -> _Role | None:
        observable = difference.observable
        if observable.reading == NOBODY:
            return _Role.DECISION if type(difference.before) is bool else _Role.NUMBER
        if not is_draft(observable, self.sides):
            return _Role.HEAD_COUNT if counts_the_groups(observable, self.sides) else _Role.ENTRY
        if not self._shows_the_breach(difference):
            return None
        return _Role.ENTRY if observable.is_membership else _Role.DRAFT

    def _difference(self, observable: Observable) -> _Difference | None:
        olds, news = (side.values[observable] for side in self.sides)
        of_members = {who.member is not None for who in (*olds, *news)}
        for old, new in self.pairs:
            could_be_in = old != Who() and (old.member is not None) in of_members
            absent = [False] if observable.is_membership and could_be_in else []
            for before, after in _matched(olds.get(old, absent), news.get(new, absent)):
                if not alike(before, after):
                    return _Difference(observable, old, before, after)
        return None

    def _shows_the_breach(self, draft: _Difference) -> bool:
        """A draft of the answer that moves as the axiom demands is not where it goes wrong."""
        old, new = (who.member or 0 for who in self.pairs[0])
        before, after = bounds(self.found.shares[0][old]), bounds(self.found.shares[1][new])
        if draft.who != self.pairs[0][0]:
            return False
        return bool((draft.after < draft.before) == (after < before))

    def _telling(self, differences: Iterable[_Difference]) -> list[_Difference]:
        return list(islice(self._distinct(differences), MOST_CAUSES))

    def _distinct(self, differences: Iterable[_Difference]) -> Iterator[_Difference]:
        """One for each variable on a line, and none that only passes an earlier value on."""
        told: set[object] = set()
        origins = self.found.problems[1].origins or ()
        for one in differences:
            observable = one.observable
            whole = tuple(
                frozenset((who, *magnitudes(seen)) for who, seen in side.values[observable].items())
                for side in self.sides
            )
            marks = {observable.site, (observable.site.name, *one[1:]), whole}
            if told & marks or is_trivial(observable, self.sides, origins):
                continue
            if self._can_be_placed(observable) and all(s.confirms(observable) for s in self.sides):
                told |= marks
                yield one

    def _can_be_placed(self, observable: Observable) -> bool:
        """A lone value is as likely to be nobody's. And if each group is one member, a list of the
        groups is read as one of the members."""
        shapes = [(len(s.population.members), len(s.population.groups)) for s in self.sides]
        if observable.reading == GROUP_POSITION:
            return any(g > 1 for _, g in shapes) and any(m > g for m, g in shapes)
        return observable.reading not in POSITIONS or any(m > 1 for m, _ in shapes)


def _feeds(number: _Difference, entry: _Difference) -> bool:
    source, (file, line, _, _) = number.observable.site, entry.observable.site
    statement = statements(file).get(line)
    return source.file == file and statement is not None and source.name in statement.names


def _gave(side: TracedSide, shares: Sequence[Any]) -> bool:
    """Whether the rule, while traced, gave the answer that is to be explained."""
    if side.call is None:
        return False
    return side.subject.draws_lots or not any(map(_differ, side.call.answer, shares))


def _differ(first: Any, second: Any) -> bool:
    (low, high), (other_low, other_high) = bounds(first), bounds(second)
    return bool(max(low - other_high, other_low - high) > _ROUNDING)


def _affected(found: Counterexample) -> list[tuple[Who, Who]]:
    """Who they are in each run: those whom a breach names, the others whose share changed, the
    groups of them all, and nobody."""
    (first, _, _), (second, _, origins) = found.problems
    pairs = [(old, new) for new, old in enumerate(origins or ()) if old is not None]
    same_counts = all(first.counts[old] == second.counts[new] for old, new in pairs)
    if first.size == second.size and not (same_counts and len(pairs) == len(second.members)):
        pairs = [*filter(None, [moved(first, second)]), *pairs]
    ranks, last = found.ranks(), len(found.breaches)

    def rank(pair: tuple[int, int]) -> int:
        member = second.members[pair[1]]
        return ranks.get(member, ranks.get(member.group, last))

    def changed(old: int, new: int) -> bool:
        return _differ(found.shares[0][old], found.shares[1][new])

    pairs = sorted((pair for pair in pairs if rank(pair) < last or changed(*pair)), key=rank)
    groups = dict.fromkeys((first.members[i].group, second.members[j].group) for i, j in pairs)
    return [
        *((Who(old), Who(new)) for old, new in pairs),
        *((Who(group=old), Who(group=new)) for old, new in groups),
        (Who(), Who()),
    ]


def _matched(olds: Sequence[Any], news: Sequence[Any]) -> Iterable[tuple[Any, Any]]:
    """A line that runs more often on one side can be compared only if its value never changes."""
    steady = all(alike(values[0], value) for values in (olds, news) for value in values)
    return zip(olds, news, strict=False) if steady or len(olds) == len(news) else ()
