"""The options that `check`, `prove`, the pytest helper and the command line share."""

import inspect
import numbers
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, Self, TypedDict, Unpack

from allocators import InputError, Instance, Rule
from allocators.errors import unknown_name
from axioms.catalogue import choose_axioms, default_axioms, find_axiom, obstacle
from axioms.catalogue.definition import Axiom
from axioms.catalogue.paradoxes import consistency
from axioms.core.columns import Columns
from axioms.core.domain import Domain, domain_for
from axioms.core.people import People
from axioms.judging.examiner import DEFAULT_TIMEOUT, Examiner
from axioms.judging.picking.examiner import PickingExaminer
from axioms.judging.picking.runs import Drawing
from axioms.judging.picking.selector import Selector, as_selector
from axioms.judging.tolerance import Tolerances
from axioms.running.tolerances import read_tolerances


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
    time_limit: float | None


@dataclass(frozen=True)
class Options:
    """`CheckOptions`, validated."""

    rule: Rule
    axioms: tuple[Axiom, ...]
    expected: dict[str, str]
    domain: Domain
    effort: Effort
    seed: int
    tolerances: Tolerances
    timeout: float | None
    saved: Path | None
    jobs: int
    time_limit: float | None = None
    by_default: bool = False
    """Whether the axioms are the defaults, which depend on what the rule turns out to do."""
    dropped: tuple[str, ...] = ()
    """The defaults that the chances of a lottery cannot decide."""

    @classmethod
    def read(cls, rule: Rule, **given: Unpack[CheckOptions]) -> Self:
        for name in given:
            if name not in CheckOptions.__annotations__:
                raise unknown_name("option", name, CheckOptions.__annotations__)
        _require_rule(rule)
        domain, named = domain_for(rule, given.get("domain")), given.get("axioms")
        if selector := as_selector(rule):
            rule, domain = selector, domain.for_people(selector.columns)
        random = bool(selector and "rng" in selector.takes)
        axioms = _defaults(domain, random=random) if named is None else choose_axioms(named)
        _require_applicable(axioms, domain.columns)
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
            read_expectations(given.get("expect_violated"), axioms),
            domain,
            EFFORTS[effort],
            int(seed),
            read_tolerances(given.get("tolerance"), axioms),
            _seconds("timeout", given.get("timeout")),
            None if saved is None else Path(saved),
            int(jobs),
            _seconds("time_limit", given.get("time_limit")),
            named is None,
        )

    def suited_to(self, *, random: bool, sampled: bool) -> Self:
        """The defaults for what a rule that picks people has turned out to do."""
        if not self.by_default:
            return self
        defaults = _defaults(self.domain, random=random)
        suited = replace(self, axioms=defaults, dropped=())
        return suited.without_consistency() if sampled else suited

    def without_consistency(self) -> Self:
        kept = tuple(one for one in self.axioms if one is not consistency)
        return replace(self, axioms=kept, dropped=(consistency.name,))

    def population(self, given: object) -> Instance:
        """What the caller gave as an instance: buckets, or a table for a rule that picks people."""
        if self.domain.columns is not None:
            if type(given) is Instance:
                raise InputError("This rule picks people: give it a list of dicts, or a frame.")
            people = People.read(given, self.domain.columns)
            _require_applicable(self.axioms, people.columns)  # Its scores may be of another kind.
            return people
        if isinstance(given, People) or not isinstance(given, Instance):
            raise InputError(f"instance must be an Instance, not a {type(given).__name__}.")
        return given

    def examiner(self, instance: Instance | None = None) -> Examiner:
        timeout = self.timeout or default_timeout(instance)
        common = self.rule, self.domain, self.tolerances, timeout
        if not isinstance(self.rule, Selector):
            return Examiner(*common)
        drawing = Drawing.of(self.rule, self.seed, quick=self.effort.name == "quick")
        return PickingExaminer(*common, drawing=drawing)


def default_timeout(instance: Instance | None) -> float:
    """Longer for a population so large that an honest rule needs it."""
    return DEFAULT_TIMEOUT * max(1, len(instance.buckets) // 10_000 if instance else 1)


def _defaults(domain: Domain, *, random: bool) -> tuple[Axiom, ...]:
    """A rule that is for one k alone cannot be asked about a larger one."""
    one_budget = domain.budgets.least == domain.budgets.most
    axioms = default_axioms(domain.columns, random=random)
    return tuple(one for one in axioms if not (one_budget and one.change.over_budgets))


def _require_applicable(axioms: Iterable[Axiom], columns: Columns | None) -> None:
    for axiom in axioms:
        if need := obstacle(axiom, columns):
            raise InputError(f"The axiom {axiom.name} does not apply here: {need.value}.")


def _require_rule(rule: object) -> None:
    if not callable(rule):
        hint = " The built-in rules are in allocators.RULES." if isinstance(rule, str) else ""
        raise InputError(f"A rule is a function rule(instance, k), not {rule!r}.{hint}")
    selector = as_selector(rule)
    function, luck = (selector.function, selector.takes) if selector else (rule, ())
    try:
        inspect.signature(function, follow_wrapped=False).bind(None, None, **dict.fromkeys(luck))
    except TypeError as error:
        if selector:
            raise InputError(
                "A rule that picks people is called as rule(people, k), with rng or seed if it has "
                f"such a parameter, and this one cannot be: {error}."
            ) from None
        raise InputError(
            f"A rule is called as rule(instance, k), and this one cannot be: {error}. "
            "For a function of (scores, groups, k), use axioms.per_person; "
            "for one that picks people from a table, use axioms.selects or --selects."
        ) from None
    except ValueError:
        return  # Some callables written in C have no signature to look at.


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
