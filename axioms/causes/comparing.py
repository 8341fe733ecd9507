"""The differences between the two runs of a counterexample, and which of them are worth telling."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

from allocators import Q
from axioms.causes.reading import (
    COUNT,
    GROUP_POSITION,
    NOBODY,
    PERSON,
    POSITION,
    Observable,
    Values,
    Who,
)
from axioms.causes.runs import RecordedCall, TracedSide, alike
from axioms.causes.wording import as_cause
from axioms.core.counterexample import Cause, Counterexample
from axioms.core.intervals import bounds
from axioms.core.populations import moved
from axioms.subjects.hints import home_package
from axioms.subjects.subject import Subject

MOST_CAUSES = 3
_MOST_MEMBERS = 300


class _Difference(NamedTuple):
    observable: Observable
    who: Who
    """In the first run."""
    before: Any
    after: Any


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
        way, come before later values. The last resorts are a number that is nobody's, and a value
        that is already the answer in one of the runs."""
        first, second = (side.call for side in self.sides)
        if first is None or second is None or not self._answers_stand(first, second):
            return []
        sites = list(first.reader.recording.sightings)
        self.values = first.reader.observables(sites), second.reader.observables(sites)
        shared = [observable for observable in self.values[0] if observable in self.values[1]]
        differences = list(filter(None, map(self._difference, shared)))
        scalars = [one for one in differences if one.observable.reading == NOBODY]
        owned = self._telling(one for one in differences if one.observable.reading != NOBODY)
        decisions = self._telling(one for one in scalars if type(one.before) is bool)
        numbers = self._telling(one for one in scalars if type(one.before) is not bool)
        nearly = [one for one in owned if any(self._are_answers(one.observable))]
        owned = [one for one in owned if one not in nearly]
        chosen = [*owned[:1], *decisions[:1], *owned[1:], *decisions[1:]]
        chosen += [*numbers * (not owned), *nearly * (not decisions)]
        return [as_cause(self.found, *one) for one in chosen[:MOST_CAUSES]]

    def _answers_stand(self, *calls: RecordedCall) -> bool:
        """Whether the rule, while traced, gave the answers that are to be explained."""
        if self.sides[0].subject.draws_lots:
            return True
        pairs = zip(calls, self.found.shares, strict=True)
        return all(
            bounds(share)[0] - Q(1, 10**9) <= bounds(again)[1]
            and bounds(again)[0] <= bounds(share)[1] + Q(1, 10**9)
            for call, shares in pairs
            for again, share in zip(call.answer, shares, strict=True)
        )

    def _difference(self, observable: Observable) -> _Difference | None:
        olds, news = (values[observable] for values in self.values)
        absent = [False] if observable.is_membership and self._has_members(observable) else []
        for old, new in self.pairs:
            like = [*olds, *news][:1]
            fits = like and (like[0].member is None) == (old.member is None) and old != Who()
            missing = absent if fits else []
            for before, after in _matched(olds.get(old, missing), news.get(new, missing)):
                if not alike(before, after):
                    return _Difference(observable, old, before, after)
        return None

    def _has_members(self, observable: Observable) -> bool:
        return any(values[observable] for values in self.values)

    def _telling(self, differences: Iterable[_Difference]) -> list[_Difference]:
        return list(islice(self._distinct(differences), MOST_CAUSES))

    def _distinct(self, differences: Iterable[_Difference]) -> Iterator[_Difference]:
        """One for each variable on a line, and none that only passes an earlier value on."""
        told: set[object] = set()
        for one in differences:
            site = one.observable.site
            both = (values[one.observable].items() for values in self.values)
            whole = tuple(
                frozenset((who, *_magnitudes(seen)) for who, seen in items) for items in both
            )
            marks = {site, (site.name, *one[1:]), whole}
            if told.isdisjoint(marks) and not self._is_trivial(one) and self._holds_up(one):
                told |= marks
                yield one

    def _holds_up(self, difference: _Difference) -> bool:
        observable = difference.observable
        seen = list(zip(self.sides, (values[observable] for values in self.values), strict=True))
        populations = [side.population for side in self.sides]
        if observable.reading in (POSITION, PERSON) and all(
            len(p.members) < 2 for p in populations
        ):
            return False  # One value alone is as likely to be nobody's.
        if observable.reading == GROUP_POSITION and (
            all(len(one.groups) < 2 for one in populations)
            or all(len(one.groups) == len(one.members) for one in populations)
        ):
            return False
        if observable.reading.is_guess and not all(
            side.follows_its_owner(observable, values) for side, values in seen
        ):
            return False
        return all(side.repeats(observable, values) for side, values in seen)

    def _is_trivial(self, difference: _Difference) -> bool:
        """Whether it is the input, a place in a queue that has become shorter, or the answer."""
        observable = difference.observable
        olds, news = both = [values[observable] for values in self.values]
        if observable.reading == NOBODY:
            numbers = zip(*map(_totals, self.sides), strict=True)
            is_truth = type(difference.before) is bool
            return not is_truth and any(all(map(alike, pair, difference[2:])) for pair in numbers)
        if observable.part.endswith(COUNT):
            return all(map(_counts_the_members, self.sides, both))
        columns = _columns_marked if observable.is_membership else _columns_copied
        if set.intersection(*map(columns, self.sides, both)):
            return True
        if _are_places(olds) and _are_places(news) and self._keep_their_order(olds, news):
            return True
        if not all(self._are_answers(observable)):
            return False
        # In a case this small, a shortlist can be the same as the winners by chance.
        side = self.sides[0]
        other = side.at_another_budget
        values = other and other.values(observable)
        return values is None or _is_answer(side, other, observable, values)

    def _are_answers(self, observable: Observable) -> list[bool]:
        pairs = zip(self.sides, self.values, strict=True)
        return [
            _is_answer(side, side.call, observable, values[observable]) for side, values in pairs
        ]

    def _keep_their_order(self, olds: Values, news: Values) -> bool:
        origins = enumerate(self.found.problems[1].origins or ())
        places = [
            (olds[Who(old)], news[Who(new)])
            for new, old in origins
            if Who(old) in olds and Who(new) in news
        ]
        return bool(places) and sorted(places) == sorted(places, key=lambda pair: pair[1])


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
        before, after = bounds(found.shares[0][old]), bounds(found.shares[1][new])
        return bool(max(before[0] - after[1], after[0] - before[1]) > Q(1, 10**9))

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


