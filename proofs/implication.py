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
    others, smaller = reals("t k'")
    staying = D - gone
    with proof.assuming(
        "D people share k, and m of them leave. Their mean share is r, that of the rest is t, and "
        "k still fits.",
        *(gone > 0, gone < D, taken >= 0, others >= 0, k <= staying),
        sympy.Eq(gone * taken + staying * others, k),
        such_as="D = 10, m = 1, r = 1/4, t = 1/2, k = 19/4",
        edges="r = 0; t = 0; D = 2, m = 1, k = 1",
    ):
        consistent_budget = sympy.Eq(smaller, staying * others)
        proof.solves(
            "Consistency speaks of the budget k' that those who stay hold between them.",
            [consistent_budget],
            {smaller: reduced_budget()},
        )
        ordered = sympy.And(smaller >= 0, smaller <= k, k <= staying)
        with proof.assuming(
            "Someone who stays has s at first, s_reduced at k', and s_after at k. Consistency "
            "equates the first two. Resource monotonicity orders the last two, if k' and k are "
            "budgets in that order.",
            consistent_budget,
            sympy.Eq(reduced, before),
            sympy.Implies(ordered, reduced <= after),
            such_as="s = 1/3, s_after = 2/5",
            edges="s = s_after",
        ):
            proof.holds("They are: k' is a budget, and no more than k.", ordered)
            proof.holds("So that person does not lose.", before <= after)


THEOREM = Theorem(
    name="implication",
    statement="Consistency and resource monotonicity imply population monotonicity.",
    source=f"{PAPER}, Section 2.3",
    summary=Summary(all_parameters="the whole implication, for any rule and any departure"),
    derive=derive,
)
