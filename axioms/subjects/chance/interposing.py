"""Stepping in where a rule seeds a generator or sorts, for an experiment on its draw.

The names are replaced for one call of the rule, and other threads get the real functions.
"""

import builtins
import random
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from operator import itemgetter
from typing import Any, TypeAlias

from axioms.core.ownership import is_users_file
from axioms.subjects.chance.generators import globals_of

Line: TypeAlias = tuple[str, int]

NewSeed: TypeAlias = Callable[[int | str, str], object]
"""From a seed and the algorithm that it is for, the seed to use."""

NewOrder: TypeAlias = Callable[[Line, Sequence[Any]], list[int]]
"""From where a sort is and its keys, the order in which it is to get the items."""


@contextmanager
def reseeding(function: object, new_seed: NewSeed) -> Iterator[None]:
    """`function` is the rule, whose module may have imported a generator by name."""
    import numpy

    from axioms.subjects.chance.numpy_generators import like_random_state

    thread = threading.get_ident()

    def changed(seed: Any, algorithm: str) -> Any:
        seed = int(seed) if isinstance(seed, numpy.integer) else seed
        ours = threading.get_ident() == thread and isinstance(seed, int | str)
        return new_seed(seed, algorithm) if ours else seed

    def seeding(real: Any, algorithm: str) -> Callable[..., Any]:
        return lambda seed=None: real(changed(seed, algorithm))

    def seed_python(generator: random.Random, a: Any = None, version: int = 2) -> None:
        real_seed(generator, changed(a, "random"), version)

    real_seed, theirs = random.Random.seed, numpy.random
    stand_ins = {
        id(random.seed): partial(seed_python, vars(random)["_inst"]),
        id(theirs.seed): seeding(theirs.seed, "RandomState"),
        id(theirs.default_rng): seeding(theirs.default_rng, "default_rng"),
        id(theirs.RandomState): like_random_state(seeding(theirs.RandomState, "RandomState")),
    }
    with ExitStack() as undo:
        _set(undo, random.Random, "seed", seed_python)
        for namespace in (vars(random), vars(theirs), globals_of(function)):
            real = {name: one for name, one in namespace.items() if id(one) in stand_ins}
            undo.callback(namespace.update, real)
            namespace.update({name: stand_ins[id(one)] for name, one in real.items()})
        yield


@contextmanager
def reordering(new_order: NewOrder) -> Iterator[None]:
    """For the sorts in the user's own files. The methods of lists and arrays belong to C types."""
    thread = threading.get_ident()

    def interposed(real: Any, sort: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any, **options: Any) -> Any:
            caller = sys._getframe(1)
            line = caller.f_code.co_filename, caller.f_lineno
            if threading.get_ident() != thread or not is_users_file(line[0]):
                return real(*arguments, **options)
            return sort(real, partial(new_order, line), *arguments, **options)

        return call

    with ExitStack() as undo:
        for owner, name, sort in _sorts():
            _set(undo, owner, name, interposed(getattr(owner, name), sort))
        yield


def _set(undo: ExitStack, owner: object, name: str, value: object) -> None:
    undo.callback(setattr, owner, name, getattr(owner, name))
    setattr(owner, name, value)


def _sorts() -> Iterator[tuple[object, str, Callable[..., Any]]]:
    yield builtins, "sorted", _sorted
    yield sys.modules["numpy"], "argsort", _argsort
    if pandas := sys.modules.get("pandas"):
        for owner in (pandas.DataFrame, pandas.Series):
            yield owner, "sort_values", partial(_pandas, "by", 0)
            yield owner, "nlargest", partial(_pandas, "columns", 1)
            yield owner, "nsmallest", partial(_pandas, "columns", 1)
    if polars := sys.modules.get("polars"):
        yield polars.DataFrame, "sort", _polars


def _sorted(real: Any, order: Any, items: Any, key: Any = None, reverse: bool = False) -> Any:
    pairs = [(key(item) if key else item, item) for item in items]
    mixed = [pairs[position] for position in order([one for one, _ in pairs])]
    return [item for _, item in real(mixed, key=itemgetter(0), reverse=reverse)]


def _argsort(real: Any, order: Any, values: Any, *arguments: Any, **options: Any) -> Any:
    numpy = sys.modules["numpy"]
    if not isinstance(values, list | numpy.ndarray) or numpy.ndim(values) != 1:
        return real(values, *arguments, **options)
    positions = numpy.array(order(list(values)), dtype=int)
    return positions[real(numpy.asarray(values)[positions], *arguments, **options)]


def _pandas(
    name: str, place: int, real: Any, order: Any, table: Any, *arguments: Any, **options: Any
) -> Any:
    """A frame's columns to sort by are the argument with this name or place."""
    keys = table if table.ndim == 1 else table[options.get(name) or arguments[place]]
    mixed = table.iloc[order(keys.to_numpy().tolist())]
    if not options.pop("inplace", False):
        return real(mixed, *arguments, **options)
    return table._update_inplace(real(mixed, *arguments, **options))


def _polars(real: Any, order: Any, table: Any, by: Any, *more: Any, **options: Any) -> Any:
    keys = table.select(*(by if isinstance(by, list | tuple) else [by]), *more)
    return real(table[order(keys.rows())], by, *more, **options)
