"""Running a user's axiom on unknown shares, to get rows that hold for every rule.

The axiom may have caught an error, asked for a share's type or kept state. So it is also run on
plain numbers, where it must yield the same obligations and execute the same instructions.
"""

import dis
import sys
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import islice, zip_longest
from types import CodeType, FrameType
from typing import Any

from allocators import Allocation, InputError, Q, exact
from allocators.numbers import HALF, ONE, ZERO, Quantity
from axioms.core import axiom_errors
from axioms.core.axiom import Axiom
from axioms.core.obligations import Obligation
from axioms.core.ownership import is_users_file
from axioms.core.preconditions import UnmetAssumptionError
from axioms.core.runs import Problem, Run
from axioms.existence.linear import (
    NotLinear,
    Refusal,
    as_constraint,
    as_value,
    recording,
    users_line,
)
from axioms.subjects.hints import users_code
from axioms.symbolic.guards.places import definition, place

MAX_OBLIGATIONS = 10_000
_FLOAT_GAP = Q(1, 10**9)

_POINTS: Sequence[Callable[[int], Q]] = (
    lambda variable: Q(1 + variable**2 * 389 % 1008, 1009),
    lambda variable: Q(variable % 2),
    lambda variable: Q(1 - variable % 2),
    lambda variable: Q(variable % 5, 4),
    lambda variable: ZERO,
    lambda variable: HALF,
    lambda variable: ONE,
)


class Unanswerable(Exception):
    """The question stays unknown. The message is the reason."""


def linear_obligations(axiom: Axiom, runs: Sequence[Run], *, thorough: bool) -> list[Obligation]:
    """The obligations, whatever the shares are. Raises Unanswerable if that cannot be said."""
    with recording() as refusals:
        try:
            found = [
                one._replace(values=[as_value(value) for value in one.values])
                for one in _obligations(axiom, runs)
            ]
        except Unanswerable:
            raise
        except Exception as error:
            if not refusals or isinstance(error, InputError):
                _on_numbers(axiom, _plain(runs, _POINTS[0]))  # If it fails here too, it has a bug.
            where = users_line(reversed(list(traceback.walk_tb(error.__traceback__))))
            what = f"needs shares that are numbers, or it raises {type(error).__name__}"
            refusals.append(Refusal(what, where))
    if refusals:
        raise _not_linear(axiom, refusals[0])
    for point in _POINTS if thorough else _POINTS[:1]:
        if not _agree(found, _on_numbers(axiom, _plain(runs, point)), point):
            what = "demands other things of numbers than of unknown shares"
            raise _not_linear(axiom, Refusal(what))
    if thorough and (line := _type_test(axiom, runs)):
        what = "tests a share's type, or catches an error that a share caused"
        raise _not_linear(axiom, Refusal(what, line))
    return found


def second_problem(axiom: Axiom, run: Run, step: object) -> Problem | None:
    """Apply the axiom's change, which sees the unknown shares too, and may be the user's own."""
    if axiom.builtin:
        return axiom.change.apply(run, step)
    with recording() as refusals, suppress(NotLinear):
        second = axiom.change.apply(run, step)
    if refusals:
        raise _not_linear(axiom, refusals[0])
    return second


def _type_test(axiom: Axiom, runs: Sequence[Run]) -> str | None:
    """The line at which the axiom may tell unknown shares from numbers, if there is one."""
    on_unknowns = _instructions(axiom, runs)
    on_numbers = _instructions(axiom, _plain(runs, _POINTS[0]))
    for ours, theirs in zip_longest(on_unknowns, on_numbers):
        code, offset = theirs or ours
        # A share cannot refuse to be passed to `type`, and the answer can be used with no branch.
        if ours != theirs or offset in _loads_of_type(code):
            line = next(line for _, end, line in code.co_lines() if offset < end)
            return place(code.co_filename, line or code.co_firstlineno)
    return None


@lru_cache(maxsize=256)
def _loads_of_type(code: CodeType) -> set[int]:
    """The offsets of the instructions that load the built-in `type`."""
    instructions = dis.get_instructions(code)
    return {
        one.offset for one in instructions if (one.opname, one.argval) == ("LOAD_GLOBAL", "type")
    }


def _instructions(axiom: Axiom, runs: Sequence[Run]) -> list[tuple[CodeType, int]]:
    """The instructions of the user's code that the axiom executes on these runs."""
    executed: list[tuple[CodeType, int]] = []
    own = {code.co_filename for code in users_code(axiom.obligations)}  # It may be installed.

    def note(frame: FrameType, event: str, argument: object) -> Any:
        if not (is_users_file(frame.f_code.co_filename) or frame.f_code.co_filename in own):
            return None
        frame.f_trace, frame.f_trace_opcodes = note, True
        executed.append((frame.f_code, frame.f_lasti))
        return note

    tracer = sys.gettrace()
    sys._getframe().f_trace_opcodes = True  # Python 3.12 reports none unless asked beforehand.
    sys.settrace(note)
    try:
        _obligations(axiom, runs)
    finally:
        sys.settrace(tracer)
    return executed


def _not_linear(axiom: Axiom, refusal: Refusal) -> Unanswerable:
    what, where, remedy = refusal
    line = where or definition(axiom.obligations)
    return Unanswerable(
        f"The axiom {axiom.name} is not linear in the shares: it {what}"
        f"{f' ({line})' if line else ''}. {remedy}"
    )


def _obligations(axiom: Axiom, runs: Sequence[Run]) -> list[Obligation]:
    try:
        given = axiom_errors.require_obligations(axiom.obligations(*runs))
        found = list(islice(given, MAX_OBLIGATIONS + 1))
    except UnmetAssumptionError:
        return []
    if len(found) > MAX_OBLIGATIONS:
        raise Unanswerable(
            f"The axiom {axiom.name} passes the limit of {MAX_OBLIGATIONS:,} obligations a case."
        )
    for one in found:
        if type(one) is not Obligation:
            raise axiom_errors.not_an_obligation(one)
    return found


def _at(value: Quantity, point: Callable[[int], Q]) -> Q:
    form = as_constraint(value)
    return form.value({variable: point(variable) for variable in form.terms})


def _plain(runs: Sequence[Run], point: Callable[[int], Q]) -> list[Run]:
    """The runs with numbers for their unknown shares. `point` gives each variable its value."""
    return [
        replace(
            run,
            k=_at(run.k, point),
            shares=Allocation._of(run.instance, [_at(share, point) for share in run.shares]),
        )
        for run in runs
    ]


def _on_numbers(axiom: Axiom, plain: Sequence[Run]) -> list[Obligation]:
    try:
        return _obligations(axiom, plain)
    except NotLinear:
        raise _not_linear(axiom, Refusal("keeps shares from one case to the next")) from None
    except Exception as error:
        subject = f"The axiom {axiom.name}"
        raise axiom_errors.failure(subject, error, plain[0].instance, plain[0].k) from error


def _agree(found: list[Obligation], plain: list[Obligation], point: Callable[[int], Q]) -> bool:
    if [(o.equal, len(o.values)) for o in found] != [(o.equal, len(o.values)) for o in plain]:
        return False
    try:
        return all(
            abs(exact(number) - _at(value, point)) <= (0 if type(number) is Q else _FLOAT_GAP)
            for one, other in zip(found, plain, strict=True)
            for value, number in zip(one.values, other.values, strict=True)
        )
    except (NotLinear, InputError):
        return False
