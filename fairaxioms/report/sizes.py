"""How often and how badly, counted in people, and true to what was counted or only sampled."""

from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_UP, Context

from allocators import Q
from axioms import Measurement
from axioms.reporting import count, people, sentence
from fairaxioms.decisions.comparison_words import deepest
from fairaxioms.report.questions import plainly

# Under the other axioms one person's claim grows, so others rightly lose.
_NOBODY_MAY_LOSE = ("resource_monotonicity", "consistency", "population_monotonicity")


def how_often(result: Measurement, k: Q | None) -> str:
    """The fault and its size. `k` is the one budget that was measured, or None for all."""
    words, total, failing = plainly(result), result.steps_by_person, result.violating_by_person
    fault, complete = sentence(words.fault), result.exhaustive and not result.skipped
    if not result.worst:
        never = f" No single {words.step} does so here." * bool(words.step and total and complete)
        return f"{fault}.{never}"
    gap = _gap(result, ROUND_HALF_UP) if complete else f"at least {_gap(result, ROUND_FLOOR)}"
    if result.method == "search" or total == 1:
        return f"{fault}. The {'widest ' * (total != 1)}gap is {gap}."
    step, harm = words.step or "change", words.harm or "show this"
    if result.losers is None:
        tried = " that were tried" * (not complete)
        numbers = f"{int(failing):,} of the {int(total):,} numbers of places{tried}"
        return f"{fault}, at {numbers}. The widest gap is {gap}."
    if not complete:
        seen = "were seen to" if result.sampled_chances else "would"
        return (
            f"{fault}. Not every {step} could be judged. Of {int(total):,} that were, "
            f"{int(failing):,} {seen} {harm}. The widest gap is {gap}."
        )
    if failing == total:
        often = f"every {step}"
    elif 2 * failing > total:
        about = "about " * bool(100 * failing % total)
        often = f"{about}{min(99, round(100 * failing / total))} {step}s in 100"
    else:
        often = f"{'about ' * bool(total % failing)}one {step} in {int(round(total / failing)):,}"
    # Over all budgets, a count would be of pairs of a person and a budget.
    counted = f"{often} ({int(failing):,} of {int(total):,})"
    often = f"over all numbers of places, {often}" if k is None else counted
    lead = f"{fault}. " * (harm not in fault)
    return f"{lead}{sentence(often)} would {harm}, by at most {_gap(result, ROUND_CEILING)}."


def _gap(result: Measurement, rounding: str) -> str:
    """A bound is rounded so that it stays one."""
    assert result.counterexample is not None
    in_places = result.counterexample.breaches[0].total
    value = result.worst if in_places else 100 * result.worst
    digits = Context(max(3, len(str(int(value)))), rounding)
    shown = digits.divide(int(value.numerator), int(value.denominator)).normalize()
    return f"{shown:,f} {'place' if in_places else 'point'}{'s' * (shown != 1)}"


def reach(result: Measurement) -> str:
    """What the worst step alone does not show."""
    said = []
    if result.ever_losers and result.steps > 1 and result.axiom in _NOBODY_MAY_LOSE:
        at_least = "at least " * (not result.exhaustive)
        said.append(f"In all, {at_least}{people(result.ever_losers)} could lose in this way.")
    if (between := result.deepest_between) and result.deepest != result.worst:
        said.append(
            f"From {count(between[0], 'place')} to {int(between[1]):,}, a chance falls by "
            f"{deepest(result)}."
        )
    return " ".join(said)
