"""What the methods share: their claims, and the checks on what they are given."""

import reprlib
from collections.abc import Callable, Iterable, Mapping, Set
from contextlib import suppress
from typing import Any, TypeAlias, TypeVar, overload

from allocators.errors import InputError
from allocators.numbers import exact, is_whole
from allocators.rules.claims import Claimed

Name = TypeVar("Name")

_Seats: TypeAlias = Callable[[list[int], int], list[int]]

_AXIOMS = (
    "feasibility",
    "resource_monotonicity",
    "consistency",
    "population_monotonicity",
    "growth_monotonicity",
    "size_order",
    "lower_quota",
    "upper_quota",
    "scale_invariance",
)


class Method(Claimed):
    """A built-in rule that apportions, callable as `method(sizes, k)`.

    A mapping from names to sizes gives a dict, and a sequence gives a list. A party of size 0
    gets no seat.
    """

    def __init__(self, seats: _Seats, breaks: Mapping[str, str]) -> None:
        super().__init__(seats, _AXIOMS, breaks)
        self._seats = seats

    @overload
    def __call__(self, sizes: Mapping[Name, Any], k: object) -> dict[Name, int]: ...  # type: ignore[overload-overlap]
    @overload
    def __call__(self, sizes: Iterable[Any], k: object) -> list[int]: ...
    def __call__(self, sizes: Iterable[Any], k: object) -> dict[Any, int] | list[int]:
        if type(sizes) is not list:
            if isinstance(sizes, Mapping):
                return dict(zip(sizes, self._apportion(sizes.items(), k), strict=True))
            if isinstance(sizes, str | bytes | Set) or not isinstance(sizes, Iterable):
                raise InputError(f"sizes is a list or a dict, not {reprlib.repr(sizes)}.")
        return self._apportion(enumerate(sizes), k)

    def _apportion(self, parties: Iterable[tuple[object, object]], k: object) -> list[int]:
        # The checker makes very many small calls, so plain ints skip the conversion.
        sizes = [
            size if type(size) is int and size >= 0 else _whole(size, f"sizes[{place!r}]")
            for place, size in parties
        ]
        house = k if type(k) is int and k >= 0 else _whole(k, "k")
        if not any(sizes):
            raise InputError("No party has a size above 0, so nobody can take a seat.")
        if all(sizes):
            return self._seats(sizes, house)
        seats = iter(self._seats([size for size in sizes if size], house))
        return [next(seats) if size else 0 for size in sizes]


def breaks(**reasons: str) -> Callable[[_Seats], Method]:
    """Declare a method that breaks these axioms and keeps the others. It gets positive sizes."""
    return lambda seats: Method(seats, reasons)


def _whole(value: object, place: str) -> int:
    if not isinstance(value, str | bool):
        with suppress(InputError):
            if (number := exact(value)) >= 0 and is_whole(number):
                return int(number)
    raise InputError(f"{place} must be a whole number from 0 up, not {reprlib.repr(value)}.")
