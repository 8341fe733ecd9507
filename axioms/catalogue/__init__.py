"""The built-in axioms by name, and which of them suit a rule."""

from collections.abc import Iterable, Mapping
from types import MappingProxyType

from allocators import InputError
from allocators.errors import unknown_name
from axioms.catalogue import feasibility, groups, individuals, paradoxes, persons, symmetries
from axioms.catalogue.definition import Axiom, Need
from axioms.core.columns import Columns

_DEFAULT = (
    feasibility.feasibility,
    groups.equalized_odds,
    paradoxes.resource_monotonicity,
    paradoxes.consistency,
    paradoxes.population_monotonicity,
)
_FURTHER = (
    groups.optimality,
    individuals.score_order,
    symmetries.anonymity,
    symmetries.scale_invariance,
    individuals.envy_freeness,
    groups.equal_opportunity,
    groups.demographic_parity,
)
_BY_NAME_ONLY = (
    individuals.score_monotonicity,
    persons.privilege_monotonicity,
    persons.no_justified_envy,
    persons.equal_treatment,
    persons.row_order,
)

AXIOMS: Mapping[str, Axiom] = MappingProxyType({one.name: one for one in _DEFAULT + _FURTHER})
DEFAULT_AXIOMS = tuple(one.name for one in _DEFAULT)
CATALOGUE: Mapping[str, Axiom] = MappingProxyType({**AXIOMS, **{a.name: a for a in _BY_NAME_ONLY}})
"""Every built-in axiom. `AXIOMS` stays the first twelve, since programs loop over it."""


def obstacle(axiom: Axiom, columns: Columns | None) -> Need | None:
    """Why the axiom cannot apply to tables with these columns, or with None to buckets."""
    lacking = {
        Need.TABLE: columns is None,
        Need.GROUPS: columns and columns.group is None,
        Need.PROBABILITIES: columns and not columns.has_probabilities,
        Need.PRIVILEGES: columns and not columns.privileges,
    }
    return next((need for need in axiom.needs if lacking[need]), None)


def all_axioms(columns: Columns | None) -> tuple[Axiom, ...]:
    """The twelve for buckets; for a table, all that apply."""
    known = AXIOMS if columns is None else CATALOGUE
    return tuple(one for one in known.values() if not obstacle(one, columns))


def default_axioms(columns: Columns | None, *, random: bool = False) -> tuple[Axiom, ...]:
    if columns is None:
        return _DEFAULT
    return (
        *(one for one in _DEFAULT if not one.needs),
        individuals.score_order,
        individuals.score_monotonicity,
        *(persons.privilege_monotonicity, persons.no_justified_envy) * bool(columns.privileges),
        *(persons.equal_treatment,) * random,
    )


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
    raise unknown_name("axiom", wanted, known)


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
