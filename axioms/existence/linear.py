"""An unknown share, as a linear form. It allows linear arithmetic, and refuses all else."""

import numbers
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from decimal import Decimal
from itertools import takewhile
from types import FrameType
from typing import NamedTuple, NoReturn, TypeAlias

from allocators import InputError, Q, exact
from allocators.lp.constraints import Constraint, Vector
from allocators.numbers import ONE, ZERO, Quantity, StandIn
from axioms.core.ownership import is_users_file, our_module, standard_module
from axioms.symbolic.guards.places import place

Value: TypeAlias = "LinearForm | Q"

STAY_LINEAR = "Only add shares and multiply them by numbers, or use check instead."

_USE_FIELDS = "In an obligation's sentence, write {0} and {1} for its values, and no f-string."
_TYPED_DIGITS = 12
_CALLERS_OF_AXIOMS = ("axioms.existence.following", "axioms.existence.rows")


class Refusal(NamedTuple):
    """Something that an axiom did to a share, the line that did it, and what to do instead."""

    what: str
    where: str = ""
    remedy: str = STAY_LINEAR


_refusals: ContextVar[list[Refusal]] = ContextVar("refusals")


class NotLinear(Exception):
    """The message says what was done to a share."""


@contextmanager
def recording() -> Iterator[list[Refusal]]:
    """Collect every refusal, so that an axiom gains nothing by catching the exception."""
    token = _refusals.set(refusals := list[Refusal]())
    try:
        yield refusals
    finally:
        _refusals.reset(token)


def refuse(what: str, remedy: str = STAY_LINEAR) -> NoReturn:
    frames = takewhile(
        lambda frame: our_module(frame[0].f_code.co_filename) not in _CALLERS_OF_AXIOMS,
        traceback.walk_stack(sys._getframe()),
    )
    _refusals.get([]).append(Refusal(what, users_line(frames), remedy))
    raise NotLinear(what)


def users_line(frames: Iterable[tuple[FrameType, int]]) -> str:
    """The first of these frames that runs the user's code, as a file and a line, or ""."""
    lines = ((frame.f_code.co_filename, line) for frame, line in frames)
    return next((place(file, line) for file, line in lines if is_users_file(file)), "")


def _refusing(what: str, remedy: str = STAY_LINEAR) -> Callable[..., NoReturn]:
    return lambda *_, **__: refuse(what, remedy)


def as_value(given: object) -> Value:
    """An exact number or a form. A float is the decimal that was typed, unless it was rounded."""
    if type(given) is Q or type(given) is LinearForm:
        return given
    if isinstance(given, numbers.Rational):
        return exact(given)
    if not isinstance(given, numbers.Real | Decimal):
        refuse(f"works with a value of type {type(given).__name__}, which is not a plain number")
    try:
        if (value := exact(given)) == exact(f"{float(given):.{_TYPED_DIGITS}g}"):
            return value
    except InputError:
        pass
    refuse(f"uses the rounded float {float(given)}", "Write an exact fraction, such as Q(1, 3).")


class LinearForm(StandIn):
    """constant + sum of coefficient * variable, with at least one variable. Immutable."""

    __slots__ = ("_constant", "_terms")

    def __init__(self, terms: Vector, constant: Q = ZERO) -> None:
        self._terms, self._constant = terms, constant

    def __add__(self, other: object) -> Value:
        if type(other) is not LinearForm:
            number = as_value(other)
            return LinearForm(self._terms, self._constant + number) if number else self
        terms = dict(self._terms)
        for variable, coefficient in other._terms.items():
            if variable not in terms:
                terms[variable] = coefficient
            elif total := terms.pop(variable) + coefficient:
                terms[variable] = total
        constant = self._constant + other._constant
        return LinearForm(terms, constant) if terms else constant

    def __sub__(self, other: object) -> Value:
        return self + -as_value(other)

    def __rsub__(self, other: object) -> Value:
        return -self + other

    def __neg__(self) -> "LinearForm":
        return LinearForm({variable: -c for variable, c in self._terms.items()}, -self._constant)

    def __pos__(self) -> "LinearForm":
        return self

    def __mul__(self, other: object) -> Value:
        factor = as_value(other)
        if isinstance(factor, LinearForm):
            refuse("multiplies shares")
        if factor == 1:
            return self
        if not factor:
            return ZERO
        terms = {variable: factor * c for variable, c in self._terms.items()}
        return LinearForm(terms, factor * self._constant)

    def __truediv__(self, other: object) -> Value:
        return self * (ONE / as_value(other))

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """`isinstance` reads this. Only we, the standard library and NumPy may ask, in order to
        do arithmetic."""
        frames = (frame for frame, _ in traceback.walk_stack(sys._getframe(1)))
        caller = next(one for one in frames if standard_module(one.f_code.co_filename) != "abc")
        file, module = caller.f_code.co_filename, caller.f_globals.get("__name__", "")
        if not (our_module(file) or standard_module(file) or module.startswith("numpy.")):
            refuse("tests a share's type")
        return LinearForm

    __radd__, __rmul__ = __add__, __mul__
    __repr__ = __str__ = __format__ = _refusing("turns a share into text", _USE_FIELDS)
    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = _refusing("compares shares")
    __bool__ = __hash__ = _refusing("branches on a share")
    __abs__ = _refusing("takes an absolute value", "Yield one obligation for each sign.")
    __rtruediv__ = _refusing("divides by a share")
    __pow__ = __rpow__ = _refusing("takes a power with a share")
    __float__ = __complex__ = _refusing("turns a share into a float")
    __int__ = __index__ = __round__ = __floor__ = __ceil__ = __trunc__ = _refusing("rounds a share")
    __floordiv__ = __rfloordiv__ = __mod__ = __rmod__ = __divmod__ = __rdivmod__ = __int__
    __reduce_ex__ = __getstate__ = _refusing("copies or pickles a share")
    __dir__ = __sizeof__ = _refusing("takes a share apart")


for _name in dir(Q):
    if not _name.startswith("_"):
        setattr(LinearForm, _name, property(_refusing("takes a share apart")))


def as_constraint(value: Quantity, equal: bool = False) -> Constraint:
    """The demand that a value is zero, or not negative."""
    if isinstance(value, LinearForm):
        return Constraint(value._terms, value._constant, equal)
    return Constraint({}, exact(value), equal)
