"""How often and how badly, in sentences for a reader who does not program."""

from collections.abc import Iterator

from axioms import Measurement
from axioms.reporting import count, frequency, people, toll
from fairaxioms.decisions.comparison_words import deepest, worst

# Others rightly lose when one person's claim grows, so their losses are no part of the fault.
_ABOUT_ONE_PERSON = ("score_monotonicity", "privilege_monotonicity")


def sizes(result: Measurement) -> Iterator[str]:
    if result.worst:
        if result.method != "search":
            yield f"Steps that fail: {frequency(result)}."
        others = result.axiom not in _ABOUT_ONE_PERSON
        lost = f", and {toll(result)} in all" if others and result.losers else ""
        yield f"At worst the gap is {worst(result)}{lost}."
        if others and result.ever_losers and result.steps > 1:
            at_least = "at least " * (not result.exhaustive)
            yield f"Over all the steps, {at_least}{people(result.ever_losers)} can lose."
    if (between := result.deepest_between) and result.deepest != result.worst:
        yield (
            f"Small falls add up: from {count(between[0], 'place')} to {int(between[1]):,}, "
            f"a chance falls by {deepest(result)}."
        )
