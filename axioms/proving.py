"""`prove` decides axioms for every instance up to a shape, and searches where it cannot."""

from collections.abc import Callable, Generator
from dataclasses import replace
from typing import Unpack

from allocators import Rule
from axioms.catalogue.definition import Axiom
from axioms.core.domain import Domain
from axioms.results.report import Report, Result
from axioms.running.options import EFFORTS, CheckOptions, Options
from axioms.search.engine import Search
from axioms.symbolic.prover import TIME_LIMITS, Prover


def prove(
    rule: Rule,
    *,
    shape: tuple[int, int] = (2, 2),
    progress: Callable[[int, int], None] | None = None,
    **options: Unpack[CheckOptions],
) -> Report:
    """Decide each axiom for all instances with up to shape[0] groups of up to shape[1] buckets.

    A verdict is "proved", "violated", "error", or "unknown" with the reason. The rule is taken to
    be a pure function. This needs the `proofs` extra.

    time_limit: seconds for each axiom; by default 10, 60 or 600, as `effort` is "quick", "normal"
        or "thorough".
    progress: called with (axioms done, axioms in all).

    The other options are those of `check`. An axiom that the prover cannot decide gets a quick
    search within the shape, and only that uses `seed` and `jobs`. Ctrl-C returns what was decided,
    with `report.interrupted` set.
    """
    return SearchingProver(Options.read(rule, **options), shape).run(progress)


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
        report = Search(self._quick(tuple(undecided)), observer=self.examiner.observer).run()
        for unknown, found in zip(undecided.values(), report, strict=True):
            self._results[found.axiom] = _merged(unknown, found)
        if report.interrupted:
            raise KeyboardInterrupt

    def _quick(self, axioms: tuple[Axiom, ...]) -> Options:
        domain, (groups, buckets) = self.options.domain, self.shape
        within = Domain(
            groups=(domain.groups.least, domain.groups.clip(groups)),
            buckets=(domain.buckets.least, domain.buckets.clip(buckets)),
        )
        return replace(
            self.options,
            axioms=axioms,
            expected={},
            domain=within.over(domain),
            effort=EFFORTS["quick"],
            time_limit=min(self.seconds, TIME_LIMITS["quick"]),
        )


def _merged(unknown: Result, found: Result) -> Result:
    if found.status in ("violated", "error"):
        return found
    if found.status != "not_found":
        return unknown
    return replace(unknown, reason=f"{unknown.reason} A quick search found no violation.")
