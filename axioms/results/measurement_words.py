"""Measurements in plain words."""

import math
from collections.abc import Iterator, Sequence

from allocators import Q
from allocators.labels import printable
from axioms.core.documents import Block, Document, Section, TextTable, Together
from axioms.core.wording import count, listing, number
from axioms.results.explanation import explain_result
from axioms.results.measurement import Measurement


def decimal(value: Q) -> str:
    """Three significant digits, or all before the point, and never an exponent."""
    if not value:
        return "0"
    if not 1e-15 < abs(value) < 1e15:
        return number(value)
    places = max(0, 2 - math.floor(math.log10(abs(float(value)))))
    text = f"{float(value):,.{places}f}"
    return text.rstrip("0").rstrip(".") if places else text


def size(value: Q) -> str:
    """A short fraction with its decimal, or the decimal of a long one."""
    exact = str(value)
    return f"{exact} ({decimal(value)})" if "/" in exact and len(exact) < 10 else decimal(value)


def places(value: Q) -> str:
    return f"{decimal(value)} {'place' if value == 1 else 'places'}"


def sampling_margin(draws: int, rates: int = 1) -> float:
    """So many sampled rates are all this close to the truth, 19 times in 20. It is Hoeffding's
    bound, which holds without replacement too."""
    return math.sqrt(math.log(2 * rates / 0.05) / (2 * draws))


def frequency(result: Measurement) -> str:
    """How many of the steps break the axiom."""
    if result.method == "none":
        return "the rule failed" if result.error else "not measured"
    if not result.steps:
        return "no step applies"
    if result.method == "search":
        return f"{'found' if result.violating else 'not found'} in {count(result.steps, 'case')}"
    sampled = " sampled" * (result.method == "sample")
    if result.sampled_chances and not result.violating:
        return f"none seen in {result.steps:,}{sampled}"
    about = "about " * (result.sampled_chances and result.steps > 1)
    counted = f"{about}{result.violating:,} of {result.steps:,}{sampled}"
    if not 0 < result.violating < result.steps:
        return counted
    part = decimal(Q(100 * result.violating, result.steps))
    return f"{counted} ({'almost ' * (part == '100')}{part}%)"


def toll(result: Measurement) -> str:
    """Who loses in the worst step."""
    if not result.losers or result.places_lost is None:
        return ""
    lose = "loses" if result.losers == 1 else "lose"
    lost = places(result.places_lost).replace("place", _say(result, "place"))
    return f"{_losers(result, result.losers)} {lose} {lost}"


def _say(result: Measurement, phrase: str) -> str:
    """In the words of the kind of rule, which a step that fails has with it."""
    witness = result.witness or (result.drop and result.drop.witness)
    return witness.counterexample.kind.say(phrase) if witness and witness.counterexample else phrase


def _losers(result: Measurement, amount: Q) -> str:
    return count(amount, _say(result, "person"), _say(result, "people"))


def explain(results: Sequence[Measurement]) -> Document:
    """One rule's measurements in a table, and then the worst step of each axiom."""
    blocks = [worst_step(result) for result in results]
    if measured := [result for result in results if result.method != "none"]:
        searched = measured[0].method == "search"
        heads = ("violation", "widest gap found") if searched else ("steps that fail", "worst gap")
        rows = [["axiom", *heads, "in the worst step" * any(map(toll, results))]]
        rows += [[r.axiom, frequency(r), _worst(r), toll(r)] for r in results]
        title = f"{printable(measured[0].rule)}, on {measured[0].scope}"
        blocks.insert(0, Section(title, [TextTable(rows)]))
    return [*blocks, *remarks(results)]


def _worst(result: Measurement) -> str:
    bounded = not result.exhaustive and result.method != "search"
    return "at least " * bounded + size(result.worst) if result.worst else ""


def worst_step(result: Measurement) -> Block:
    more = "\n".join(reach(result))
    if result.witness is not None:
        return Together([explain_result(result.witness, code=False), Section("", [more])])
    return Section(f"{printable(result.rule)}, {result.axiom}:", [more]) if more else ""


def reach(result: Measurement) -> Iterator[str]:
    """What the worst step alone does not show."""
    at_least = "" if result.exhaustive else "at least "
    if result.ever_losers and result.steps > 1:
        yield f"Over all the steps, {at_least}{_losers(result, result.ever_losers)} can lose."
    if result.drop and result.drop.between and result.drop.fall > result.worst:
        low, high = result.drop.between
        which = "The deepest fall" if result.drop.exhaustive else "The deepest fall found"
        yield (
            f"{which} {_say(result, 'between any two whole budgets')} is {size(result.drop.fall)}, "
            f"from k = {int(low):,} to k = {int(high):,}."
        )


def remarks(results: Sequence[Measurement]) -> Document:
    return [Section(about, [note]) for about, note in _notes(results)]


def _notes(results: Sequence[Measurement]) -> Iterator[tuple[str, str]]:
    """How the figures were reached: what each note is about, and the note."""
    grouped: dict[str, list[Measurement]] = {}
    for result in results:
        for note in _how(result):
            grouped.setdefault(note, []).append(result)
    rules = len({result.rule for result in results})
    for note, concerned in grouped.items():
        axioms = listing(list(dict.fromkeys(result.axiom for result in concerned)), 12)
        names = list(dict.fromkeys(printable(result.rule) for result in concerned))
        yield axioms + f", for {listing(names)}" * (len(names) < rules), note


def _how(result: Measurement) -> Iterator[str]:
    if not result.steps:
        yield from filter(None, [result.reason])
    elif result.method == "every step":
        yield "Every step was taken."
    elif result.method == "sweep":
        yield "Every step is counted, by the sweep, if the rule is a pure function."
    elif result.method == "search":
        yield "Each gap is a lower bound: a wider one may exist among so many people."
    else:
        margin = math.ceil(100 * sampling_margin(result.steps))
        yield (
            f"The steps were sampled, so the worst gap is a lower bound, and the part that fails "
            f"is within {margin} points of the truth, 19 times in 20. {result.reason}"
        )
    if result.drop and not result.drop.exhaustive and result.exhaustive:
        yield "Not all of the other budgets could be run, so the deepest fall is a lower bound."
    if result.tolerance:
        yield f"Gaps up to {float(result.tolerance):g} were allowed."
    if result.skipped and result.steps:
        yield f"{count(result.skipped, 'more step')} could not be judged, and did not count."
    if result.sampled_chances:
        yield (
            "Chances were sampled. A step counts as failing only if its gap is clear of the noise, "
            "so small gaps are missed. Sizes are lower bounds from fresh draws, 19 times in 20."
        )
    yield from filter(None, [result.caveat])
