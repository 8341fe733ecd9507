"""`prove` decides axioms for every instance up to a shape, and searches where it cannot."""

from collections.abc import Callable, Generator
from dataclasses import replace
from typing import Unpack

from allocators import InputError, Rule
from axioms.core.axiom import Axiom
from axioms.core.domain import Domain
from axioms.engine.budget import EFFORTS
from axioms.engine.exhaustion import Exhaustion
from axioms.engine.options import Options
from axioms.engine.prover import TIME_LIMITS, Prover
from axioms.engine.search import Search
from axioms.engine.session import VerdictSession
from axioms.options import CheckOptions, read_options
from axioms.results.report import Report, Result
from axioms.subjects.subject import Observer


def prove(
    rule: Rule,
    *,
    shape: tuple[int, int] | None = None,
    people: int | None = None,
    family: object = None,
    progress: Callable[[int, int], None] | None = None,
    **options: Unpack[CheckOptions],
) -> Report:
    """Decide each axiom for all instances with up to shape[0] groups of up to shape[1] buckets.
    The default shape is (2, 2).

    A verdict is "proved", "violated", "error", or "unknown" with the reason. The rule is taken to
    be a pure function. This needs the `proofs` extra.

    people: for a rule that picks people, in place of a shape: every table of up to so many rows
        is tried. Each column must have finitely many values, and a lottery exact chances.
    family: in place of a shape, a `Family`, or just its population, or what `generalize` gave.
    time_limit: seconds for each axiom; by default 10, 60 or 600, as `effort` is "quick", "normal"
        or "thorough".
    progress: called with (axioms done, axioms in all).

    The other options are those of `check`. An axiom that the prover cannot decide gets a quick
    search within the shape, and only that uses `seed` and `jobs`. Ctrl-C returns what was decided,
    with `report.interrupted` set.
    """
    return proof(read_options(rule, **options), shape, people, family=family).run(progress)


def proof(
    options: Options,
    shape: object,
    people: object,
    observer: Observer | None = None,
    family: object = None,
) -> VerdictSession:
    if family is not None:
        from axioms.families.prover import FamilyProver  # SymPy is slow to import.

        if shape is not None or people is not None:
            raise InputError("A family says what the proof covers, so give no shape or people.")
        return FamilyProver(options, family, observer)
    if people is None:
        return SearchingProver(options, (2, 2) if shape is None else shape, observer)
    if shape is not None:
        raise InputError("Give a shape for a rule on buckets, or people for any other; not both.")
    return Exhaustion(options, people, observer)


class SearchingProver(Prover):
    """A rule that cannot be followed may still be wrong on nearly every instance."""

    def _steps(self) -> Generator[tuple[int, int], None, None]:
        for done, total in super()._steps():
            if done == total:
                self._search()
            yield done, total

    def _search(self) -> None:
        results = zip(self.options.axioms, self.report(), strict=True)
        undecided = {axiom: result for axiom, result in results if result.status == "unknown"}
        if not undecided:
            return
        report = Search(self._quick(tuple(undecided)), observer=self.subject.observer).run()
        for unknown, found in zip(undecided.values(), report, strict=True):
            self._results[found.axiom] = _merged(unknown, found)
        if report.interrupted:
            raise KeyboardInterrupt

    def _quick(self, axioms: tuple[Axiom, ...]) -> Options:
        domain, (groups, buckets) = self.options.kind.domain, self.shape
        within = Domain(
            groups=(domain.groups.least, domain.groups.clip(groups)),
            buckets=(domain.buckets.least, domain.buckets.clip(buckets)),
        )
        return replace(
            self.options,
            named=axioms,
            everything=False,
            expected={},
            kind=self.options.kind.within(within.over(domain)),
            effort=EFFORTS["quick"],
            time_limit=min(self.seconds, TIME_LIMITS["quick"]),
        )


def _merged(unknown: Result, found: Result) -> Result:
    if found.status in ("violated", "error"):
        return found
    if found.status != "not_found":
        return unknown
    return replace(unknown, reason=f"{unknown.reason} A quick search found no violation.")
