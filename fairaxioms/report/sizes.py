"""How often and how badly, counted in people, and true to what was counted or only sampled."""

from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_UP, Context

from allocators import Q
from axioms import Measurement, Result
from axioms.reporting import count, in_seats, sentence
from fairaxioms.report.questions import plainly

# Under the other axioms one person's claim grows, so others rightly lose.
_NOBODY_MAY_LOSE = ("resource_monotonicity", "consistency", "population_monotonicity")


def how_often(found: Result, result: Measurement, k: Q | None) -> str:
    """The fault and its size. `k` is the one budget that was measured, or None for all."""
    words, total, failing = plainly(found), result.steps_by_person, result.violating_by_person
    fault, complete = sentence(words.fault), result.exhaustive and not result.skipped
    if not result.worst:
        never = f" No single {words.step} does so here." * bool(words.step and total and complete)
        return f"{fault}.{never}"
    gap, places = widest(found, result), "seats" if in_seats(found) else "places"
    if result.method == "search" or total == 1:
        return f"{fault}. The {'widest ' * (total != 1)}gap is {gap}."
    step, harm = words.step or "change", words.harm or "show this"
    if result.losers is None:
        tried = " that were tried" * (not complete)
        numbers = f"{int(failing):,} of the {int(total):,} numbers of {places}{tried}"
        return f"{fault}, at {numbers}. The widest gap is {gap}."
    # Steps that have no word of their own are only some of the changes that could be made.
    if not (complete and words.step):
        seen = "were seen to" if result.sampled_chances else "would"
        return (
            f"{fault}. Not every {step} was tried. Of {int(total):,} that were, "
            f"{int(failing):,} {seen} {harm}. The widest gap among them is {gap}."
        )
    often = _rate(failing, total, step)
    # Over all budgets, a count would be of pairs of a person and a budget.
    counted = f"{often} ({int(failing):,} of {int(total):,})"
    often = f"over all numbers of {places}, {often}" if k is None else counted
    most = _gap(found, result.worst, ROUND_CEILING)
    lead = f"{fault}. " * (harm not in fault)
    return f"{lead}{sentence(often)} would {harm}, by at most {most}."


def _rate(failing: Q, total: Q, step: str) -> str:
    if failing == total:
        return f"every {step}"
    # Two in five is not "about one in 2".
    if (one_in := int(round(total / failing))) > 1 and abs(one_in * failing - total) < total / 10:
        return f"{'about ' * bool(total % failing)}one {step} in {one_in:,}"
    about = "about " * bool(100 * failing % total)
    return f"{about}{min(99, round(100 * failing / total))} {step}s in 100"


def widest(found: Result, result: Measurement) -> str:
    if result.exhaustive:
        return _gap(found, result.worst, ROUND_HALF_UP)
    return f"at least {_gap(found, result.worst, ROUND_FLOOR)}"


def unit(found: Result) -> str:
    """Of a violation's gap. One between two chances is in points."""
    assert found.counterexample is not None
    total = found.counterexample.breaches[0].total
    return "seat" if in_seats(found) else "place" if total else "point"


def _gap(found: Result, gap: Q, rounding: str) -> str:
    """A bound is rounded so that it stays one."""
    value = 100 * gap if unit(found) == "point" else gap
    digits = Context(max(3, len(str(int(value)))), rounding)
    shown = digits.divide(int(value.numerator), int(value.denominator)).normalize()
    return f"{shown:,f} {unit(found)}{'s' * (shown != 1)}"


def reach(found: Result, result: Measurement) -> str:
    """What the worst step alone does not show."""
    said, seats = [], in_seats(found)
    if result.ever_losers and result.steps > 1 and result.axiom in _NOBODY_MAY_LOSE:
        losers = count(
            result.ever_losers, *(("party", "parties") if seats else ("person", "people"))
        )
        said.append(
            f"In all, {'at least ' * (not result.exhaustive)}{losers} could lose in this way."
        )
    if (between := result.deepest_between) and result.deepest and result.deepest != result.worst:
        start = count(between[0], "seat" if seats else "place")
        fall = _gap(found, result.deepest, ROUND_HALF_UP)
        loses = "a party loses" if seats else "a chance falls by"
        said.append(f"From {start} to {int(between[1]):,}, {loses} {fall}.")
    return " ".join(said)
