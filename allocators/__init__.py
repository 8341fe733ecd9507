"""The exact model of allocation by score, and the built-in rules."""

from allocators.allocation import Allocation
from allocators.errors import InputError
from allocators.geometry import (
    best_signature,
    border,
    budget_line,
    corner_budgets,
    maximum_curve,
)
from allocators.instance import Bucket, Instance
from allocators.numbers import Q, exact
from allocators.rules import RULES
from allocators.rules.baselines import demographic_parity, greedy, uniform
from allocators.rules.claims import Rule
from allocators.rules.mixture import eo_mixture
from allocators.rules.opportunity import equal_opportunity
from allocators.rules.ranked import eo_banded, eo_ranked
from allocators.rules.reordered import eo_reordered
from allocators.rules.within import eo_within

__all__ = [
    "RULES",
    "Allocation",
    "Bucket",
    "InputError",
    "Instance",
    "Q",
    "Rule",
    "best_signature",
    "border",
    "budget_line",
    "corner_budgets",
    "demographic_parity",
    "eo_banded",
    "eo_mixture",
    "eo_ranked",
    "eo_reordered",
    "eo_within",
    "equal_opportunity",
    "exact",
    "greedy",
    "maximum_curve",
    "uniform",
]
