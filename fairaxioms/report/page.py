"""What a page holds: a summary that fits on one printed sheet, and details that are folded.

The summary is made to be passed on. It names no applicant, and quotes no text that might, such
as a warning or a rule's exception. It fits because it has few sentences, a chart of few bars, and
users' text only through `label`.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, SupportsFloat

from axioms.reporting import Block, count
from fairaxioms.plots.style import short_label

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_LINES, _MOST_BARS = 8, 12

POSITIVES = "A positive is someone who would do well with a place, and the others are negatives."
_POINTS = "From a chance of 30% to one of 25% is 5 points."


def label(text: object, longest: int = 32) -> str:
    """A user's text, cut to fit a summary."""
    return short_label(str(text), longest)


class Bar(NamedTuple):
    length: SupportsFloat
    text: str
    span: tuple[SupportsFloat, SupportsFloat] | None = None  # Where the true value may lie.


class ChartLine(NamedTuple):
    label: str
    bars: Sequence[Bar]  # One for each of the chart's series.
    marked: bool = False  # Whether the text is about this line.


@dataclass(frozen=True)
class Chart:
    """Bars on one scale, from zero. It is plain HTML, so that labels in any script are legible."""

    caption: str
    lines: Sequence[ChartLine]
    series: Sequence[str] = ("",)

    @property
    def shown(self) -> list[ChartLine]:
        """As many lines as fit, in their order. Those that are marked are the last to be cut."""
        room = min(_MOST_LINES, _MOST_BARS // len(self.series))
        kept = sorted(range(len(self.lines)), key=lambda at: not self.lines[at].marked)[:room]
        return [self.lines[at] for at in sorted(kept)]

    @property
    def longest(self) -> float:
        ends = (bar.span[1] if bar.span else bar.length for one in self.shown for bar in one.bars)
        return max(0, *map(float, ends)) or 1


class Plot(NamedTuple):
    figure: "Figure"
    description: str


class Fold(NamedTuple):
    """One part of the details."""

    title: str
    blocks: "Sequence[Block | Chart | Plot]"
    answer: str = ""  # If the title is a question.
    alarming: bool = False


@dataclass(frozen=True)
class Page:
    question: str
    verdict: str
    answer: Sequence[str]  # Paragraphs. Empty ones are left out.
    picture: Chart
    details: Sequence[Fold]
    seed: object
    warnings: Sequence[str] = ()
    alarming: bool = False
    positives: str = POSITIVES

    @property
    def grave_warnings(self) -> list[str]:
        """Only the first clause of each, since the rest may name groups and options."""
        if not self.warnings:
            return []  # A search reads no table, and need not have the libraries for one.
        from fairaxioms.population.warnings import Headline

        return [re.split("[:.] ", one)[0] for one in self.warnings if isinstance(one, Headline)]

    @property
    def small_print(self) -> str:
        """The meaning of those terms that the summary uses, and a pointer to the warnings."""
        text = " ".join([self.verdict, *self.answer, *(line.label for line in self.picture.shown)])
        notes = [self.positives] * ("positive" in text.lower()) + [_POINTS] * (" point" in text)
        notes += [f"The details have {count(len(self.warnings), 'warning')}."] * bool(self.warnings)
        return " ".join(notes)
