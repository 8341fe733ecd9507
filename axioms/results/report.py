"""What a check returns: a report, with one result per axiom."""

from dataclasses import dataclass

from axioms.core.documents import Displayed, Document
from axioms.results.explanation import explain_report, explain_result
from axioms.results.regression import write_test
from axioms.results.verdicts import Verdict, Verdicts


class Result(Verdict, Displayed):
    """The verdict on one rule and one axiom. Print it to read it."""

    @property
    def pytest_code(self) -> str | None:
        """A test to paste, which fails until the counterexample no longer does."""
        return write_test(self) if self.portable else None

    def document(self) -> Document:
        return [explain_result(self)]


@dataclass(frozen=True, repr=False)
class Report(Verdicts[Result], Displayed):
    """The results of a check, a proof or a replay. Index it by axiom name; print it to read it."""

    results: tuple[Result, ...]

    def document(self) -> Document:
        return explain_report(self)
