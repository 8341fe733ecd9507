"""Reading the options that `check`, `prove`, `measure`, pytest and the command line share."""

import numbers
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypedDict, Unpack

from allocators import InputError, Q, Rule, exact
from allocators.errors import at, unknown_name
from axioms.core.axiom import Axiom
from axioms.core.domain import Domain
from axioms.engine.budget import EFFORTS
from axioms.engine.options import Options
from axioms.kinds import choose_axioms, find_axiom, kind_of
from axioms.subjects.tolerance import Tolerances

OTHERS = "*"


class MeasureOptions(TypedDict, total=False):
    axioms: Iterable[str | Axiom] | None
    domain: Domain | None
    effort: str
    seed: int
    tolerance: Any
    timeout: float | None


class CheckOptions(MeasureOptions, total=False):
    expect_violated: Mapping[Any, str] | Iterable[str | Axiom] | None
    saved: str | os.PathLike[str] | None
    jobs: int
    time_limit: float | None


def read_options(rule: Rule, **given: Unpack[CheckOptions]) -> Options:
    for name in given:
        if name not in CheckOptions.__annotations__:
            raise unknown_name("option", name, CheckOptions.__annotations__)
    kind, wanted = kind_of(rule, given.get("domain")), given.get("axioms")
    named = () if wanted is None else choose_axioms(wanted)
    effort, saved = given.get("effort", "normal"), given.get("saved")
    if effort not in EFFORTS:
        raise unknown_name("effort", effort, EFFORTS)
    seed, jobs = given.get("seed", 0), given.get("jobs", 1)
    if not isinstance(seed, numbers.Integral):
        raise InputError(f"seed must be a whole number, not {seed!r}.")
    if not isinstance(jobs, numbers.Integral) or not (jobs >= 1 or jobs == -1):
        raise InputError(f"jobs must be 1 or more, or -1 for all cores, not {jobs!r}.")
    return Options(
        kind,
        named,
        read_expectations(given.get("expect_violated"), named),
        EFFORTS[effort],
        int(seed),
        read_tolerances(given.get("tolerance"), named),
        _seconds("timeout", given.get("timeout")),
        None if saved is None else Path(saved),
        int(jobs),
        _seconds("time_limit", given.get("time_limit")),
    )


def read_expectations(wanted: Any, axioms: tuple[Axiom, ...]) -> dict[str, str]:
    if not isinstance(wanted, Mapping):
        names = [wanted] if isinstance(wanted, str | Axiom) else wanted or ()
        wanted = dict.fromkeys(names, "")
    return {find_axiom(axiom, axioms).name: str(reason) for axiom, reason in wanted.items()}


def _seconds(name: str, value: Any) -> float | None:
    if value is None:
        return None
    if not isinstance(value, numbers.Real) or not float(value) > 0:
        raise InputError(f"{name} must be a positive number of seconds, not {value!r}.")
    return float(value)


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
