"""The steps from one failing case to a family: free its numbers, widen the region, write it out."""

import time

from allocators import InputError
from allocators.numbers import is_whole
from axioms.core.axiom import Axiom
from axioms.core.runs import Case
from axioms.core.wording import sentence
from axioms.engine.prover import WITHOUT_ROUNDING
from axioms.families.family import MAX_BUCKETS
from axioms.families.formulas import Expression, sympy
from axioms.families.freeing import Freeing, change_in_words, freed
from axioms.families.generalization import Generalization
from axioms.families.writing import Writer
from axioms.subjects.subject import Subject
from axioms.symbolic.following import Follower
from axioms.symbolic.regions import Region, Shortfall
from axioms.symbolic.solving.process import SolverProcess


def find_family(
    subject: Subject, axiom: Axiom, case: Case, seconds: float, rule: str, change: str
) -> Generalization:
    """`rule` is the rule's name, and `change` the case's change in words."""
    if len(case.instance.buckets) > MAX_BUCKETS or not all(map(is_whole, case.instance.counts)):
        raise InputError(f"A family needs whole people, in at most {MAX_BUCKETS} buckets.")
    follower = Follower(subject, axiom, general=True)
    with SolverProcess() as solver:
        solver.deadline = time.monotonic() + seconds
        # The last quarter of the time is for simplifying.
        freeing = Freeing(follower, solver, solver.deadline - seconds / 4)
        frame, region = freeing.free(freed(case, axiom, subject.domain))
        region.widen(solver, freeing.in_time)
        if follower.doubt:
            raise InputError(f"No number of the counterexample can be freed. {follower.doubt}")
        notes, writer = freeing.notes, Writer(frame.family.symbols, region)
        if not freeing.in_time():
            notes.append("Time ran out, so some of the conditions may not be needed.")
        conditions = _conditions(region, writer)
    if not (inside := region.has_example()):
        notes.append("The counterexample itself lies just outside, on the border of the family.")
    low, high, *_ = region.shortfall
    gap = region.finder.algebra.plus(high, low._replace(coefficient=-low.coefficient))
    says, values = _in_words(region.shortfall, writer)
    scope = [
        "all values of the symbols that meet the conditions",
        *([WITHOUT_ROUNDING] if region.rounded else []),
        "if the rule is a pure function",
    ]
    start = (region.example if inside else region.point).values
    return Generalization(
        rule=rule,
        axiom=axiom.name,
        conditions=conditions,
        gap=writer.formula(gap),
        values=values,
        says=says,
        change=change_in_words(frame, axiom, change),
        scope=", ".join(scope),
        notes=tuple(notes),
        example=frame.example if inside else None,
        _frame=frame.family,
        _step=frame.step,
        _start=dict(zip(frame.family.symbols, start, strict=False)),
        _subject=subject,
        _axiom=axiom,
    )


def _conditions(region: Region, writer: Writer) -> tuple[Expression, ...]:
    conditions = list(map(writer.relation, region.fewest_conditions()))
    if not region.finder.algebra.is_evidently_whole(region.second_budget):
        budget = writer.formula(region.second_budget)
        conditions.append(sympy.Eq(budget, sympy.floor(budget)))
    return tuple(one for one in dict.fromkeys(conditions) if one is not sympy.true)


def _in_words(shortfall: Shortfall, writer: Writer) -> tuple[str, tuple[Expression, Expression]]:
    """The obligation's sentence, in which x comes before y, and the formulas of those two."""
    backwards = shortfall.says.find("{1}") < shortfall.says.find("{0}")
    low, high = map(writer.formula, shortfall[:2])
    who, other = map(writer.subject, shortfall.who)
    says = shortfall.says.format(*("yx" if backwards else "xy"), who=who, other=other)
    return sentence(says), (low, high) if backwards == shortfall.swapped else (high, low)
