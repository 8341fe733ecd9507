"""Answering one question of `exists`, from the built-in rules' claims or by a search."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from allocators import RULES
from allocators.lp.constraints import Undecided
from axioms.core.axiom import Axiom
from axioms.existence.answers import Answer, all_of
from axioms.existence.argument import explain
from axioms.existence.certificate import InvalidCertificate, RowCertificate, add_up
from axioms.existence.following import Unanswerable
from axioms.existence.program import Progress
from axioms.existence.rows import is_relaxed
from axioms.existence.solving import ClashSearch, best_ratio
from axioms.existence.universe import Universe

_RELAXED = (
    "; a rule must answer whatever budget is left when people leave with their shares, whole or "
    "not, and only the linear part of that demand was used"
)


def rule_that_claims(axioms: Sequence[Axiom]) -> str | None:
    """Of the built-in rules that claim all these axioms, the one that claims the most."""
    names = {axiom.name for axiom in axioms}
    rules = [name for name, rule in RULES.items() if names.issubset(rule.keeps)]
    if not all(axiom.builtin for axiom in axioms):
        return None
    return max(rules, key=lambda name: len(RULES[name].keeps), default=None)


@contextmanager
def _rarer_collections() -> Iterator[None]:
    """Rows are many, long-lived and free of cycles, so looking for garbage among them is waste."""
    usual = gc.get_threshold()
    gc.set_threshold(500_000)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


class AxiomQuestion:
    """Whether any rule keeps the axioms and, with `ratio`, how efficient one can be."""

    def __init__(
        self, axioms: Sequence[Axiom], universe: Universe, progress: Progress, ratio: bool = False
    ) -> None:
        self._axioms, self._universe, self._progress = axioms, universe, progress
        self._doing = "starting"
        self._kept_by = rule_that_claims(axioms)
        self._relaxed = any(map(is_relaxed, axioms))
        names = tuple(axiom.name for axiom in axioms)
        own = tuple(axiom.name for axiom in axioms if not axiom.builtin)
        self._answer = partial(Answer, names, own, universe, kept_by=self._kept_by)
        # A table must keep the user's axioms in any order of the groups, which they may mind.
        self._ratio, self._all_orders = ratio, ratio and bool(own)
        self._search = ClashSearch(axioms, universe, self._all_orders)

    @_rarer_collections()
    def answer(self) -> Answer:
        try:
            answer = self._possibility()
            if self._ratio and answer.status != "impossible":
                return self._with_ratio(answer)
            return answer
        except (Unanswerable, Undecided) as obstacle:
            return self._answer("unknown", self._cleared(), reason=str(obstacle))
        except InvalidCertificate as flaw:
            reason = f"An axiom or its change is not repeatable: on a second look, {flaw}."
            return self._answer("unknown", self._cleared(), reason=reason)
        except KeyboardInterrupt:
            cleared = "any number" if self._kept_by else self._search.cleared
            reason = f"Interrupted while {self._doing}. People cleared of a clash: {cleared}."
            return self._answer("unknown", self._cleared(), reason=reason, interrupted=True)

    def _report(self, what: str, done: int, total: int) -> None:
        self._doing = what
        self._progress(what, done, total)

    def _possibility(self) -> Answer:
        if self._kept_by:
            return self._answer("possible", self._cleared())
        if (certificate := self._search.run(self._report)) is None:
            unused = sorted(self._search.program.without_rows)
            reason = f"No run in the universe gave a row for {all_of(unused)}." if unused else None
            return self._answer("open", self._cleared() + self._caveat(), reason=reason)
        scope = (
            f"every rule that answers these runs; {certificate.people} people are the fewest with "
            f"{self._universe.grid}{self._caveat()}"
        )
        return self._proved(self._answer("impossible", scope), certificate)

    def _with_ratio(self, answer: Answer) -> Answer:
        value, by_budget, certificate, table = best_ratio(
            self._axioms, self._universe, self._all_orders, self._report
        )
        scope = (
            f"the ratio is for {self._universe}; a rule for larger populations may have to do "
            f"worse{self._caveat()}"
        )
        rule = None if self._relaxed else table
        found = replace(answer, scope=scope, ratio=value, by_budget=by_budget, rule=rule)
        return self._proved(found, certificate)

    def _proved(self, answer: Answer, certificate: RowCertificate) -> Answer:
        """Attach a certificate to the answer, after the same check that `replay` makes."""
        total = add_up(certificate, self._axioms, self._universe)
        assert total.ratio == answer.ratio
        return replace(answer, certificate=certificate, argument=explain(total, certificate.steps))

    def _cleared(self) -> str:
        if self._kept_by:
            return f"every population and budget, by the claims of {self._kept_by}"
        if (cleared := self._search.cleared) < 2:
            return "no number of people was cleared"
        return f"cleared up to {cleared} people, with {self._universe.grid}"

    def _caveat(self) -> str:
        return _RELAXED if self._relaxed else ""
