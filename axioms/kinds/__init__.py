"""The kinds of rule. Each folder makes, calls, shrinks, stores and shows its own problems."""

from collections.abc import Callable, Iterable, Mapping
from types import MappingProxyType
from typing import Any

from allocators import InputError, Rule
from allocators.apportionment import Method
from allocators.errors import unknown_name
from axioms.catalogue import GENERAL_AXIOMS
from axioms.core.axiom import Axiom
from axioms.core.domain import Domain, domain_for
from axioms.core.kind import Kind, declared
from axioms.kinds.buckets.kind import Buckets
from axioms.kinds.people.axioms import TABLE_AXIOMS
from axioms.kinds.people.declaring import as_stored
from axioms.kinds.people.requirements import FORMS, column_axiom
from axioms.kinds.seats import declaring as seats
from axioms.kinds.seats.axioms import SEAT_AXIOMS

DECLARATIONS: Mapping[str, Callable[[Rule, Mapping[str, Any]], Rule]] = {
    "selects": as_stored,
    "apportions": seats.as_stored,
}
"""By `Kind.declared_by`, how a function is declared again with the options that a file holds."""

CATALOGUE: Mapping[str, Axiom] = MappingProxyType(
    {one.name: one for one in (*GENERAL_AXIOMS, *TABLE_AXIOMS, *SEAT_AXIOMS)}
)
"""Every built-in axiom."""


def kind_of(rule: Rule, domain: Domain | None = None) -> Kind:
    if not callable(rule):
        hint = " The built-in rules are in allocators.RULES." if isinstance(rule, str) else ""
        raise InputError(f"A rule is a function rule(instance, k), not {rule!r}.{hint}")
    if isinstance(rule, Method):
        rule = seats.apportions(rule)
    domain, known = domain_for(rule, domain), declared(rule)
    return known.kind(domain) if known else Buckets(rule, domain)


def find_axiom(wanted: str | Axiom, own: Iterable[Axiom] = ()) -> Axiom:
    """An axiom object as it is, or the one of that name among `own` and the built-in ones."""
    if isinstance(wanted, Axiom):
        return wanted
    if not isinstance(wanted, str):
        raise InputError(f"{wanted!r} is not an axiom. Give a name, or decorate it with @axiom.")
    known = {**CATALOGUE, **{one.name: one for one in own}}
    for name in (wanted, wanted.lower().replace("-", "_").replace(" ", "_")):
        if name in known:
            return known[name]
    if about_a_column := column_axiom(wanted):
        return about_a_column
    raise unknown_name("axiom", wanted, [*known, *(f"{word}:..." for word in FORMS)])


def choose_axioms(wanted: Iterable[str | Axiom] | str | Axiom) -> tuple[Axiom, ...]:
    """The `axioms` option as distinct axiom objects."""
    many = isinstance(wanted, Iterable) and not isinstance(wanted, str)
    chosen = list(map(find_axiom, wanted if many else [wanted]))  # type: ignore[arg-type]
    if isinstance(wanted, set | frozenset):
        chosen.sort(key=lambda one: one.name)
    by_name = {one.name: one for one in chosen}
    if not chosen:
        raise InputError("axioms is empty, so nothing would be checked.")
    for one in chosen:
        if one is not by_name[one.name]:
            raise InputError(f"Two different axioms are both called {one.name}.")
    return tuple(by_name.values())
