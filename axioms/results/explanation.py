"""Verdicts in plain words."""

from collections.abc import Iterator
from itertools import groupby
from operator import mul
from pathlib import PurePath

from allocators.labels import printable
from allocators.numbers import readable
from axioms.core.counterexample import MOST_ROWS, Counterexample
from axioms.core.documents import Block, Code, Document, Section, TextTable, Together
from axioms.core.intervals import bounds
from axioms.core.wording import count, listing, number
from axioms.results.regression import write_test
from axioms.results.verdicts import Verdict, Verdicts

_MOST_BREACHES = 4
_LIKE_ROUNDING = 1e-13

_TIED = "This rests on a tie: it goes when the sizes are multiplied up and nudged apart."

_ADVICE = (
    'To accept a violation, pass expect_violated={{"{0}": "the reason"}}, or --expect-violated {0}.'
)


def explain_report(report: Verdicts[Verdict]) -> Document:
    """All verdicts in a table, then each counterexample and error in full."""
    rules = dict.fromkeys(result.rule for result in report)
    rows = [
        [*([r.rule] if len(rules) > 1 else []), r.axiom, r.status, _remark(report, r)]
        for r in report
    ]
    title = f"{printable(listing(list(rules)))} (seed {report.seed})"
    examples = [
        explain_result(result, code=not report.as_expected(result))
        for result in report
        if result.counterexample is not None
    ]
    verdicts = Section(title, [TextTable(rows, headed=False)])
    return [verdicts, *examples, Together(list(_notes(report)))]


def explain_result(result: Verdict, *, code: bool = True) -> Block:
    """One verdict with its counterexample, and with a test to paste if `code` is true."""
    rule, found = printable(result.rule), result.counterexample
    if found is None:
        summary = f"{rule}, {result.axiom}: {result.status}."
        notes = _tried(result), _unreached(result), result.caveat, result.reason
        return " ".join(filter(None, (summary, *notes)))
    body: list[Block]
    if result.status == "error":
        title = f"{rule} gave an error. {result.reason}"
        body = [
            f"On this input, with k = {number(found.problems[0].k)}:",
            Section("", found.tables()),
            Code((result.traceback or "").rstrip()),
        ]
    else:
        title = f"{rule} breaks {result.axiom}. {result.statement}".strip()
        scope = f"Scope: {result.scope}.{_tolerance(result)}"
        body = [*_story(found), Together([scope, found.provenance, *_likely_cause(result, found)])]
    if result.shrunk is not None:
        body += _story(result.shrunk, f"The same fault with {result.shrunk.size_in_words}:")
        body.append(result.shrunk.advice * (not found.advice))
    if result.portable is None:
        body.append(
            "There is no test to paste, and nothing is saved: the smallest case that was found "
            f"still needs {(result.shrunk or found).exposure}."
        )
    elif code and len(result.portable.problems[0].population.members) <= 4 * MOST_ROWS:
        body += ["A test to paste:", Section("", [Code(write_test(result))])]
    return Section(title, body)


def _likely_cause(result: Verdict, found: Counterexample) -> list[str]:
    (population, k, _), shares = found.problems[0], found.shares[0]
    if result.gap < _LIKE_ROUNDING and not result.tolerance and "tolerance" not in found.conditions:
        return [
            "The answers are exact numbers, so even this tiny gap counts. If the rule passes "
            "through floats on the way, say so with tolerance=1e-9 or --tolerance 1e-9."
        ]
    if result.axiom != "feasibility":
        return [found.advice] if found.advice else []
    if hint := found.kind.feasibility_hint(found):
        return [hint]
    spent = bounds(sum(map(mul, shares, population.counts)))[1]
    if spent < k and "budget" not in found.conditions:
        idle = found.kind.say("places idle")
        return [f'If the rule may leave {idle}, say so with Domain(budget="at_most") or --at-most.']
    return []


