"""A function that apportions, and how it is called."""

from collections.abc import Callable, Iterable
from functools import update_wrapper
from typing import Any, Literal, Self, TypedDict

from allocators import InputError
from allocators.errors import unknown_name
from axioms.core.kind import Declared, is_program
from axioms.core.preconditions import read_refusals
from axioms.kinds.calling import GENERATORS, random_arguments, random_parameters
from axioms.kinds.seats.parties import Parties, read_seats
from axioms.subjects.chance.seeding import Draw

CONTAINERS = ("list", "dict", "array")


class ApportionOptions(TypedDict, total=False):
    given: Literal["list", "dict", "array"] | str
    minimum: int
    rng: Literal["random", "numpy"] | str
    refuses: type[Exception] | Iterable[type[Exception]] | None


class Apportioner(Declared):
    """Made by `apportions`. Called directly, it is the user's function."""

    __name__: str

    def __init__(self, function: Callable[..., Any], options: ApportionOptions) -> None:
        update_wrapper(self, function)
        self.__name__ = getattr(getattr(function, "func", function), "__name__", "rule")
        self.function, self.options = function, options
        self.given, self.minimum, self.rng = read_apportion_options(options)
        self.takes, self.refuses = (
            random_parameters(function),
            read_refusals(options.get("refuses")),
        )
        if self.given == "array" and is_program(function):
            raise InputError("A command gets its sizes as JSON: a list or a dict, not an array.")

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.function(*arguments, **keywords)

    def __get__(self, owner: object, kind: type | None = None) -> Any:
        return self if owner is None else self.calling(self.function.__get__(owner, kind))

    def __repr__(self) -> str:
        return f"<rule {self.__name__}, which apportions>"

    def calling(self, function: Callable[..., Any]) -> Self:
        other = super().calling(function)
        other.takes = random_parameters(function)
        return other

    def sizes(self, parties: Parties) -> Any:
        """A fresh container, which the rule may change."""
        if self.given == "array":
            import numpy

            return numpy.array(parties.numbers)
        return parties.sizes if self.given == "dict" else list(parties.numbers)

    def draw(self, parties: Parties, k: int) -> Draw[tuple[Any, ...]]:
        def call(inputs: Any) -> tuple[Any, ...]:
            luck = random_arguments(inputs, self.takes, self.function, self.rng)
            answer = self.function(self.sizes(parties), k, **luck)
            return read_seats(answer, parties, named=self.given == "dict")

        return call

    def essentials(self) -> dict[str, Any]:
        """The options that it takes to call the rule in the same way, where not the default."""
        now = {"given": self.given, "minimum": self.minimum, "rng": self.rng}
        usual = read_apportion_options({})
        return {n: v for (n, v), default in zip(now.items(), usual, strict=True) if v != default}


def read_apportion_options(options: ApportionOptions) -> tuple[str, int, str]:
    for name in options:
        if name not in ApportionOptions.__annotations__:
            raise unknown_name("option of apportions", name, ApportionOptions.__annotations__)
    given, rng = (
        str(options.get("given", "list")).lower(),
        str(options.get("rng", "random")).lower(),
    )
    if given not in CONTAINERS:
        raise unknown_name("form of sizes", given, CONTAINERS)
    if rng not in GENERATORS:
        raise unknown_name("rng", rng, GENERATORS)
    if type(minimum := options.get("minimum", 0)) is not int or minimum < 0:
        raise InputError(f"minimum is a whole number of seats from 0 up, not {minimum!r}.")
    return given, minimum, rng
