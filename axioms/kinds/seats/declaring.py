"""`apportions`: declare that a function divides whole seats among parties."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, Unpack, cast, overload

import msgspec

from allocators import InputError, Rule
from allocators.rules.claims import BuiltinRule
from axioms.core.domain import Domain
from axioms.core.kind import Kind, declared
from axioms.kinds.programs import Command
from axioms.kinds.seats.apportioner import Apportioner, ApportionOptions, read_apportion_options
from axioms.kinds.seats.command import SeatCommand
from axioms.kinds.seats.kind import Seats
from axioms.results.storage import convert


class _DeclaredApportioner(Apportioner):
    def kind(self, domain: Domain) -> Kind:
        return Seats(self, domain)


@overload
def apportions(function: Callable[..., Any], given: str = ..., **options: Any) -> Apportioner: ...
@overload
def apportions(
    **options: Unpack[ApportionOptions],
) -> Callable[[Callable[..., Any]], Apportioner]: ...
def apportions(
    function: Callable[..., Any] | None = None, given: str | None = None, **options: Any
) -> Apportioner | Callable[[Callable[..., Any]], Apportioner]:
    """Make `function(sizes, k)`, which divides k whole seats, a rule that `check` accepts.

    It returns the seats in the order of the sizes, or as a mapping in which a missing party has
    none. A parameter named `rng` gets a generator, and one named `seed` or `random_state` an int.

    given: what the function receives: a "list" of ints, a "dict" by name, or a NumPy "array".
    minimum: the seats that it promises each party. k is always large enough for that.
    rng: "random" for a `random.Random`, or "numpy" for a `numpy.random.Generator`.
    refuses: exceptions by which the function turns a problem down. Such cases are skipped.
    """
    chosen = cast(ApportionOptions, options if given is None else options | {"given": given})
    if function is None:
        read_apportion_options(chosen)
        return partial(apportions, **chosen)
    if known := as_apportioner(function):
        return _DeclaredApportioner(known.function, known.options | chosen).replacing(known)
    if isinstance(program := getattr(function, "function", None), Command):
        return _DeclaredApportioner(SeatCommand.like(program), chosen)
    if isinstance(function, BuiltinRule) or declared(function):
        raise InputError(
            f"{getattr(function, '__name__', 'The rule')} does not divide seats among parties. "
            "Check it without apportions or --apportions."
        )
    if not callable(function):
        hint = f" Write apportions(given={function!r})." if isinstance(function, str) else ""
        raise InputError(f"apportions takes a function (sizes, k), not {function!r}.{hint}")
    return _DeclaredApportioner(function, chosen)


def as_apportioner(rule: object) -> Apportioner | None:
    known = declared(rule)
    return known if isinstance(known, Apportioner) else None


class _StoredSeatOptions(msgspec.Struct, omit_defaults=True):
    given: str = "list"
    minimum: int = 0
    rng: str = "random"


def as_stored(rule: Rule, options: Mapping[str, Any]) -> Rule:
    """What the rule says of itself stands, and the file supplies the rest."""
    stored = msgspec.to_builtins(convert(options, _StoredSeatOptions, "options of apportions"))
    if known := as_apportioner(rule):
        stored = {n: v for n, v in stored.items() if n == "minimum" and n not in known.options}
    return known if known and not stored else apportions(rule, **stored)
