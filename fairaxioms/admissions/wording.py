"""An admissions answer in plain words."""

import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context

from allocators import Q
from allocators.admissions import Certificate, Direction, Problem, Solution
from allocators.admissions.decisions import TypeDecision
from allocators.labels import columns, printable

CRITERION_NAMES = {
    "none": "efficiency only",
    "statistical": "statistical parity",
    "fpr": "false-positive parity",
    "tpr": "true-positive parity",
    "resource": "resource parity",
    "error_rate_balance": "error-rate balance",
}
_METRIC_NAMES = {
    "statistical": "admission rate",
    "fpr": "false-positive rate",
    "tpr": "true-positive rate",
    "resource": "slots above target",
}
_CAUSES = {"near_boundary": "near the boundary", "wide_interval": "wide interval"}
_CAUSES_EXPLAINED = (
    "Wide interval: the type would be all in or all out if its own score were known to be the one "
    "shown. Near the boundary: even that would not settle it."
)
_SOURCES = {
    "point": "No interval was given for {}, so p is taken as exact there. The verdicts make no "
    "allowance for error in it.",
    "supplied": "The intervals of {} were supplied. The verdicts are as reliable as the chance "
    "that all of them hold at once.",
    "no_records": "There is no history for {}: p may be anything from 0 to 1, and is estimated as "
    "1/2 unless given.",
    "unidentified": "Both classes fail equally often, so history says nothing about p for {}: it "
    "may be anything from 0 to 1, and is estimated as 1/2 unless given.",
    "misfit": "Model misfit: for {}, no mix of the two classes fits the failures seen, so p may be "
    "anything from 0 to 1. Check the field failure.",
}


