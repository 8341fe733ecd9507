"""The errors that every layer raises for bad input and for a missing extra."""

import difflib
import importlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from types import ModuleType


class InputError(ValueError):
    """Bad input. The message names the cause and the place."""


class UnknownGroupError(InputError):
    """A population was asked for a group that it lacks."""


class MissingExtraError(ImportError):
    """An optional library is not installed. The message says how to install it."""


@contextmanager
def at(place: object) -> Iterator[None]:
    """Put the place in front of any InputError."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def require(module: str, extra: str) -> ModuleType:
    """Import an optional library, or say which extra brings it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"This needs {error.name}, which comes with the '{extra}' extra. "
            f'In your clone of fairaxioms, run: pip install ".[{extra}]". With no clone: '
            f'pip install "fairaxioms[{extra}] @ URL", where URL is its git+ or file: address.'
        ) from error


def unknown_name(kind: str, name: object, known: Iterable[str]) -> InputError:
    """The error for a misspelt name, with the nearest known one."""
    names = list(known)
    lowered = {candidate.lower(): candidate for candidate in names}
    nearest = difflib.get_close_matches(str(name).lower(), lowered, n=1)
    guess = f" Did you mean {lowered[nearest[0]]!r}?" if nearest else ""
    return InputError(f"Unknown {kind} {name!r}.{guess} Choose from: {', '.join(names)}.")
