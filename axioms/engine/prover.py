"""Deciding axioms for every instance up to a shape."""

import numbers
import time
from abc import abstractmethod
from collections.abc import Generator, Iterator
from dataclasses import replace
from typing import Any, ClassVar

from allocators import InputError
from allocators.labels import group_name
from axioms.core.axiom import Axiom
from axioms.core.domain import Domain
from axioms.core.runs import Case
from axioms.core.wording import count, listing
from axioms.engine import findings
from axioms.engine.options import Options
from axioms.engine.session import VerdictSession
from axioms.results.report import Result
from axioms.subjects.faults import RuleFault
from axioms.subjects.subject import Observer
from axioms.symbolic.explorer import Explorer
from axioms.symbolic.following import Follower
from axioms.symbolic.solving.process import SolverProcess
from axioms.symbolic.spaces import OWN_CHANGE, Space, shape_spaces

TIME_LIMITS = {"quick": 10.0, "normal": 60.0, "thorough": 600.0}
MAX_SHAPE = 8

_MOST_ATTEMPTS = 40
WITHOUT_ROUNDING = "in exact arithmetic, without the rounding of floats"


class ProofSession(VerdictSession):
    """Gives each axiom a verdict on some spaces: proved, violated, or unknown with the reason."""

    covered: ClassVar[str]
    """What the spaces make up, in a word."""

    def __init__(self, options: Options, observer: Observer | None = None) -> None:
        self.seconds = options.time_limit or TIME_LIMITS[options.effort.name]
        super().__init__(options, observer=observer)
        self._solver = SolverProcess()
        self._state_doubt: str | None = None

    @abstractmethod
    def _spaces(self, axiom: Axiom) -> Iterator[Space]: ...

    @abstractmethod
    def _likely(self, axiom: Axiom) -> Iterator[Case]:
        """Cases of the spaces to try before any proof."""

    @abstractmethod
    def _violated(self, follower: Follower, witness: Case, routes: int) -> None:
        """Record the counterexample."""

    @abstractmethod
    def _extent(self, axiom: Axiom) -> list[str]:
        """What the spaces hold, as the first parts of a scope."""

    def _steps(self) -> Generator[tuple[int, int], None, None]:
        with self._solver:
            for done, axiom in enumerate(self.options.axioms, start=1):
                try:
                    self._decide(axiom)
                except RuleFault as fault:
                    fault.axiom = axiom.name
                    raise
                yield done, len(self.options.axioms)

    def _result(self, axiom: Axiom, interrupted: bool) -> Result:
        if (result := self._results.get(axiom.name)) is None:
            return self._unknown(axiom, "Interrupted before a verdict.")
        if result.status == "proved" and self._state_doubt:
            return self._unknown(axiom, self._state_doubt, result.cases)
        return result

    def _decide(self, axiom: Axiom) -> None:
        follower = Follower(self.subject, axiom, general=True)
        deadline = self._solver.deadline = time.monotonic() + self.seconds
        explorer = Explorer(follower, self._solver, self._may_continue)
        witness = next(filter(follower.fails, self._likely(axiom)), None)
        if not axiom.change.has_forms:
            explorer.reason = OWN_CHANGE.format(type(axiom.change).__name__)
        elif witness is None:
            witness = explorer.witness(self._spaces(axiom))
        self._state_doubt = self._state_doubt or follower.state_doubt

        if witness is not None:
            self._violated(follower, witness, explorer.routes)
            self._save(axiom)
        elif reason := self._why_not_proved(axiom, explorer, late=time.monotonic() >= deadline):
            self._results[axiom.name] = self._unknown(axiom, reason, explorer.routes)
        else:
            fields: dict[str, Any] = {
                "cases": explorer.routes,
                "scope": self._scope(explorer, axiom),
            }
            if explorer.rounded is not None:
                fields["tolerance"] = explorer.rounded
            self._results[axiom.name] = findings.verdict(self.subject, axiom, "proved", **fields)

    def _may_continue(self, attempt: int) -> bool:
        return attempt < _MOST_ATTEMPTS and time.monotonic() < self._solver.deadline

    def _why_not_proved(self, axiom: Axiom, explorer: Explorer, late: bool) -> str | None:
        if explorer.reason:
            return explorer.reason
        if not explorer.finished and late:
            return (
                f"Not decided within {self.seconds:g} s; no violation was found on "
                f"{count(explorer.routes, 'path')}. Try a smaller {self.covered} or a longer "
                "time limit."
            )
        if not explorer.finished:
            return (
                "The solver could not find, or rule out, rational probabilities and whole people "
                "that take one of the rule's paths."
            )
        if explorer.skipped and not explorer.applied:
            return f"No case of this {self.covered} meets the preconditions."
        if not explorer.applied:
            return findings.why_no_case(axiom, self.options.kind)
        return None

    def _unknown(self, axiom: Axiom, reason: str, routes: int = 0) -> Result:
        return findings.verdict(self.subject, axiom, "unknown", reason=reason, cases=routes)

    def _scope(self, explorer: Explorer, axiom: Axiom) -> str:
        parts = [
            *self._extent(axiom),
            *filter(None, [axiom.change.proved_for]),
            *(["where the preconditions are met"] if explorer.skipped else []),
            *([] if explorer.rounded is None else [WITHOUT_ROUNDING]),
            "if the rule is a pure function",
        ]
        return ", ".join(parts)


