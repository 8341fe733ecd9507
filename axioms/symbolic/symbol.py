"""The number type that replaces a `Q`. It does exact arithmetic and comparisons, and no more."""

import math
import operator
import sys
from collections.abc import Callable
from typing import Any, NoReturn, TypeAlias

from gmpy2 import mpfr, mpz

from allocators import Q
from allocators.numbers import ONE, ZERO, StandIn
from axioms.symbolic.guards import places

Signs: TypeAlias = frozenset[int]

NEGATIVE, IS_ZERO, POSITIVE = frozenset({-1}), frozenset({0}), frozenset({1})
NOT_NEGATIVE, NOT_ZERO, NOT_POSITIVE = IS_ZERO | POSITIVE, NEGATIVE | POSITIVE, NEGATIVE | IS_ZERO
ANY_SIGN = NOT_ZERO | IS_ZERO

MAX_EXPONENT = 64
FLOATS = (float, mpfr)
COMPARISONS = (operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne)
ROUNDS = "rounds a number"
TO_FLOAT = "turns a number into a float"


class Unfollowable(BaseException):
    """The symbolic run cannot go on. `except Exception` in a rule does not catch it."""


def cannot_follow(what: str, where: str, remedy: str = "") -> str:
    """The reason for an `unknown`: what the code does, on which line, and what to do instead."""
    place = f" ({where})" if where else ""
    return f"The code {what}{place}, which cannot be followed exactly. {remedy}".rstrip()


def sign(value: Any) -> int:
    return 1 if value > 0 else -1 if value < 0 else 0


def is_symbol(value: object) -> bool:
    return issubclass(type(value), Symbol)


def is_rational(kind: type) -> bool:
    return kind in (Q, int, bool, mpz) or kind.__module__ == "fractions"


class Path:
    """The state of one run on symbols, which stands for all inputs that take the same branches."""

    live = True
    """Whether the run is under way. Afterwards, a symbol acts as its value at the sample point."""
    refusal: str | None = None
    """Why the run was stopped. It is stored, because the rule may swallow the exception."""
    general = False
    """Whether whole parts, floats and symbols as keys are allowed, as they are in the prover."""
    rounded = False
    """Whether a float has been taken as exact."""
    repeatable = True
    """Whether a plain run must take the same branches. It need not if a set's order was chosen."""

    def refuse(self, what: str, remedy: str = "") -> NoReturn:
        """Stop the run. `what` completes the sentence "The code ..."."""
        self.refusal = self.refusal or cannot_follow(what, places.here(), remedy)
        raise Unfollowable(self.refusal)

    def apply_other(self, what: str, operation: Callable[..., Any], *operands: Any) -> Any:
        """Apply an operation that is not exact arithmetic on rationals, or refuse it as `what`."""
        self.refuse(what)

    def choose(self, count: int) -> int:
        """Pick a number below `count`. This is a branch, so other paths pick the other numbers."""
        raise NotImplementedError


def _binary(
    plain: Callable[[Any, Any], Any],
    symbolic: Callable[[Any, Any], Any] | None = None,
    reflected: bool = False,
) -> Callable[["Symbol", Any], Any]:
    """Make an operator method. `symbolic` handles exact operands, and the path all others."""

    def method(self: "Symbol", other: Any) -> Any:
        path, kind = self._path, type(other)
        if not path.live:
            return plain(other, self._value()) if reflected else plain(self._value(), other)
        if symbolic and self._is_q:
            if kind is Q:
                return symbolic(self, other)
            if issubclass(kind, Symbol) and other._path is path and other._is_q:
                return symbolic(self, other)
            if is_rational(kind):
                return symbolic(self, Q(other))
        return path.apply_other(
            _mixing(kind) if symbolic else ROUNDS, plain, *(self, other)[:: -1 if reflected else 1]
        )

    return method


def _mixing(kind: type) -> str:
    if issubclass(kind, Symbol):
        return "keeps a number from an earlier call"
    return (
        f"mixes an exact number with a value of type {'float' if kind is mpfr else kind.__name__}"
    )


def _comparison(plain: Callable[[Any, Any], Any], signs: Signs) -> Callable[["Symbol", Any], Any]:
    compare = _binary(plain, lambda a, b: has_sign(a._minus(b), signs))

    def method(self: "Symbol", other: Any) -> Any:
        kind = type(other)
        if kind in FLOATS and self._path.live:
            # Unlike arithmetic, comparison with a float is exact.
            if not math.isfinite(other):
                return plain(ZERO, other)
            other = Q(other) if self._is_q else other
        elif other is None or kind in (str, tuple, list):
            return NotImplemented
        return compare(self, other)

    return method


def _rounding(operation: Callable[..., Any]) -> Callable[..., Any]:
    def method(self: "Symbol", *digits: Any) -> Any:
        if not self._path.live:
            return operation(self._value(), *digits)
        if any(type(one) is not int or abs(one) > MAX_EXPONENT for one in digits):
            self._path.refuse(ROUNDS)
        return self._path.apply_other(ROUNDS, operation, self, *digits)

    return method


def has_sign(number: Any, signs: Signs) -> bool:
    return sign(number) in signs if type(number) is Q else bool(number._has_sign(signs))


