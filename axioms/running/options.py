"""The options that `check`, `prove`, the pytest helper and the command line share."""

import inspect
import numbers
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self, TypedDict, Unpack

from allocators import InputError, Instance, Q, Rule, exact
from allocators.errors import unknown_name
from axioms.catalogue import choose_axioms, find_axiom
from axioms.catalogue.definition import Axiom
from axioms.core.domain import Domain, domain_for
from axioms.judging.examiner import DEFAULT_TIMEOUT, Examiner


class Effort(NamedTuple):
    """How much each stage of the search does."""

    name: str
    sampled: int  # Random problems, each tried with several changes.
    guided: int  # Problems aimed at the comparisons that the rule makes.
    swept: int  # Instances on which every budget is decided.


EFFORTS = {
    effort.name: effort
    for effort in (
        Effort("quick", 1_000, 200, 4),
        Effort("normal", 10_000, 2_000, 40),
        Effort("thorough", 100_000, 20_000, 400),
    )
}


class CheckOptions(TypedDict, total=False):
    axioms: Iterable[str | Axiom] | None
    expect_violated: Mapping[Any, str] | Iterable[str | Axiom] | None
    domain: Domain | None
    effort: str
    seed: int
    tolerance: Any
    timeout: float | None
    saved: str | os.PathLike[str] | None
    jobs: int


@dataclass(frozen=True)
class Options:
    """`CheckOptions`, validated."""

    rule: Rule
    axioms: tuple[Axiom, ...]
    expected: dict[str, str]
    domain: Domain
    effort: Effort
    seed: int
    tolerance: Q | None
    timeout: float | None
    saved: Path | None
    jobs: int

    @classmethod
    def read(cls, rule: Rule, **given: Unpack[CheckOptions]) -> Self:
        for name in given:
            if name not in CheckOptions.__annotations__:
                raise unknown_name("option", name, CheckOptions.__annotations__)
        _require_rule(rule)
        axioms = choose_axioms(given.get("axioms"))
        effort, saved = given.get("effort", "normal"), given.get("saved")
        if effort not in EFFORTS:
            raise unknown_name("effort", effort, EFFORTS)
        seed, jobs = given.get("seed", 0), given.get("jobs", 1)
        if not isinstance(seed, numbers.Integral):
            raise InputError(f"seed must be a whole number, not {seed!r}.")
        if not isinstance(jobs, numbers.Integral) or not (jobs >= 1 or jobs == -1):
            raise InputError(f"jobs must be 1 or more, or -1 for all cores, not {jobs!r}.")
        return cls(
            rule,
            axioms,
            _expectations(given.get("expect_violated"), axioms),
            domain_for(rule, given.get("domain")),
            EFFORTS[effort],
            int(seed),
            _tolerance(given.get("tolerance")),
            _timeout(given.get("timeout")),
            None if saved is None else Path(saved),
            int(jobs),
        )

    def examiner(self, instance: Instance | None = None) -> Examiner:
        timeout = self.timeout or default_timeout(instance)
        return Examiner(self.rule, self.domain, self.tolerance, timeout)


def default_timeout(instance: Instance | None) -> float:
    """Longer for a population so large that an honest rule needs it."""
    return DEFAULT_TIMEOUT * max(1, len(instance.buckets) // 10_000 if instance else 1)


def _require_rule(rule: object) -> None:
    if not callable(rule):
        hint = " The built-in rules are in allocators.RULES." if isinstance(rule, str) else ""
        raise InputError(f"A rule is a function rule(instance, k), not {rule!r}.{hint}")
    try:
        inspect.signature(rule, follow_wrapped=False).bind(None, None)
    except TypeError as error:
        raise InputError(
            f"A rule is called as rule(instance, k), and this one cannot be: {error}. "
            "For a function of (scores, groups, k), use axioms.per_person."
        ) from None
    except ValueError:
        return  # Some callables written in C have no signature to look at.


def _expectations(wanted: Any, axioms: tuple[Axiom, ...]) -> dict[str, str]:
    if not isinstance(wanted, Mapping):
        names = [wanted] if isinstance(wanted, str | Axiom) else wanted or ()
        wanted = dict.fromkeys(names, "")
    return {find_axiom(axiom, axioms).name: str(reason) for axiom, reason in wanted.items()}


def _tolerance(value: Any) -> Q | None:
    try:
        tolerance = None if value is None else exact(value)
    except InputError as error:
        raise InputError(f"tolerance: {error}") from None
    if tolerance is not None and tolerance < 0:
        raise InputError(f"tolerance must not be negative, and is {value}.")
    return tolerance


def _timeout(value: Any) -> float | None:
    if value is None:
        return None
    if not isinstance(value, numbers.Real) or not float(value) > 0:
        raise InputError(f"timeout must be a positive number of seconds, not {value!r}.")
    return float(value)
