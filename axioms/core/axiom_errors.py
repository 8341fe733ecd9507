"""A slip in a user's own axiom. It is bad input, and says nothing about the rule."""

import reprlib
import traceback
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from allocators import InputError, Q
from axioms.core.obligations import Obligation
from axioms.core.ownership import our_module
from axioms.core.populations import Population
from axioms.core.wording import number

_HOW = "An axiom must yield obligations, as in `yield at_least(a, b)`."
_MOST_SHOWN = 12


def require_obligations(given: Any) -> Iterable[Any]:
    if type(given) is Obligation or not hasattr(given, "__iter__"):
        what = "one obligation" if type(given) is Obligation else reprlib.repr(given)
        raise InputError(f"It returned {what}. {_HOW}")
    return given  # type: ignore[no-any-return]


def not_an_obligation(item: Any) -> InputError:
    return InputError(f"It yielded {reprlib.repr(item)}. {_HOW}")


def require_sentence(says: str) -> None:
    try:
        says.format("", "", who="", other="")
    except (AttributeError, LookupError, ValueError):
        raise InputError(
            f"Its sentence {says!r} may hold only {{0}}, {{1}}, {{who}} and {{other}}."
        ) from None


def failure(subject: str, error: Exception, population: Population, k: Q) -> InputError:
    """Name the line and the input on which `subject` raised."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if not our_module(frame.filename)]
    line = f" ({Path(own[0].filename).name}, line {own[0].lineno})" if own else ""
    given = repr(population) if len(population.members) <= _MOST_SHOWN else "a large instance"
    if isinstance(error, InputError):
        cause = str(error)
    elif isinstance(error, AssertionError):
        cause = f"An assertion failed. {_HOW}"
    else:
        cause = "".join(traceback.format_exception_only(error)).strip()
    return InputError(f"{subject}{line} failed on {given} with k = {number(k)}. {cause}")
