"""What the checker may put to a rule."""

import inspect
import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from copy import copy
from functools import partial
from typing import Any, ClassVar, Literal, NamedTuple, Self, cast

from allocators import InputError, Q, exact
from allocators.labels import Group, group_label
from allocators.numbers import HALF, ONE, ZERO, is_whole
from axioms.core.populations import Population
from axioms.core.runs import Case, Limits, Problem

_Bounds = int | tuple[int, int | None]

_COARSE = (ZERO, HALF, ONE)
_FINE = (ZERO, Q(1, 4), Q(1, 3), HALF, Q(2, 3), Q(3, 4), ONE)


class Span(NamedTuple):
    """Whole numbers from `least` to `most`; None means no upper end."""

    least: int
    most: int | None

    def holds(self, value: Any) -> bool:
        return bool(self.least <= value and (self.most is None or value <= self.most))

    def clip(self, value: int) -> int:
        return max(self.least, value if self.most is None else min(value, self.most))


class Domain:
    """Restricts the instances and budgets that are generated, before and after a change.

    labels: the group labels to use, for rules that look them up.
    groups, buckets, sizes: groups per instance, buckets per group and people per bucket, each as
        one number or as (least, most), where most may be None.
    max_people: the most people in one instance.
    probabilities: the only probabilities to use.
    probability_range: (lowest, highest).
    whole_budgets: only whole k.
    budgets: k, as one number or as (least, most).
    where: a test with the rule's own two arguments; a problem that fails it is skipped.
    budget: "exact" if the rule must spend k, or "at_most" if it may leave some idle.
    degenerate: also allow instances in which nobody is positive, or nobody is negative.
    """

    integer_budgets: ClassVar[bool] = False
    """Whether the rule gets k as an int. Each kind of rule has its own subclass of Domain."""

    implied: tuple[str, ...] = ()
    """The options that follow from the rule's declaration, and that the user never gave."""

    uncapped: "Domain | None" = None
    """What the rule may be given, if this is only the part to which a search is `capped`."""

    def __init__(
        self,
        *,
        labels: Iterable[Group] | None = None,
        groups: _Bounds | None = None,
        buckets: _Bounds | None = None,
        sizes: _Bounds | None = None,
        max_people: int | None = None,
        probabilities: Iterable[Any] | None = None,
        probability_range: tuple[Any, Any] | None = None,
        whole_budgets: bool | None = None,
        budget: Literal["exact", "at_most"] | None = None,
        degenerate: bool | None = None,
        budgets: _Bounds | None = None,
        where: Callable[[Any, Any], object] | None = None,
    ) -> None:
        self.labels = None if labels is None else _labels(labels)
        self.probability_range = _probability_range(probability_range)
        self.probabilities = None if probabilities is None else self._listed(probabilities)
        given = {
            "labels": self.labels,
            "groups": groups,
            "buckets": buckets,
            "sizes": sizes,
            "max_people": max_people,
            "probabilities": self.probabilities,
            "probability_range": probability_range,
            "whole_budgets": whole_budgets,
            "budget": budget,
            "degenerate": degenerate,
            "budgets": budgets,
            "where": where,
        }
        self._given: dict[str, Any] = {k: v for k, v in given.items() if v is not None}

        fewest_groups = min(2, len(self.labels)) if self.labels else 2
        self.groups = _span("groups", groups, fewest_groups, self.labels, "labels")
        self.buckets = _span("buckets", buckets, 1, self.probabilities, "probabilities")
        self.sizes = _span("sizes", sizes, 1)
        self.budgets = _span("budgets", budgets, 0)
        self.where = _precondition(where)
        self.max_people = max_people
        self.whole_budgets = bool(whole_budgets) or self.integer_budgets
        self.budget = budget or "exact"
        self.degenerate = bool(degenerate)
        self.limits = Limits(may_idle=self.budget == "at_most")

        if self.budget not in ("exact", "at_most"):
            raise InputError(f'Domain: budget is "exact" or "at_most", not {budget!r}.')
        if max_people is not None and (type(max_people) is not int or max_people < self.fewest):
            raise InputError(f"Domain: max_people must be a whole number from {self.fewest} up.")
        if self.probabilities in ((ZERO,), (ONE,)) and not self.degenerate:
            raise InputError(
                "Domain: that leaves no positives or no negatives; set degenerate=True."
            )

    def _listed(self, probabilities: Iterable[Any]) -> tuple[Q, ...]:
        if isinstance(probabilities, str) or not isinstance(probabilities, Iterable):
            raise InputError('Domain: probabilities is a list, such as [0, "1/2", 1].')
        grid = tuple(sorted(set(map(exact, probabilities))))
        low, high = self.probability_range
        if not grid or grid[0] < low or grid[-1] > high:
            raise InputError(
                f"Domain: probabilities needs one or more values from {low} to {high}."
            )
        return grid

    @property
    def fewest(self) -> int:
        """The number of people in the smallest instance."""
        return max(self.groups.least * self.buckets.least * self.sizes.least, self.budgets.least)

    @property
    def restricts(self) -> bool:
        return bool(self._given)

    @property
    def is_stated(self) -> bool:
        """Whether it has a restriction of the user's, which a scope must name."""
        return bool(self._given.keys() - self.implied)

    def over(self, base: "Domain") -> Self:
        """This domain, with what it leaves unsaid taken from `base`."""
        return self.changed(**base._given | self._given)

    def changed(self, **options: Any) -> Self:
        """This domain with other values for some options; None takes one away."""
        domain = copy(self)
        Domain.__init__(domain, **self._given | options)
        return domain

    def capped(self, people: int) -> Self:
        """This domain with at most so many people, or else with its fewest."""
        most = max(self.fewest, min(people, self.max_people or people))
        domain = self.changed(max_people=most)
        domain.uncapped = self.uncapped or self
        return domain

    def around(self, population: Population) -> Self:
        """This domain, widened to hold a given population and what its departures leave."""
        groups, smallest = population.groups, math.floor(min(population.counts))
        members = min(Counter(member.group for member in population.members).values())
        most = self.max_people and max(self.max_people, int(math.ceil(3 * population.size)))
        return self.changed(
            labels=self.labels if set(groups) <= set(self.labels or ()) else None,
            groups=(min(self.groups.least, len(groups)), None),
            buckets=(min(self.buckets.least, members), None),
            sizes=(self.sizes.least, None) if 1 < self.sizes.least <= smallest else None,
            max_people=most,
            probabilities=None,
            probability_range=None,
            degenerate=self.degenerate or self.is_degenerate(population),
        )

    def opened(self) -> Self:
        """Without its limits on populations and budgets, as a stored case needs."""
        kept = ("budget", "whole_budgets", "where")
        lifted = dict.fromkeys(self._given.keys() - kept)
        return self.changed(**lifted | {"groups": (1, None), "degenerate": True})

    def gives(self, option: str) -> bool:
        return option in self._given

    def grid(self, *, fine: bool) -> Sequence[Q]:
        """A few plain probabilities, for enumeration."""
        spread, (low, high) = (_FINE if fine else _COARSE), self.probability_range
        if (allowed := self.probabilities) is None:
            return [low + part * (high - low) for part in spread]
        if len(allowed) <= len(spread):
            return allowed
        return sorted({allowed[int(part * (len(allowed) - 1))] for part in spread})

    def label(self, position: int) -> Group:
        """The label of a group at this position: the domain's own, or A, B, ..., Z, AA, AB, ..."""
        if self.labels is not None:
            return self.labels[position]
        rest, letter = divmod(position, 26)
        return f"{self.label(rest - 1) if rest else ''}{chr(ord('A') + letter)}"

    def allows_probability(self, p: Q) -> bool:
        if self.probabilities is not None:
            return p in self.probabilities
        return bool(self.probability_range[0] <= p <= self.probability_range[1])

    def least_budget(self, population: Population) -> int:
        return self.budgets.least

    def largest_budget(self, population: Population) -> Q:
        """The highest k that is listed when all budgets are tried."""
        return population.size

    def most_leavers(self, population: Population, k: Q) -> int:
        """How many may leave while the budget stays at k."""
        return int(population.size - k)

    def allows_budget(self, population: Population, k: Q) -> bool:
        least, most = self.budgets
        return bool(
            (least or ZERO) <= k <= population.size  # An int takes twice as long to compare.
            and (most is None or k <= most)
            and (not self.whole_budgets or is_whole(k))
        )

    def allows_problem(self, problem: Problem | Case) -> bool:
        return self.allows(problem.population) and self.allows_budget(*problem[:2])

    def allows(self, population: Population) -> bool:
        least, most = self.groups
        groups = len(population.groups)
        return (
            least <= groups <= (most or groups)
            and (self.labels is None or all(group in self.labels for group in population.groups))
            and (self.max_people is None or population.size <= self.max_people)
            and (not self._given or self._allows_members(population))
            and (self.degenerate or not self.is_degenerate(population))
        )

    def is_degenerate(self, population: Any) -> bool:
        """Whether nobody is positive, or nobody is negative."""
        first = population.members[0].probability
        if ZERO < first < ONE:
            return False
        for member in population.members:  # noqa: SIM110 (all() takes three times as long)
            if member.probability != first:
                return False
        return True

    def _allows_members(self, instance: Any) -> bool:
        given, buckets = self._given, instance.buckets
        return (
            ("sizes" not in given or all(self.sizes.holds(b.size) for b in buckets))
            and (
                "buckets" not in given
                or all(self.buckets.holds(len(instance.buckets_of(g))) for g in instance.groups)
            )
            and (
                ("probabilities" not in given and "probability_range" not in given)
                or all(self.allows_probability(b.probability) for b in buckets)
            )
        )

    def __repr__(self) -> str:
        shown = {name: one for name, one in self._given.items() if name not in self.implied}
        if self.probabilities is not None:
            shown["probabilities"] = [str(p) for p in self.probabilities]
        if "probability_range" in shown:
            shown["probability_range"] = tuple(map(str, self.probability_range))
        if self.where is not None:
            shown["where"] = _Name(getattr(self.where, "__name__", "..."))
        return f"Domain({', '.join(f'{name}={value!r}' for name, value in shown.items())})"


