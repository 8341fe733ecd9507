"""What the pages of a check, an allocation and a measure all say of a rule's verdicts."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from allocators import Q
from axioms import Measurement, Report, Result
from axioms.reporting import Block, explain_result, in_seats, sentence
from fairaxioms.jobs.audits import Audited, of_people
from fairaxioms.population.affected import affected
from fairaxioms.report.cases import CaseStory
from fairaxioms.report.page import Chart, Fold
from fairaxioms.report.questions import answer_to, plainly
from fairaxioms.report.seats import seats_story
from fairaxioms.report.sizes import how_often, reach

_MOST_LISTED = 3

# A rule that hands out the wrong number of places has that to mend first. Of the paradoxes,
# people really withdraw, and they do not really leave with a part of a place.
_RANKS = {"feasibility": -3, "equalized_odds": -2, "population_monotonicity": -1, "consistency": 1}


class Tested(NamedTuple):
    """One rule's verdicts with any measurements of them, on this table at this budget."""

    report: Report
    sizes: Sequence[Measurement]
    table: "Audited | None"
    k: Q | None

    @property
    def rule(self) -> str:
        return self.report.results[0].rule

    @property
    def faults(self) -> list[Result]:
        """The violations, with the one to lead with first."""
        violated = (result for result in self.report if result.status == "violated")
        return sorted(violated, key=lambda result: _RANKS.get(result.axiom, 0))

    def size(self, fault: Result) -> Measurement | None:
        return next((one for one in self.sizes if one.axiom == fault.axiom), None)

    def case(self, fault: Result) -> Result:
        """The worst step if one was measured, so that the figures and the picture agree."""
        size = self.size(fault)
        return size.witness if size and size.worst and size.witness else fault

    def extent(self, fault: Result) -> str:
        if size := self.size(fault):
            return how_often(self.case(fault), size, self.k)
        return f"{sentence(plainly(fault).fault)}."

    def told(self, fault: Result) -> tuple[list[str], Chart]:
        """Two paragraphs, and the chart of the case that they quote."""
        case, size = self.case(fault), self.size(fault)
        assert case.counterexample is not None
        if in_seats(case):
            text, chart = seats_story(case.counterexample)
        else:
            story = CaseStory(case, of_people(self.table))
            text, chart = story.text, story.chart
        lead = "a case of this"
        if size and size.worst and size.steps > 1:
            lead = "the worst case" if size.exhaustive else "the worst case found"
        told = f"The picture shows {lead}. {text}"
        if case.sampling and case.sampling.error_bound:
            told += (
                " The chances are estimated from many draws. A sound rule would be accused in at "
                "most one report in a million."
            )
        return [f"{self.extent(fault)} {reach(case, size) if size else ''}", told], chart

    def folds(self, prefix: str = "") -> Iterator[Fold]:
        for result in self.report:
            blocks: list[Block | Chart] = [explain_result(result, code=False)]
            if result.status == "violated":
                case, (paragraphs, chart) = self.case(result), self.told(result)
                who = affected(Report((case,)), people) if (people := of_people(self.table)) else ()
                same = case.counterexample == result.counterexample
                which = "this case" if same else "another case, which it found first"
                lead = f"The checker's own account follows, of {which}."
                blocks = [*paragraphs, chart, *who, lead, *blocks, result.reason or ""]
            if (reason := self.report.expected.get(result.axiom)) is not None:
                blocks.append(f"A violation was expected{': ' * bool(reason)}{reason}.")
            alarming = result.status in ("violated", "error")
            yield Fold(prefix + plainly(result).question, blocks, answer_to(result), alarming)
        yield Fold(f"{prefix}What no rule could avoid", self.report.tradeoffs)


def other_faults(faults: Sequence[Result]) -> str:
    said = [plainly(fault).fault for fault in faults]
    more = f" The details have {len(said) - _MOST_LISTED} more." * (len(said) > _MOST_LISTED)
    return f"Also, {'; '.join(said[:_MOST_LISTED])}.{more}" if said else ""
