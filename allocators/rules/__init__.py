"""The built-in rules, by name."""

from collections.abc import Mapping
from types import MappingProxyType

from allocators.rules.baselines import demographic_parity, greedy, uniform
from allocators.rules.claims import BuiltinRule
from allocators.rules.mixture import eo_mixture
from allocators.rules.opportunity import equal_opportunity
from allocators.rules.ranked import eo_banded, eo_ranked
from allocators.rules.reordered import eo_reordered

_ALL = (
    uniform,
    greedy,
    demographic_parity,
    eo_mixture,
    eo_reordered,
    eo_ranked,
    eo_banded,
    equal_opportunity,
)

RULES: Mapping[str, BuiltinRule] = MappingProxyType({rule.__name__: rule for rule in _ALL})