def minus(first: Any, second: Any) -> Any:
    """Subtract, and keep the result symbolic even after the run, when `-` gives a number."""
    if type(first) is not Q:
        return first._minus(second)
    return first - second if type(second) is Q else second._times(-ONE)._plus(first)


def _inverse(number: Any) -> Any:
    return ONE / number if type(number) is Q else number._inverse()


class Symbol(StandIn):
    """A number that depends on the variables. A result that does not is a plain `Q`."""

    __slots__ = ("_path",)
    _path: Any
    _kind: Any = Q  # The type of the number that it stands for.
    _is_q = True  # False for a `kinds.TypedSymbol`, whose arithmetic the path does.

    def _plus(self, other: Any) -> Any:
        raise NotImplementedError

    def _times(self, other: Any) -> Any:
        raise NotImplementedError

    def _minus(self, other: Any) -> Any:
        return self._plus(-other if type(other) is Q else other._times(-ONE))

    def _inverse(self) -> Any:
        """Return 1 / self. Whether self is zero becomes a branch of the path."""
        raise NotImplementedError

    def _has_sign(self, signs: Signs) -> bool:
        """Test the sign, and narrow the path to the inputs that give the same answer."""
        raise NotImplementedError

    def _value(self) -> Q:
        """The value at the path's sample point."""
        raise NotImplementedError

    __add__ = _binary(operator.add, lambda a, b: a._plus(b))
    __radd__ = _binary(operator.add, lambda a, b: a._plus(b), reflected=True)
    __mul__ = _binary(operator.mul, lambda a, b: a._times(b))
    __rmul__ = _binary(operator.mul, lambda a, b: a._times(b), reflected=True)
    __sub__ = _binary(operator.sub, lambda a, b: a._minus(b))
    __rsub__ = _binary(operator.sub, lambda a, b: minus(b, a), reflected=True)
    __truediv__ = _binary(operator.truediv, lambda a, b: a._times(_inverse(b)))
    __rtruediv__ = _binary(operator.truediv, lambda a, b: a._inverse()._times(b), reflected=True)
    __floordiv__ = _binary(operator.floordiv)
    __rfloordiv__ = _binary(operator.floordiv, reflected=True)
    __mod__ = _binary(operator.mod)
    __rmod__ = _binary(operator.mod, reflected=True)
    __floor__, __ceil__ = _rounding(math.floor), _rounding(math.ceil)
    __trunc__, __round__ = _rounding(math.trunc), _rounding(round)

    __lt__ = _comparison(operator.lt, NEGATIVE)
    __le__ = _comparison(operator.le, NOT_POSITIVE)
    __gt__ = _comparison(operator.gt, POSITIVE)
    __ge__ = _comparison(operator.ge, NOT_NEGATIVE)
    __eq__ = _comparison(operator.eq, IS_ZERO)
    __ne__ = _comparison(operator.ne, NOT_ZERO)

    def __bool__(self) -> bool:
        return bool(self != ZERO)

    def __neg__(self) -> Any:
        return self * -1

    def __pos__(self) -> Any:
        return self * 1

    def __abs__(self) -> Any:
        return -self if self < ZERO else self

    def __divmod__(self, other: Any) -> Any:
        return self // other, self % other

    def __pow__(self, exponent: Any) -> Any:
        if not self._path.live:
            return self._value() ** exponent
        if type(exponent) is not int or abs(exponent) > MAX_EXPONENT:
            self._path.refuse(f"takes a power that is not an int up to {MAX_EXPONENT}")
        if not self._is_q:
            return self._path.apply_other("", operator.pow, self, exponent)
        return math.prod([self if exponent >= 0 else ONE / self] * abs(exponent), start=ONE)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """Make `isinstance` see the type that this symbol replaces.

        A Fraction's comparison sees the true type, since it would ask a `Q` for its numerator.
        """
        caller = sys._getframe(1).f_back
        comparing = caller and caller.f_code.co_qualname in ("Fraction._richcmp", "Fraction.__eq__")
        return type(self) if comparing else self._kind


def _refusing(name: str, what: str) -> Any:
    """Make an attribute that refuses during the run, and afterwards acts as a `Q`'s does."""

    def fetch(self: Symbol) -> Any:
        if self._path.live:
            self._path.refuse(what)
        return self._value() if name == "value" else getattr(self._value(), name)

    if not callable(getattr(ONE, name, None)):
        return property(fetch)
    return lambda self, *arguments, **options: fetch(self)(*arguments, **options)


_REFUSED = {
    "hashes a number, as a set, a dictionary or a cache does": "hash",
    "turns a number into text": "str repr format",
    TO_FLOAT: "float",
    ROUNDS: "int rdivmod",
    "uses a number as an exponent": "rpow",
    "copies or pickles a number": "reduce reduce_ex",
    "looks inside a number": "sizeof dir",
}
for _what, _names in _REFUSED.items():
    for _name in _names.split():
        setattr(Symbol, f"__{_name}__", _refusing(f"__{_name}__", _what))
for _name in ("value", *(name for name in dir(Q) if not name.startswith("_"))):
    setattr(Symbol, _name, _refusing(_name, f"uses .{_name} of a number"))