def _totals(side: TracedSide) -> list[Any]:
    """The numbers that merely describe the input."""
    population = side.population
    sums = [
        sum(column) if all(type(cell) in (int, float, Q) for cell in column) else math.nan
        for column in zip(*(cells.values() for cells in side.cells), strict=True)
    ]
    return [side.k, population.size, len(population.members), len(population.groups), *sums]


def _columns_copied(side: TracedSide, values: Values) -> set[str]:
    """The columns of the input that these values repeat, perhaps negated or in another order."""
    seen = [(who.member, one) for who, some in values.items() for one in some]
    if any(member is None for member, _ in seen):
        return set()

    def repeats(title: str) -> bool:
        cells = _magnitudes(side.cells[member or 0][title] for member, _ in seen)
        own = _magnitudes(one for _, one in seen)
        if None not in cells and None not in own:
            cells, own = sorted(cells), sorted(own)
        return all(map(alike, cells, own))

    return set(filter(repeats, side.cells[0]))


def _magnitudes(numbers: Iterable[Any]) -> list[Any]:
    return [abs(one) if isinstance(one, int | float | Q) else None for one in numbers]


def _columns_marked(side: TracedSide, values: Values) -> set[str]:
    """The true-or-false columns of the input that say who is in a collection."""
    inside = [Who(position) in values for position in range(len(side.cells))]
    return {
        title
        for title in side.cells[0]
        if all(cells[title] is one for cells, one in zip(side.cells, inside, strict=True))
    }


def _counts_the_members(side: TracedSide, values: Values) -> bool:
    sizes = Counter(member.group for member in side.population.members)
    return all(some == [sizes[who.group]] for who, some in values.items())


def _are_places(values: Values) -> bool:
    numbers = [some[0] for some in values.values() if type(some[0]) in (int, float)]
    return sorted(numbers) in ([*range(len(values))], [*range(1, len(values) + 1)])


def _is_answer(
    side: TracedSide, call: RecordedCall | None, observable: Observable, values: Values
) -> bool:
    """Whether the values are the shares, what each bucket gets, the winners, or the losers."""
    if call is None or any(who.member is None for who in values):
        return False
    shares = [bounds(share)[0] for share in call.answer]
    if observable.is_membership:
        inside = [Who(position) in values for position in range(len(shares))]
        return len({one == bool(share) for one, share in zip(inside, shares, strict=True)}) == 1
    amounts = [share * count for share, count in zip(shares, side.population.counts, strict=True)]
    return any(
        all(alike(some[-1], answer[who.member or 0]) for who, some in values.items())
        for answer in (shares, amounts, [not share for share in shares])
    )