class _Name(str):
    __repr__ = str.__str__


def _precondition(where: Any) -> Callable[[Any, Any], object] | None:
    if where is not None:
        try:
            inspect.signature(where).bind(None, None)
        except (TypeError, ValueError):
            raise InputError(
                f"Domain: where is a function of the rule's two arguments, such as "
                f"lambda instance, k: k >= 2, not {where!r}."
            ) from None
    return cast(Callable[[Any, Any], object] | None, where)


def domain_for(rule: object, domain: Domain | None) -> Domain:
    """The caller's domain, laid over the one that the rule carries as `rule.domain`."""
    if domain is not None and not isinstance(domain, Domain):
        raise InputError(f"domain must be a Domain, not {domain!r}.")
    carried = getattr(rule, "domain", None)
    if carried is None and isinstance(rule, partial):
        return domain_for(rule.func, domain)
    return (domain or Domain()).over(carried if isinstance(carried, Domain) else Domain())


def _labels(labels: Iterable[Group]) -> tuple[Group, ...]:
    if isinstance(labels, str) or not isinstance(labels, Iterable):
        raise InputError('Domain: labels is a list, such as ["north", "south"].')
    found = [group_label(label) for label in labels]
    if not found or len(set(found)) < len(found):
        raise InputError(f"Domain: labels needs one or more different labels, not {found}.")
    # A set's order changes from one process to the next, and the report must not.
    return tuple(sorted(found, key=repr) if isinstance(labels, set | frozenset) else found)


def _probability_range(ends: tuple[Any, Any] | None) -> tuple[Q, Q]:
    if ends is None:
        return ZERO, ONE
    if isinstance(ends, tuple | list) and len(ends) == 2:
        low, high = map(exact, ends)
        if 0 <= low < high <= 1:
            return low, high
    raise InputError(f"Domain: probability_range is (low, high) within 0 to 1, not {ends!r}.")


def _span(
    name: str, bounds: Any, least: int, pool: tuple[Any, ...] | None = None, pool_name: str = ""
) -> Span:
    lowest = min(least, 1)
    match bounds:
        case None:
            span = Span(least, None)
        case int() if bounds >= lowest:
            span = Span(bounds, bounds)
        case (int(low), (int() | None) as high) if low >= lowest and (high is None or high >= low):
            span = Span(low, high)
        case _:
            hint = " To name the groups, use labels." if name == "groups" else ""
            raise InputError(
                f"Domain: {name} is a whole number from {lowest} up, or (least, most), "
                f"not {bounds!r}.{hint}"
            )
    if pool is None:
        return span
    if span.least > len(pool):
        raise InputError(f"Domain: {span.least} {name} need as many {pool_name}.")
    return Span(span.least, span.clip(len(pool)))
