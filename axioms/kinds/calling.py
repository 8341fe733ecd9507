"""What the kinds have in common when a call of the rule goes wrong."""

import inspect
import linecache
import random
import re
import traceback
from collections.abc import Callable
from typing import Any

from allocators.errors import UnknownGroupError
from axioms.core.ownership import is_checkers_file
from axioms.core.populations import Population
from axioms.core.titles import words_of

_BUDGET_WORDS = {"k", "n", "num", "total", "amount", "budget", "capacity", "seats", "places"}
LABELS_ADVICE = "If it looks groups up by name, give it Domain(labels=[...]) or --label."


def cannot_call(function: Callable[..., Any], *arguments: object, **keywords: object) -> str | None:
    """Why the function's signature does not take these arguments; None if it may."""
    try:
        inspect.signature(function, follow_wrapped=False).bind(*arguments, **keywords)
    except TypeError as error:
        return str(error)
    except ValueError:
        pass  # Some callables written in C have no signature to look at.
    return None


def about_labels(error: BaseException, population: Population) -> str:
    known = isinstance(error, KeyError) and any(k in population.groups for k in error.args[:1])
    return LABELS_ADVICE if known or isinstance(error, UnknownGroupError) else ""


def about_order(function: Callable[..., Any], population: str) -> str:
    """For a function that seems to take the budget first. It is meant to get `population`."""
    try:
        first, second, *_ = inspect.signature(function).parameters.values()
    except ValueError:
        return ""
    words = set(words_of(first.name))
    takes_a_number = first.annotation in (int, "int") or (words and words <= _BUDGET_WORDS)
    if not takes_a_number or second.name == "k" or second.annotation in (int, "int"):
        return ""
    return (
        f'If it takes the budget first, write the call out, as in --call "rule(k, {population})".'
    )


def quoted(text: str) -> list[str]:
    """The names that an error's message has in quotes."""
    return re.findall(r"""['"]([^'"]+)['"]""", text)


def about_rng(error: BaseException) -> str:
    """If the line that failed uses `rng`, it may be written for the other kind of generator."""
    if "cannot be used to seed" in str(error):
        return "It wants a seed and no generator: in --call, write seed in place of rng."
    if not isinstance(error, TypeError | AttributeError) and "random_state" not in str(error):
        return ""
    for frame, line in traceback.walk_tb(error.__traceback__):
        file, rng = frame.f_code.co_filename, frame.f_locals.get("rng")
        if is_checkers_file(file) or not re.search(r"\brng\b", linecache.getline(file, line)):
            continue
        if isinstance(rng, random.Random):
            return 'If rng should be a NumPy generator, set rng="numpy" or --rng numpy.'
        if hasattr(rng, "integers"):
            return 'If rng should be a random.Random, set rng="random" or --rng random.'
    return ""