class Prover(ProofSession):
    """The spaces hold every instance up to a shape."""

    covered = "shape"

    def __init__(self, options: Options, shape: object, observer: Observer | None = None) -> None:
        self.shape = _read_shape(shape)
        if not options.kind.symbolic:
            raise InputError(
                "A shape is for rules that give shares to buckets. For this rule, say how many "
                "people the proof is to cover, as in people=4 or --people 4."
            )
        kind = options.kind.within(_domain_at(self.shape, options.kind.domain))
        super().__init__(replace(options, kind=kind), observer)

    def _spaces(self, axiom: Axiom) -> Iterator[Space]:
        return shape_spaces(self.shape, self.options.kind.domain, axiom.change)

    def _likely(self, axiom: Axiom) -> Iterator[Case]:
        """The saved counterexamples that fit the shape."""
        domain, (groups, buckets) = self.options.kind.domain, self.shape
        for case in self._saved.get(axiom.name, ()):
            counts = [len(case.instance.buckets_of(group)) for group in case.instance.groups]
            fits = len(counts) <= groups and max(counts) <= buckets
            if fits and domain.allows_problem(case):
                yield case

    def _violated(self, follower: Follower, witness: Case, routes: int) -> None:
        axiom = follower.axiom
        self._record(axiom, witness, "not shrunk")
        small = findings.shrink(self.subject, axiom, witness)
        self._record(axiom, small, findings.SHRUNK, cases=routes)

    def _extent(self, axiom: Axiom) -> list[str]:
        domain, (groups, buckets) = self.options.kind.domain, self.shape
        most = domain.groups.clip(groups)
        names = [group_name(label) for label in domain.labels or map(domain.label, range(most))]
        labels = f"any of {listing(names, 12)}" if domain.labels else listing(names, 12)
        return [
            f"every instance with {_range(domain.groups.least, most, 'group')} "
            f"({labels}, in {'any' if domain.labels else 'that'} order) of "
            f"{_range(domain.buckets.least, domain.buckets.clip(buckets), 'bucket')} each",
            "whole people",
            *([] if domain.degenerate else ["some positives and some negatives"]),
            *([f"within {domain}"] if domain.restricts else []),
            f"at every {'whole ' if domain.whole_budgets else ''}budget",
        ]


def _range(least: int, most: int, noun: str) -> str:
    return f"{f'{least} to ' if least < most else ''}{count(most, noun)}"


def _read_shape(shape: Any) -> tuple[int, int]:
    sides = tuple(shape) if isinstance(shape, tuple | list) else ()
    if len(sides) != 2 or not all(isinstance(n, numbers.Integral) and int(n) > 0 for n in sides):
        raise InputError(f"The shape is (groups, buckets), each from 1 up, not {shape!r}.")
    groups, buckets = map(int, sides)
    if max(groups, buckets) > MAX_SHAPE:
        raise InputError(
            f"The shape {groups}x{buckets} is beyond the limit of {MAX_SHAPE}x{MAX_SHAPE}. "
            "Proofs seldom finish beyond six buckets in all; use check for large instances."
        )
    return groups, buckets


def _domain_at(shape: tuple[int, int], domain: Domain) -> Domain:
    groups, buckets = shape
    if groups == 1:
        domain = domain.over(Domain(groups=1))  # Unless told otherwise, a domain has two or more.
    if groups < domain.groups.least or buckets < domain.buckets.least:
        raise InputError(
            f"The shape {groups}x{buckets} holds no instance of the domain, whose smallest is "
            f"{domain.groups.least}x{domain.buckets.least}."
        )
    return domain
