"""Consistency and resource monotonicity together imply population monotonicity (Section 2.3)."""

from proofs.framework import Proof, Theorem, reals
from proofs.model import PAPER
from proofs.results import Summary
from proofs.solver import Formula, sympy

k, D, gone, taken = reals("k D m r")
before, reduced, after = reals("s s_reduced s_after")


def reduced_budget() -> Formula:
    """What is left when the leavers take their shares with them."""
    return k - gone * taken


def derive(proof: Proof) -> None:
    (others,) = reals("t")
    with proof.assuming(
        "Of D people, m leave. Their mean share is r, that of the rest is t, and k still fits.",
        *(gone > 0, gone < D, taken >= 0, taken <= 1, others >= 0, others <= 1, k <= D - gone),
        sympy.Eq(gone * taken + (D - gone) * others, k),
    ):
        smaller = reduced_budget()
        proof.holds(
            "If they took their shares, what is left would be a budget, and no more than k.",
            sympy.And(smaller >= 0, smaller <= k),
        )
        consistent = sympy.And(sympy.Eq(smaller, (D - gone) * others), sympy.Eq(reduced, before))
        monotone = sympy.Implies(smaller <= k, reduced <= after)
        with proof.assuming(
            "Someone who stays has s at first, s_reduced at that budget, and s_after at k. "
            "Consistency equates the first two, and resource monotonicity orders the last two.",
            consistent,
            monotone,
        ):
            proof.holds("That person does not lose.", before <= after)


THEOREM = Theorem(
    name="implication",
    statement="Consistency and resource monotonicity imply population monotonicity.",
    source=f"{PAPER}, Section 2.3",
    summary=Summary(all_parameters="the whole implication, for any rule and any departure"),
    derive=derive,
)