def _story(found: Counterexample, lead: str = "") -> Document:
    budget = found.kind.say("The budget is {}.").format(number(found.problems[0].k))
    lines = [lead, found.change or budget]
    lines += [breach.says for breach in found.breaches[:_MOST_BREACHES]]
    if len(found.breaches) > _MOST_BREACHES:
        lines.append(f"And {len(found.breaches) - _MOST_BREACHES:,} more like these.")
    causes = TextTable([[one.place, one.says] for one in found.cause], headed=False)
    title = "What differs in the rule's code, likeliest cause first:"
    cause = Section(title, [causes]) if found.cause else ""
    return [Together([*lines, _TIED * found.tied]), Section("", found.tables()), cause]


def _remark(report: Verdicts[Verdict], result: Verdict) -> str:
    if result.status == "violated":
        assert result.counterexample is not None
        remark = f"with {result.counterexample.size_in_words}"
        remark += ", at a tie" * result.counterexample.tied
        reason = report.expected.get(result.axiom)
        return remark if reason is None else f"{remark}; expected{': ' if reason else ''}{reason}"
    if result.status in ("error", "unknown"):
        return "see below"
    if result.compared_few:
        return "but few people were compared; see below"
    remark = (
        f"in {count(result.cases, 'case')}"
        if result.status == "not_found"
        else "within the scope below"
    )
    if result.gap:
        remark += f"; widest gap {readable(result.gap, 12)}"
    return remark + ("; BUT a violation was expected" if result.axiom in report.expected else "")


def _tolerance(result: Verdict) -> str:
    if not result.tolerance:
        return ""
    scaled = result.status == "not_found" and result.gap > result.tolerance
    more = ", and more for large numbers" if scaled else ""
    return f" Tolerance: {float(result.tolerance):g}{more}."


def _tried(result: Verdict) -> str:
    if result.status == "proved":
        return f"Proved for {result.scope}.{_tolerance(result)}"
    if result.status != "not_found":
        return ""
    gap = f" Widest gap: {readable(result.gap, 12)}." if result.gap else ""
    return f"Tried {count(result.cases, 'case')}: {result.scope}.{_tolerance(result)}{gap}"


def _unreached(result: Verdict) -> str:
    places = []
    for file, lines in result.unreached:
        runs = [[n for _, n in run] for _, run in groupby(enumerate(lines), lambda x: x[1] - x[0])]
        shown = [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]
        noun = "lines" if len(lines) > 1 else "line"
        places.append(f"{noun} {listing(shown, 20)} of {printable(PurePath(file).name)}")
    return f"No case reached {', or '.join(places)}." if places else ""


def _notes(report: Verdicts[Verdict]) -> Iterator[Block]:
    """What was tried and what stood in the way, said once for all the axioms that it applies to."""
    notes: dict[str, dict[str, None]] = {}
    for result in report:
        lead = {"proved": "Proved for", "not_found": "Tried:"}.get(result.status)
        lead = "Holds in its only case:" if result.only_case else lead
        tried = lead and f"{lead} {result.scope}.{_tolerance(result)}"
        for note in (
            tried,
            _unreached(result),
            result.caveat,
            result.reason if result.status != "error" else None,
        ):
            if note:
                notes.setdefault(note, {})[result.axiom] = None
    for axiom, reason in report.left_out.items():
        notes.setdefault(f"Left out of the defaults. {reason}", {})[axiom] = None
    for note, axioms in notes.items():
        yield Section(listing(list(axioms), 12), [note])
    yield from report.notes
    if any(result.status == "not_found" and not result.only_case for result in report):
        others = "For the other axioms, " * any(result.only_case for result in report)
        yield f"{others}not_found means none in the cases tried. It is not a proof."
    surprises = [r.axiom for r in report if r.status == "violated" and not report.as_expected(r)]
    yield from report.tradeoffs
    if report.searched and (choices := [name for name in surprises if name != "feasibility"]):
        yield _ADVICE.format(choices[0])
