"""The papers' theorems, checked step by step. `THEOREMS[name].check()` runs one."""

from collections.abc import Mapping
from types import MappingProxyType

from proofs import (
    admissions,
    balinski_young,
    banded,
    border,
    bounds,
    consistency,
    envy,
    implication,
    one_leaver,
    population,
    ranked,
    reordering,
    rising_score,
)
from proofs.framework import Proof, Theorem
from proofs.results import Derivation, Scope, Step, Summary

_ALL = (
    envy.THEOREM,
    implication.THEOREM,
    border.THEOREM,
    reordering.THEOREM,
    consistency.THEOREM,
    population.THEOREM,
    banded.THEOREM,
    bounds.PAPER_BOUND,
    bounds.NEWCOMER_BOUND,
    one_leaver.THEOREM,
    rising_score.THEOREM,
    ranked.THEOREM,
    *admissions.THEOREMS,
    balinski_young.THEOREM,
)

THEOREMS: Mapping[str, Theorem] = MappingProxyType({theorem.name: theorem for theorem in _ALL})

__all__ = ["THEOREMS", "Derivation", "Proof", "Scope", "Step", "Summary", "Theorem"]
