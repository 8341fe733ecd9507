"""The axioms of the paper's model. A kind of rule keeps those that only it has in its folder."""

from collections.abc import Mapping
from types import MappingProxyType

from axioms.catalogue import feasibility, groups, individuals, paradoxes, symmetries
from axioms.core.axiom import Axiom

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


GENERAL_AXIOMS = (*AXIOMS.values(), individuals.score_monotonicity)
"""`AXIOMS` stays the first twelve, since programs loop over it."""
