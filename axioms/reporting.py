"""What the front door needs to put results in words and pictures.

It is not public, and may change in any release.
"""

from axioms.core.blocks import map_blocks
from axioms.core.counterexample import Breach, Row
from axioms.core.documents import (
    Block,
    Code,
    Displayed,
    Document,
    Section,
    TextTable,
    Together,
    as_html,
    as_text,
)
from axioms.core.estimates import Estimate, rate_of
from axioms.core.intervals import Interval, bounds
from axioms.core.latex import as_latex
from axioms.core.wording import count, listing, number, people, sentence, subject
from axioms.kinds.seats.kind import in_seats
from axioms.results.explanation import explain_result
from axioms.results.measurement_words import (
    decimal,
    frequency,
    places,
    remarks,
    sampling_margin,
    worst_step,
)
from axioms.subjects.tolerance import stated_tolerance

__all__ = [
    "Block",
    "Breach",
    "Code",
    "Displayed",
    "Document",
    "Estimate",
    "Interval",
    "Row",
    "Section",
    "TextTable",
    "Together",
    "as_html",
    "as_latex",
    "as_text",
    "bounds",
    "count",
    "decimal",
    "explain_result",
    "frequency",
    "in_seats",
    "listing",
    "map_blocks",
    "number",
    "people",
    "places",
    "rate_of",
    "remarks",
    "sampling_margin",
    "sentence",
    "stated_tolerance",
    "subject",
    "worst_step",
]
