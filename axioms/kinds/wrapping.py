"""What `selects` and `apportions` share: a declaration that stands in for the user's function."""

import inspect
from collections.abc import Callable, Mapping
from copy import copy
from functools import partial, update_wrapper
from typing import Any, ClassVar, Self

from allocators.errors import unknown_name
from axioms.core.kind import Declared
from axioms.subjects.chance.seeding import RandomInputs

GENERATORS = ("random", "numpy")
RANDOM_PARAMETERS = ("rng", "seed", "random_state")


class FunctionWrapper(Declared):
    """Called directly, it is the user's function. A subclass ends its `__init__` with `_wrap`."""

    __name__: str

    does: ClassVar[str]
    """What such a rule does, as in "picks people"."""

    rng: str
    """Which of the `GENERATORS` a parameter named `rng` gets."""

    def _wrap(self, function: Callable[..., Any]) -> None:
        own = dict(self.__dict__)
        update_wrapper(self, function)  # It copies the function's attributes, such as `domain`.
        self.__dict__.update({name: own[name] for name in own if not name.startswith("__")})
        self.__name__ = getattr(getattr(function, "func", function), "__name__", "rule")
        self.function, parameters = function, open_parameters(function)
        self.takes = tuple(name for name in RANDOM_PARAMETERS if name in parameters)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.function(*arguments, **keywords)

    def __get__(self, owner: object, kind: type | None = None) -> Any:
        return self if owner is None else self.calling(self.function.__get__(owner, kind))

    def __repr__(self) -> str:
        return f"<rule {self.__name__}, which {self.does}>"

    def calling(self, function: Callable[..., Any]) -> Self:
        other = copy(self)
        other._wrap(function)
        return other

    def replacing(self, earlier: "FunctionWrapper") -> Self:
        """This declaration, with whatever else was set on an earlier one, such as `domain`."""
        self.__dict__ = earlier.__dict__ | self.__dict__
        return self

    def random_arguments(self, inputs: RandomInputs) -> dict[str, object]:
        """A generator or a seed for each parameter that the function `takes` for one."""
        return {
            name: inputs.generator(self.rng) if name == "rng" else inputs.seed(self.function)
            for name in self.takes
        }


def read_rng(options: Mapping[str, object]) -> str:
    if (rng := str(options.get("rng", "random")).lower()) not in GENERATORS:
        raise unknown_name("rng", rng, GENERATORS)
    return rng


def open_parameters(function: Callable[..., Any]) -> Mapping[str, inspect.Parameter]:
    """The function's parameters, without those that a `functools.partial` has bound by name."""
    try:
        parameters = inspect.signature(function).parameters
    except ValueError:
        return {}  # Some callables written in C have no signature to look at.
    bound = function.keywords if isinstance(function, partial) else ()
    return {name: one for name, one in parameters.items() if name not in bound}
