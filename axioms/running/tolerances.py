"""The option `tolerance`: one gap for all axioms, or one for each."""

from collections.abc import Iterable, Mapping

from allocators import InputError, Q, exact
from allocators.errors import at
from axioms.catalogue import find_axiom
from axioms.catalogue.definition import Axiom
from axioms.judging.tolerance import Tolerances

OTHERS = "*"


def read_tolerances(given: object, own: Iterable[Axiom]) -> Tolerances:
    """A number, or a mapping from axioms or their names, in which "*" stands for the others."""
    if not isinstance(given, Mapping):
        return Tolerances(None if given is None else _gap("tolerance", given))
    known, gaps = list(own), dict[str, Q]()
    for axiom, value in given.items():
        with at("tolerance"):
            name = OTHERS if axiom == OTHERS else find_axiom(axiom, known).name
        gap = _gap("tolerance" if name == OTHERS else f"The tolerance of {name}", value)
        if gaps.setdefault(name, gap) != gap:
            raise InputError(f"{name} is given two tolerances.")
    return Tolerances(gaps.pop(OTHERS, None), gaps)


def _gap(what: str, value: object) -> Q:
    with at(what):
        gap = exact(value)
    if gap < 0:
        raise InputError(f"{what} must not be negative, and is {value}.")
    return gap
