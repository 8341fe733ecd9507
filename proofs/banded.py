"""Proposition 6: a fair, population-monotone rule that is no worse than uniform."""

from proofs.framework import Proof, Theorem, reals
from proofs.model import PAPER
from proofs.results import Summary
from proofs.solver import Formula, sympy

HALF = sympy.Rational(1, 2)

k, D, low, high = reals("k D low high")


def band(people: Formula) -> tuple[Formula, Formula]:
    """The least and the most that anyone gets."""
    return k / (people + HALF), sympy.Min(1, k / (people - HALF))


def inner_budget() -> Formula:
    """What is left once everyone has `low`, in units of the band's width."""
    return (k - D * low) / (high - low)


def banded(inner: Formula) -> Formula:
    """The share that a share of the inner, optimal fair rule becomes."""
    return low + (high - low) * inner


def derive(proof: Proof) -> None:
    s, t, weight, x = reals("s t w x")
    with proof.assuming(
        "Each of D people gets low, and the fair optimum shares out the rest of k in the band up "
        "to high. At k = 0 all get 0.",
        *(D >= 1, k > 0, k <= D, *map(sympy.Eq, (low, high), band(D))),
    ):
        inner = inner_budget()
        proof.holds("The band lies in [0, 1].", sympy.And(low >= 0, low < high, high <= 1))
        proof.holds("The inner budget fits.", sympy.And(inner >= 0, inner <= D))
        proof.equal("The mean inner share becomes k/D, so k is spent.", banded(inner / D), k / D)
        proof.equal(
            "Banding commutes with taking means, so it keeps equalized odds.",
            weight * banded(s) + (1 - weight) * banded(t),
            banded(weight * s + (1 - weight) * t),
        )
        proof.prose("A mean over any number of buckets is built from means of two.")
        _nobody_loses(proof)
        with proof.assuming(
            "The inner optimum gives positives a mean share x, no less than uniform would.",
            x >= inner / D,
        ):
            proof.holds("So the rule is at least as efficient as uniform.", banded(x) >= k / D)
            proof.rejects("It is not always more efficient.", banded(x) > k / D)
            proof.holds(
                "It is more efficient exactly where the inner optimum beats uniform.",
                sympy.Equivalent(banded(x) > k / D, x > inner / D),
            )


def _nobody_loses(proof: Proof) -> None:
    s, gone = reals("s m")
    with proof.assuming(
        "Someone has the inner share s. Then m people leave, and k still fits.",
        *(s >= 0, s <= 1, gone > 0, D - gone >= 1, k <= D - gone),
    ):
        kept = banded(s) <= band(D - gone)[0]
        proof.holds("If m >= 1, the new band starts no lower.", sympy.Implies(gone >= 1, kept))
        proof.rejects("That needs a whole person to leave.", kept)


THEOREM = Theorem(
    name="proposition_6",
    statement="eo_banded is fair, population monotone and no worse than uniform.",
    source=f"{PAPER}, Proposition 6",
    summary=Summary(
        all_parameters="feasibility, population monotonicity for whole people, and weak dominance",
        prose="equalized odds, from means of two shares to means of many",
    ),
    derive=derive,
)
