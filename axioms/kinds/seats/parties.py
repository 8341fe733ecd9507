"""The parties among which a rule divides seats, and reading how many it gave to each."""

import reprlib
from collections.abc import Hashable, Iterable, Mapping, Set
from contextlib import suppress
from itertools import islice
from numbers import Number
from typing import Any, NamedTuple, Self

from allocators import InputError, Q, exact
from allocators.numbers import is_whole
from axioms.core.populations import Individual, Individuals, Origins, Renaming
from axioms.core.wording import count, subject
from axioms.subjects.answers import BadAnswerError, read_share

_FORMS = "It must return the seats as a list in the order of the sizes, or as a dict by name."
_AMOUNTS = ("seats", "cents", "amount", "value")
_MARGIN = 100_000  # Lets a message give the true length, and still stops an endless generator.


class _NameAndSize(NamedTuple):
    name: str
    size: int


class Claimant(_NameAndSize, Individual):
    """One party. It is a group of its own, so a `Domain` counts and names parties as groups."""

    __slots__ = ()
    noun = "party"

    @property
    def group(self) -> str:
        return self.name


class Parties(Individuals[Claimant]):
    """Its `size` is the sum of the parties' sizes."""

    def __init__(self, members: Iterable[Claimant]) -> None:
        self.members = tuple(members)
        self.numbers = [party.size for party in self.members]
        self.size = Q(sum(self.numbers))

    @property
    def sizes(self) -> dict[str, int]:
        return dict(self.members)

    def resized(self, sizes: Iterable[int]) -> Self:
        return self.holding(map(Claimant, self.groups, sizes))  # type: ignore[arg-type]

    def scaled(self, factor: Q) -> tuple[Self, Origins]:
        return self.resized(size * int(factor) for size in self.numbers), range(len(self.members))

    def renamed(self, names: Renaming) -> tuple[Self, Origins]:
        origins = [self.positions[old] for old, _ in names]
        pairs = zip(names, origins, strict=True)
        return self.holding(Claimant(str(new), self.numbers[at]) for (_, new), at in pairs), origins

    def __repr__(self) -> str:
        return repr(self.sizes)


def read_parties(given: Any, usual_name: Any) -> Parties:
    """From a list of sizes, or from a dict or Series of them. `usual_name` takes a position."""
    if isinstance(given, Parties):
        return given
    if hasattr(given, "items") and getattr(given, "ndim", 1) == 1:
        pairs = [(str(name), size) for name, size in given.items()]
    elif _is_list(given) and not hasattr(given, "columns"):
        pairs = [(usual_name(position), size) for position, size in enumerate(given)]
    else:
        raise InputError(
            "This rule apportions: give it a list of sizes, or a dict from names to sizes, "
            f"not {reprlib.repr(given)}."
        )
    if not pairs:
        raise InputError("There are no parties.")
    sizes: dict[str, int] = {}
    for name, size in pairs:
        if name in sizes:
            raise InputError(f"Two parties are both called {name!r}.")
        sizes[name] = _size(name, size)
    return Parties(map(Claimant._make, sizes.items()))


def _size(name: str, given: object) -> int:
    with suppress(InputError):
        if not isinstance(given, bool) and (size := exact(given)) >= 1 and is_whole(size):
            return int(size)
    raise InputError(
        f"The size of party {name!r} must be a whole number from 1 up, not {reprlib.repr(given)}."
    )


def _is_list(value: object) -> bool:
    ordered = isinstance(value, Iterable) and not isinstance(value, str | bytes | Set)
    return ordered and getattr(value, "ndim", 1) == 1


def read_seats(answer: Any, parties: Parties, *, named: bool) -> tuple[Any, ...]:
    """Each party's seats in order, whole or not. `named` says that the rule was told the names."""
    members = parties.members
    if type(answer) is not list:
        if isinstance(answer, Mapping) or (hasattr(answer, "iloc") and answer.ndim == 1):
            answer = _by_key(answer, parties, named)
        elif _is_list(answer):
            answer = list(islice(answer, len(members) + _MARGIN))
        else:
            forgot = " Does it lack a return?" * (answer is None)
            raise BadAnswerError(f"The rule returned {reprlib.repr(answer)}.{forgot} {_FORMS}")
    if answer and type(answer[0]) is not int:
        _refuse_parts(answer)
    if len(answer) != len(members):
        raise BadAnswerError(
            f"The rule returned {count(len(answer), 'number')} for "
            f"{count(len(members), 'party', 'parties')}. {_FORMS}"
        )
    pairs = zip(answer, members, strict=True)
    return tuple([seats if type(seats) is int else _seats(seats, party) for seats, party in pairs])


def _refuse_parts(answer: list[Any]) -> None:
    """Several parts may look like seats, as first and final shares do, so none is chosen."""
    if any(map(_is_list, answer)):
        raise BadAnswerError(
            f"The rule returned {count(len(answer), 'part')}, {reprlib.repr(answer)}. Take the one "
            'that holds the seats, as in --call "rule(sizes, k)[0]".'
        )


def _by_key(answer: Any, parties: Parties, named: bool) -> list[Any]:
    """The keys are names, or else positions. A party that is missing has no seat."""
    pairs, positions = list(answer.items()), range(len(parties.members))
    by_name = named and (not pairs or any(isinstance(key, str) for key, _ in pairs))
    places: Mapping[Hashable, int] = parties.positions if by_name else {n: n for n in positions}
    seats = {}
    for key, amount in pairs:
        if key not in places:
            hint = ' If it needs names, set given="dict" or --apportions dict.' * (not named)
            hint = " A rule has to break ties itself." if "Tie" in type(key).__name__ else hint
            raise BadAnswerError(
                f"The rule gave seats to {reprlib.repr(key)}, which is not a party.{hint}"
            )
        if places[key] in seats:
            raise BadAnswerError(f"The rule's answer has {reprlib.repr(key)} twice.")
        seats[places[key]] = amount
    return [seats.get(position, 0) for position in positions]


def _seats(value: object, party: Claimant) -> int | Q:
    with suppress(ArithmeticError, TypeError, ValueError):
        if not isinstance(value, str) and type(seats := read_share(value)[0]) is Q:
            return int(seats) if is_whole(seats) else seats
    amounts = (name for name in _AMOUNTS if isinstance(getattr(value, name, None), Number))
    hint = _FORMS
    if name := next(amounts, None):
        hint = f'Take the numbers out, as in --call "[one.{name} for one in rule(sizes, k)]".'
    raise BadAnswerError(
        f"The rule returned {reprlib.repr(value)} for {subject(party)}, which is not a number "
        f"of seats. {hint}"
    )
