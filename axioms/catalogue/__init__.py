"""The twelve built-in axioms, by name."""

from collections.abc import Iterable, Mapping
from types import MappingProxyType

from allocators import InputError
from allocators.errors import unknown_name
from axioms.catalogue import feasibility, groups, individuals, paradoxes, symmetries
from axioms.catalogue.definition import Axiom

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

AXIOMS: Mapping[str, Axiom] = MappingProxyType({one.name: one for one in _DEFAULT + _FURTHER})
DEFAULT_AXIOMS = tuple(one.name for one in _DEFAULT)


def find_axiom(wanted: str | Axiom, own: Iterable[Axiom] = ()) -> Axiom:
    """An axiom object as it is, or the one of that name among `own` and the built-in ones."""
    if isinstance(wanted, Axiom):
        return wanted
    if not isinstance(wanted, str):
        raise InputError(f"{wanted!r} is not an axiom. Give a name, or decorate it with @axiom.")
    known = {**AXIOMS, **{one.name: one for one in own}}
    for name in (wanted, wanted.lower().replace("-", "_").replace(" ", "_")):
        if name in known:
            return known[name]
    raise unknown_name("axiom", wanted, known)


def choose_axioms(wanted: Iterable[str | Axiom] | str | Axiom | None) -> tuple[Axiom, ...]:
    """The `axioms` option as distinct axiom objects."""
    if wanted is None:
        return _DEFAULT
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