def decimal(value: Q, digits: int = 4, rounding: str = ROUND_HALF_EVEN) -> str:
    """Rounded to this many significant digits, but never inside the whole part."""
    whole = len(str(abs(value.numerator) // value.denominator))
    context = Context(prec=max(digits, min(whole, 15)), rounding=rounding)
    rounded = context.divide(int(value.numerator), int(value.denominator)).normalize(context)
    return f"{rounded:f}" if -7 < rounded.adjusted() < 15 else f"{rounded:e}"


def amount(value: Q) -> str:
    """A decimal if that is exact, else a short fraction, else a decimal marked as rounded."""
    text = decimal(value, 6)
    return text if Q(text) == value else str(value) if len(str(value)) <= 9 else f"~{text}"


def _both_ways(value: Q) -> str:
    text = amount(value)
    return f"{text} ({decimal(value)})" if "/" in text else text


def report(solution: Solution, direction: Direction, certificate: Certificate) -> str:
    parts = [
        *_summary(solution),
        *_direction(solution, direction),
        *_decisions(solution, certificate),
    ]
    if len(solution.problem.failure) == 2:
        parts.append(_paragraphs("Intervals", *interval_notes(solution.problem)))
    parts.append("Scores, p and rates are rounded, and ranges outward. --format json is exact.")
    return "\n\n".join(parts)


def intervals_guaranteed(problem: Problem) -> bool:
    """Whether all the intervals come with a theorem, given the assumptions in the notes."""
    own = any(x.source in ("point", "supplied") for x in problem.types)
    return problem.estimates is not None and problem.estimates.guaranteed and not own


def interval_notes(problem: Problem) -> list[str]:
    notes = []
    if (estimates := problem.estimates) is not None:
        level = f"{amount(100 * estimates.confidence)}%"
        if estimates.guaranteed:
            notes.append(
                f"From history, by {estimates.method}: these intervals all hold at once with a "
                f"chance of at least {level}. That assumes independent records, types fixed in "
                "advance, past admission unrelated to the outcome within a type, and known failure "
                "chances, rates, stays and costs."
            )
        else:
            notes.append(
                f"Approximate, not guaranteed: the {estimates.method} aims at {level}, and falls "
                "well short of it with few records or rare failures."
            )
    for source, note in _SOURCES.items():
        names = [repr(x.name) for x in problem.types if x.source == source]
        if len(names) == len(problem.types):
            notes.append(
                note.format("any type" if source in ("point", "no_records") else "all types")
            )
        elif names:
            more = f" and {len(names) - 5:,} more" if len(names) > 5 else ""
            notes.append(note.format(", ".join(names[:5]) + more))
    return notes


def _summary(solution: Solution) -> Iterator[str]:
    problem = solution.problem
    weight = f", eta {amount(problem.eta)}" if problem.metrics else ""
    yield (
        f"Admissions under {CRITERION_NAMES[problem.criterion]}{weight}, with capacity "
        f"{amount(problem.capacity)} for a demand of {amount(sum(problem.loads, Q(0)))}."
    )
    policies = {
        "optimal": solution,
        "efficiency only": solution.efficient,
        "paper's": solution.paper,
    }
    if not problem.metrics:
        del policies["efficiency only"]
    rows = [
        [name, *map(_both_ways, (found.cost, found.gap, found.objective, found.idle))]
        for name, found in policies.items()
        if found is not None
    ]
    yield columns([["policy", "cost", "gap", "objective", "idle slots"], *rows])
    if solution.paper is not None and (sentences := list(_threshold(solution))):
        yield _paragraphs(" ".join(sentences))


def _threshold(solution: Solution) -> Iterator[str]:
    assert solution.paper is not None and solution.threshold is not None
    if solution.advantaged is not None:
        yield f"Group {solution.advantaged} is advantaged under the efficiency-only policy."
        if isinstance(solution.threshold, float):
            yield "No policy closes the gap, whatever eta is."
        else:
            yield f"The gap closes at eta* = {_both_ways(solution.threshold)}."
    elif solution.problem.metrics:
        yield "No group is advantaged, so there is nothing to correct."
    if solution.paper.objective > solution.objective:
        overshoots = solution.advantaged is not None and solution.problem.eta >= solution.threshold
        yield "The paper's policy is not optimal here: " + (
            "eta is not below eta*, so it overshoots."
            if overshoots
            else "it fills slots with types whose score is negative."
        )
    elif solution.problem.metrics:
        yield "The paper's policy is optimal here."


def _direction(solution: Solution, direction: Direction) -> Iterator[str]:
    for metric, after in solution.metrics.items():
        before = solution.efficient.metrics[metric]
        ranges = direction.metric_intervals.get(metric)
        rows = [[_METRIC_NAMES[metric], "optimal", "efficiency only", "its range" * bool(ranges)]]
        for group in after:
            values = (
                "undefined" if v is None else decimal(v) for v in (after[group], before[group])
            )
            rows.append([group, *values, _range(ranges[group]) if ranges else ""])
        yield columns(rows)
    if not solution.metrics:
        return
    title = "Is the correction aimed the right way?"
    if direction.reason:
        yield _paragraphs(title, f"No verdict: {direction.reason}.")
        return
    group = "one group" if solution.advantaged is None else f"group {solution.advantaged}"
    yield _paragraphs(
        title,
        f"1. Yes: the efficiency-only policy favours {group} for every p in the intervals."
        if direction.fixed_policy
        else f"1. Not shown: for some p in the intervals, the efficiency-only policy does not "
        f"favour {group}.",
        f"2. Yes: it would also favour {group} if it were worked out from the true p."
        if direction.true_policy
        else f"2. Not shown: worked out from the true p, it might not favour {group}.",
        "3. Yes: the optimal policy does not widen the gap, for any p in the intervals."
        if direction.no_harm
        else "3. Not shown: the optimal policy may widen the true gap.",
    )


def _decisions(solution: Solution, certificate: Certificate) -> Iterator[str]:
    problem, decisions = solution.problem, certificate.decisions
    table = {
        "type": [x.name for x in problem.types],
        "group": [x.group for x in problem.types],
        "p": [
            " ".join(map(decimal, x.chances[: -1 if len(x.chances) == 2 else None]))
            for x in problem.types
        ],
        "admitted": [amount(share) for share in solution.policy],
    }
    if decisions and certificate.test == "paper" and solution.paper:
        table["paper's"] = [amount(share) for share in solution.paper.policy]
    table["score"] = [decimal(s) for s in [d.score for d in decisions] or solution.scores]
    if decisions:
        table["score range"] = [_range(decision.score_range) for decision in decisions]
        table["decision"] = [_decision(decision) for decision in decisions]
    yield columns([list(table), *zip(*table.values(), strict=True)])

    title = "Which decisions are safe?"
    if certificate.reason:
        yield _paragraphs(title, f"Nothing is certified: {certificate.reason}.")
        return
    tally = Counter(decision.verdict for decision in decisions)
    counts = ", ".join(
        f"{tally[v]:,} {v}" for v in ("admit", "fraction", "deny", "review") if tally[v]
    )
    low, high = certificate.boundary
    line = (
        "There is room for everyone."
        if low is None or high is None
        else f"The boundary score: {_range((low, high))}."
    )
    name = "sound" if certificate.test == "sound" else "paper's"
    yield _paragraphs(
        title,
        f"By the {name} test: {counts}. {line}",
        certificate.guarantee,
        *[_CAUSES_EXPLAINED] * bool(tally["review"]),
    )


def _decision(decision: TypeDecision) -> str:
    return f"review: {_CAUSES[decision.cause]}" if decision.cause else decision.verdict


def _range(ends: Sequence[Q] | None) -> str:
    if ends is None:
        return "undefined"
    if ends[0] == ends[1]:
        return decimal(ends[0])
    return f"{decimal(ends[0], 4, ROUND_FLOOR)} to {decimal(ends[1], 4, ROUND_CEILING)}"


def _paragraphs(first: str, *indented: str) -> str:
    def wrapped(text: str, indent: str) -> str:
        return textwrap.fill(
            printable(text),
            100,
            initial_indent=indent,
            subsequent_indent=indent,
            break_on_hyphens=False,
        )

    return "\n".join([wrapped(first, ""), *(wrapped(text, "  ") for text in indented)])
