"""A function that apportions, and how it is called."""

from collections.abc import Callable, Iterable
from typing import Any, Literal, TypedDict

from allocators import InputError
from allocators.errors import unknown_name
from axioms.core.kind import is_program
from axioms.core.preconditions import read_refusals
from axioms.kinds.seats.parties import Parties, read_seats
from axioms.kinds.wrapping import FunctionWrapper, read_rng
from axioms.subjects.chance.seeding import Draw, RandomInputs

CONTAINERS = ("list", "dict", "array")


class ApportionOptions(TypedDict, total=False):
    given: Literal["list", "dict", "array"] | str
    minimum: int
    rng: Literal["random", "numpy"] | str
    refuses: type[Exception] | Iterable[type[Exception]] | None


class Apportioner(FunctionWrapper):
    """Made by `apportions`."""

    does = "apportions"

    def __init__(self, function: Callable[..., Any], options: ApportionOptions) -> None:
        self.options = options
        self.given, self.minimum, self.rng = read_apportion_options(options)
        self.refuses = read_refusals(options.get("refuses"))
        if self.given == "array" and is_program(function):
            raise InputError("A command gets its sizes as JSON: a list or a dict, not an array.")
        self._wrap(function)

    def sizes(self, parties: Parties) -> Any:
        """A fresh container, which the rule may change."""
        if self.given == "array":
            import numpy

            return numpy.array(parties.numbers)
        return parties.sizes if self.given == "dict" else list(parties.numbers)

    def draw(self, parties: Parties, k: int) -> Draw[tuple[Any, ...]]:
        def call(inputs: RandomInputs) -> tuple[Any, ...]:
            answer = self.function(self.sizes(parties), k, **self.random_arguments(inputs))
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
    if (given := str(options.get("given", "list")).lower()) not in CONTAINERS:
        raise unknown_name("form of sizes", given, CONTAINERS)
    rng = read_rng(options)
    if type(minimum := options.get("minimum", 0)) is not int or minimum < 0:
        raise InputError(f"minimum is a whole number of seats from 0 up, not {minimum!r}.")
    return given, minimum, rng
