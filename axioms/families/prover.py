"""Deciding axioms for every member of a family."""

import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice
from random import Random
from typing import Any

from allocators import InputError
from axioms.changes import Departure
from axioms.core.axiom import Axiom
from axioms.core.documents import Document
from axioms.core.domain import Domain
from axioms.core.runs import Case
from axioms.core.wording import listing
from axioms.engine.options import Options
from axioms.engine.prover import ProofSession
from axioms.engine.session import Ticks
from axioms.families.family import Family
from axioms.families.formulas import Values
from axioms.families.generalization import Generalization
from axioms.families.printing import show
from axioms.families.spaces import MemberSpace, arrangements, groups_of
from axioms.results.report import Report
from axioms.subjects.subject import Observer
from axioms.symbolic.algebra import SamplePoint
from axioms.symbolic.following import Follower
from axioms.symbolic.regions import Confirmer, ways_to_pass
from axioms.symbolic.solving.finder import Finder
from axioms.symbolic.symbol import Unfollowable

_SPACES_TO_SAMPLE, _DRAWS = 20, 40


@dataclass(frozen=True, repr=False, kw_only=True)
class FamilyReport(Report):
    family: Family

    def document(self) -> Document:
        return [*self.family.document(), *super().document()]

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"family": self.family.to_dict()}


class FamilyProver(ProofSession):
    covered = "family"

    def __init__(self, options: Options, family: object, observer: Observer | None = None) -> None:
        self.family = _read_family(family)
        if not options.kind.symbolic:
            raise InputError("A family is for rules that give shares to buckets.")
        if len({row.group for row in self.family.rows}) == 1:
            domain = options.kind.domain.over(Domain(groups=1))
            options = replace(options, kind=options.kind.within(domain))
        super().__init__(options, observer)
        self._domain = options.kind.domain
        self._members: dict[Case, Values] = {}

    def report(self, *, interrupted: bool = False) -> Report:
        return FamilyReport(**vars(super().report(interrupted=interrupted)), family=self.family)

    def _steps(self) -> Ticks:
        with self._solver:
            self._solver.deadline = time.monotonic() + self.seconds
            try:
                self._arrangements = arrangements(self.family, self._domain, self._solver)
            except Unfollowable as refusal:
                raise InputError(f"The family cannot be worked out: {refusal}") from None
            if not self._arrangements:
                raise InputError(
                    "The family is empty: no values of its symbols meet its conditions and give "
                    f"{listing(self._demanded())}, with a budget that fits."
                )
            yield from super()._steps()

    def _one_step(self, axiom: Axiom) -> bool:
        return self.family.has_leavers and type(axiom.change) is Departure

    def _spaces(self, axiom: Axiom) -> Iterator[MemberSpace]:
        family, domain = self.family, self._domain
        for one in self._arrangements:
            gone = tuple(sum(family.rows[index].leaving for index in tier) for tier in one.tiers)
            fixed = self._one_step(axiom)
            for form in [None] if fixed else axiom.change.forms(groups_of(family, one), domain):
                space = MemberSpace(family, one, domain, form, gone if fixed else None)
                space.members = self._members
                yield space

    def _likely(self, axiom: Axiom) -> Iterator[Case]:
        """Random members, the smallest first. They also test a rule that cannot be followed."""
        rng, cases = Random(self.options.seed), list[Case]()
        for space in islice(self._spaces(axiom), _SPACES_TO_SAMPLE * axiom.change.has_forms):
            finder = Finder(space, self._solver)
            for _ in range(0 if finder.is_empty else _DRAWS):
                point = SamplePoint(finder.algebra, space.draw(rng))
                if all(map(point.meets, finder.given)):
                    cases.append(space.case(point.values))
        return iter(sorted(cases, key=lambda case: (case.instance.size, case.k.denominator)))

    def _violated(self, follower: Follower, witness: Case, routes: int) -> None:
        axiom, values = follower.axiom, self._members[witness]
        named = listing([f"{symbol} = {number}" for symbol, number in values.items()], 50)
        scope = f"the member of the family with {named}"
        self._record(axiom, witness, scope, cases=routes)
        # Only then is a member a single case. A proof does not ask if a second budget is whole.
        single = self._one_step(axiom) and not self._domain.whole_budgets
        if self.family.k is not None and (single or not axiom.compares):
            confirmer = Confirmer(follower, self._solver, self._may_continue, ways_to_pass)
            if confirmer.all_fail(self._spaces(axiom)):
                scope += f". The axiom is proved to fail for {self._scope(confirmer, axiom)}"
            elif not (confirmer.finished or confirmer.reason):
                scope += f". Whether every member fails was not decided within {self.seconds:g} s"
            self._record(axiom, witness, scope, cases=routes + confirmer.routes)

    def _demanded(self) -> list[str]:
        domain = self._domain
        return [
            "whole people",
            *([] if domain.degenerate else ["some positives and some negatives"]),
            *(["two groups or more"] if domain.groups.least == 2 and not domain.restricts else []),
            *([f"an instance within {domain}"] if domain.restricts else []),
        ]

    def _extent(self, axiom: Axiom) -> list[str]:
        k, whole = self.family.k, self._domain.whole_budgets
        return [
            f"every member of the family that has {listing(self._demanded())}",
            f"at every {'whole ' * whole}budget" if k is None else f"at k = {show(k)}",
            *(["when those named as leaving leave"] if self._one_step(axiom) else []),
        ]


def _read_family(given: object) -> Family:
    if isinstance(given, Generalization):
        return given.as_family()
    if not isinstance(given, Family | Mapping):
        raise InputError(f"family must be an axioms.Family, not {given!r}.")
    return given if isinstance(given, Family) else Family(given)
