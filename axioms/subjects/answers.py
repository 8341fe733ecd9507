"""Reading what a rule returns."""

import math
import numbers
import reprlib
from collections.abc import Iterable, Mapping, Set
from decimal import Decimal
from itertools import islice
from typing import Any

from allocators import Allocation, InputError, Instance, Q, exact
from allocators.numbers import ONE, ZERO, StandIn
from axioms.core.intervals import Interval
from axioms.core.wording import count, subject

DOUBLE = Q(1, 2**52)
_SHORT_FLOATS = {2: Q(1, 2**10), 4: Q(1, 2**23)}
_FINEST_BIT = 4096
_ENDS = {0.0: ZERO, 1.0: ONE}  # Most shares are one of these.


class BadAnswerError(InputError):
    """A rule returned something other than one finite number per bucket."""


def read_answer(answer: Any, instance: Instance) -> tuple[Allocation, Q]:
    """The shares, converted without loss, and the precision of their floats (zero if exact)."""
    shares = in_bucket_order(answer, instance)
    roundoff = ZERO
    for index, share in enumerate(shares):
        if type(share) is float and math.isfinite(share):
            # Through its ratio, a float converts in a third of the time.
            shares[index] = _ENDS[share] if share in _ENDS else Q(*share.as_integer_ratio())
            roundoff = roundoff or DOUBLE
        elif type(share) is not Q:
            try:
                shares[index], precision = read_share(share)
            except (ArithmeticError, TypeError, ValueError):
                raise BadAnswerError(
                    f"The rule returned {reprlib.repr(share)} for "
                    f"{subject(instance.buckets[index])}, which is not a finite number."
                ) from None
            if precision > roundoff:
                roundoff = precision
    return Allocation._of(instance, shares), roundoff


def in_bucket_order(answer: Any, instance: Instance) -> list[Any]:
    """One unconverted entry per bucket, from a sequence, an array or a mapping."""
    expected = len(instance.buckets)
    if type(answer) is Allocation:
        answer = answer._floats or answer
    elif not isinstance(answer, list | tuple):
        if isinstance(answer, Mapping):
            return _from_mapping(answer, instance)
        shape = getattr(answer, "shape", None)
        if isinstance(shape, tuple) and len(shape) != 1:
            got = f"an array of shape {shape}" if shape else reprlib.repr(answer)
            raise BadAnswerError(f"The rule returned {got}, not one share per bucket.")
        if not isinstance(answer, Iterable) or isinstance(answer, str | bytes | Set):
            raise BadAnswerError(
                f"The rule returned {reprlib.repr(answer)}, not one share per bucket."
            )
        if hasattr(answer, "sort_index") and set(answer.index) == set(range(expected)):  # type: ignore[attr-defined]
            # A pandas Series that was sorted by score still has the buckets' positions as index.
            answer = answer.sort_index()
        # The margin lets the message give the true length, and still stops an endless generator.
        doubles = getattr(answer, "dtype", None) == "float64"
        answer = answer.tolist() if doubles else list(islice(answer, expected + 100_000))
    if len(answer) != expected:
        per_person = " For one per person, use per_person." if len(answer) == instance.size else ""
        raise BadAnswerError(
            f"The rule returned {count(len(answer), 'share')} for {count(expected, 'bucket')}."
            + per_person
        )
    return list(answer)


def _from_mapping(answer: Mapping[Any, Any], instance: Instance) -> list[Any]:
    shares = []
    for bucket in instance.buckets:
        try:
            shares.append(answer[bucket])
        except KeyError:
            raise BadAnswerError(
                f"The rule's mapping has no share for {subject(bucket)}. "
                "Its keys must be the items of instance.buckets."
            ) from None
    if len(answer) > len(shares):
        raise BadAnswerError("The rule's mapping has keys that are not among instance.buckets.")
    return shares


def read_share(share: Any) -> tuple[Any, Q]:
    """One share's exact value (or interval), and the precision of the type that held it."""
    if isinstance(share, float):
        return Q(share), DOUBLE
    if isinstance(share, StandIn):
        # A rule's own cache can hand back a stand-in from an earlier call.
        return share.value, ZERO  # type: ignore[attr-defined]
    if isinstance(share, numbers.Rational | str):
        return exact(share), ZERO
    if isinstance(share, Decimal):
        return exact(share), DOUBLE if len(share.as_tuple().digits) >= 15 else ZERO
    if hasattr(share, "_mpi_"):
        low, high = share._mpi_
        return Interval(_binary(low)[0], _binary(high)[1]), ZERO
    if type(share).__module__ == "numpy" and share.shape == ():
        if share.dtype.kind != "f":
            return read_share(share.item())
        return read_share(float(share))[0], _SHORT_FLOATS.get(share.dtype.itemsize, DOUBLE)
    return read_share(float(share))


def _binary(raw: tuple[int, int, int, int]) -> tuple[Q, Q]:
    """Bounds on one of mpmath's (sign, mantissa, exponent, bits); tight unless it is minute."""
    sign, mantissa, exponent, bits = map(int, raw)
    if bits < 0 or exponent > _FINEST_BIT:
        raise ValueError("not finite")
    if exponent + bits < -_FINEST_BIT:
        return (-Q(1, 2**_FINEST_BIT), ZERO) if sign else (ZERO, Q(1, 2**_FINEST_BIT))
    value = (-1) ** sign * mantissa * Q(2) ** exponent
    return value, value
