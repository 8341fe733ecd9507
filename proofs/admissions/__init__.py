"""The results of Zhang, Shi and Ward, under the conditions that make them true."""

from proofs.admissions import counterexamples, decisions, direction, optimality, scores

THEOREMS = (
    scores.THEOREM,
    optimality.THEOREM,
    direction.THEOREM,
    decisions.THEOREM,
    counterexamples.THEOREM,
)

__all__ = ["THEOREMS"]
