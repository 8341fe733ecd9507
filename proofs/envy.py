"""Only the uniform allocation is envy-free (Section 2.3)."""

from proofs.framework import Proof, Theorem, reals
from proofs.model import PAPER
from proofs.results import Summary
from proofs.solver import Formula, sympy


def does_not_envy(own: Formula, other: Formula) -> Formula:
    """Everyone wants as much as possible."""
    return own >= other


def derive(proof: Proof) -> None:
    s, t, k, D, d = reals("s t k D d")
    with proof.assuming(
        "Two people have shares s and t, and neither envies the other.",
        does_not_envy(s, t),
        does_not_envy(t, s),
        such_as="s = 1/2, t = 1/2",
    ):
        proof.holds("Their shares are equal.", sympy.Eq(s, t))
    proof.prose("This is so for every pair, so all D people have one share s.")
    with proof.assuming("There is somebody, and the budget is k.", D > 0, such_as="D = 1"):
        proof.solves("The shares add up to k, so s is k/D.", [sympy.Eq(D * s, k)], {s: k / D})
    with proof.assuming(
        "Proportionality: all get k/D or more. d people have share s, the rest t on average.",
        d > 0,
        d < D,
        sympy.Eq(d * s + (D - d) * t, k),
        s >= k / D,
        t >= k / D,
        such_as="D = 3, d = 1, k = 2",
    ):
        proof.holds("Then nobody gets more than k/D either.", sympy.Eq(s, k / D))


THEOREM = Theorem(
    name="envy_freeness",
    statement="Only the uniform allocation is envy-free or proportional.",
    source=f"{PAPER}, Section 2.3",
    summary=Summary(
        all_parameters="two people without envy have equal shares; a common share is k/D",
        prose="from every pair of people to the whole population",
    ),
    derive=derive,
)
