"""An axiom: a change to make, and the obligations that the runs must then meet."""

import inspect
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pkgutil import resolve_name
from typing import NamedTuple, TypeAlias, overload

from allocators import InputError
from axioms.core.change import NO_CHANGE, Change
from axioms.core.obligations import Obligation
from axioms.core.ownership import our_module

_Obligations: TypeAlias = Callable[..., Iterable[Obligation]]


class Need(NamedTuple):
    """Something that an axiom asks of a kind of rule."""

    otherwise: str  # Why the axiom does not apply without it.


GROUPS = Need("the table has no groups")
SCORES = Need("there is no score")
PROBABILITIES = Need("the scores are not probabilities from 0 to 1")


@dataclass(frozen=True)
class Axiom:
    """Made with the `axiom` decorator. `obligations` takes one run, or two if there is a change."""

    name: str
    statement: str = field(repr=False)
    source: str = field(repr=False)
    obligations: _Obligations = field(repr=False)
    change: Change = field(default=NO_CHANGE, repr=False, compare=False)
    needs: tuple[Need, ...] = field(default=(), repr=False)
    every_draw: bool = field(default=False, repr=False)
    """Whether each draw of a lottery is judged, and not its chances."""
    must_matter: str = field(default="", repr=False)
    """What the change edits, if a pass means nothing unless some such edit changes an answer."""
    made_by: "Callable[[str], Axiom | None] | None" = field(default=None, repr=False, compare=False)
    """For a built-in axiom that is made from its name, the function that makes it."""

    @cached_property
    def compares(self) -> bool:
        return type(self.change) is not Change

    @property
    def home(self) -> str:
        """The module that defines it."""
        return str(getattr(self.obligations, "__module__", ""))

    @property
    def builtin(self) -> bool:
        if self.made_by:
            return True
        code = getattr(self.obligations, "__code__", None)
        return code is not None and bool(our_module(code.co_filename)) and self.original is not None

    @property
    def original(self) -> "Axiom | None":
        """The axiom as its module has it. A kind of rule may have adapted this one's change."""
        if self.made_by:
            return self.made_by(self.name)
        found = getattr(sys.modules.get(self.home), self.name, None)
        return found if isinstance(found, Axiom) and found == self else None

    def __reduce__(self) -> tuple[object, ...]:
        """A built-in axiom reaches a worker as itself, not as a copy."""
        if self.made_by:
            return self.made_by, (self.name,)
        if self.builtin and self.original is self:
            return resolve_name, (f"{self.home}:{self.name}",)
        if self.builtin:
            return _with_change, (self.original, self.change)
        given = self.name, self.statement, self.source, self.obligations
        return Axiom, (*given, self.change, self.needs, self.every_draw, self.must_matter)


def _with_change(original: Axiom, change: Change) -> Axiom:
    return replace(original, change=change)


@overload
def axiom(obligations: _Obligations, /) -> Axiom: ...
@overload
def axiom(
    *,
    change: Change = ...,
    source: str = ...,
    needs: tuple[Need, ...] = ...,
    every_draw: bool = ...,
    must_matter: str = ...,
) -> Callable[[_Obligations], Axiom]: ...
def axiom(
    obligations: _Obligations | None = None,
    /,
    *,
    change: Change = NO_CHANGE,
    source: str = "",
    needs: tuple[Need, ...] = (),
    every_draw: bool = False,
    must_matter: str = "",
) -> Axiom | Callable[[_Obligations], Axiom]:
    """Turn a function that yields obligations into an axiom. Its docstring is the statement.

    With `every_draw`, it gets each draw of a lottery as a run of its own, whose shares are what
    that draw handed out.
    """
    if every_draw and change is not NO_CHANGE:
        raise InputError("every_draw is for an axiom about one run, so it takes no change.")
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
        return Axiom(
            function.__name__, statement, source, function, change, needs, every_draw, must_matter
        )

    return define if obligations is None else define(obligations)
