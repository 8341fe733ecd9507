"""An axiom: a change to make, and the obligations that the runs must then meet."""

import inspect
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from pkgutil import resolve_name
from typing import TypeAlias, overload

from allocators import InputError
from axioms.changes import NO_CHANGE, Change
from axioms.core.obligations import Obligation

_Obligations: TypeAlias = Callable[..., Iterable[Obligation]]


class Need(Enum):
    """What an axiom needs of a rule, as the reason that it does not apply otherwise."""

    TABLE = "it is for rules that pick people (see axioms.selects, or --selects)"
    GROUPS = "the table has no groups"
    PROBABILITIES = "the scores are not probabilities from 0 to 1"
    PRIVILEGES = "the table has no privileges (see privileges=[...], or --privilege)"


@dataclass(frozen=True)
class Axiom:
    """Made with the `axiom` decorator. `obligations` takes one run, or two if there is a change."""

    name: str
    statement: str = field(repr=False)
    source: str = field(repr=False)
    obligations: _Obligations = field(repr=False)
    change: Change = field(default=NO_CHANGE, repr=False)
    needs: tuple[Need, ...] = field(default=(), repr=False)

    @cached_property
    def compares(self) -> bool:
        return self.change is not NO_CHANGE

    @property
    def builtin(self) -> bool:
        home = str(getattr(self.obligations, "__module__", ""))
        in_catalogue = home.startswith(f"{__package__}.")
        return in_catalogue and getattr(sys.modules[home], self.name, None) is self

    def __reduce__(self) -> tuple[object, ...]:
        """A built-in axiom reaches a worker as itself, not as a copy."""
        if self.builtin:
            return resolve_name, (f"{self.obligations.__module__}:{self.name}",)
        change = (self.change,) if self.compares else ()
        return Axiom, (self.name, self.statement, self.source, self.obligations, *change)


@overload
def axiom(obligations: _Obligations, /) -> Axiom: ...
@overload
def axiom(
    *, change: Change = ..., source: str = ..., needs: tuple[Need, ...] = ...
) -> Callable[[_Obligations], Axiom]: ...
def axiom(
    obligations: _Obligations | None = None,
    /,
    *,
    change: Change = NO_CHANGE,
    source: str = "",
    needs: tuple[Need, ...] = (),
) -> Axiom | Callable[[_Obligations], Axiom]:
    """Turn a function that yields obligations into an axiom. Its docstring is the statement."""
    if not isinstance(change, Change):
        raise InputError(f"change must be a change such as LargerBudget(), not {change!r}.")

    def define(function: _Obligations) -> Axiom:
        runs = ("run",) if change is NO_CHANGE else ("before", "after")
        try:
            inspect.signature(function).bind(*runs)
        except TypeError:
            raise InputError(
                f"The axiom {function.__name__} must take ({', '.join(runs)}): "
                "one run without a change, and two with one."
            ) from None
        statement = " ".join((inspect.getdoc(function) or "").split())
        return Axiom(function.__name__, statement, source, function, change, needs)

    return define if obligations is None else define(obligations)
