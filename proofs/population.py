"""Theorem 4: no fair, population-monotone rule is within a constant factor of the fair optimum."""

from collections.abc import Iterable

from proofs.framework import Proof, Theorem, reals
from proofs.model import (
    PAPER,
    Population,
    SymbolicBucket,
    equalized_odds,
    everyone,
    in_range,
    positives,
)
from proofs.results import Summary
from proofs.solver import Formula, sympy

a, alpha, x, y = reals("a alpha x y")
BUDGET = 2 * a


def instance_one(shares: tuple[Formula, ...]) -> Population:
    buckets = [(0, (a - 1) / a, a), (0, 0, 2 * a), (1, 1, 1), (1, 0, 2 * a**2 - a - 1)]
    return [SymbolicBucket(*bucket, share) for bucket, share in zip(buckets, shares, strict=True)]


def instance_two(shares: tuple[Formula, ...]) -> Population:
    """Group 0's bucket at p = 0 has left."""
    return [b for b in instance_one(shares) if (b.group, b.probability) != (0, 0)]


def optimal_shares() -> tuple[Formula, ...]:
    return 1, 0, 1, 1 / (2 * a + 1)


def derive(proof: Proof) -> None:
    with proof.assuming(
        "Instance I: group 0 has a people at (a - 1)/a and 2a at 0. Group 1 has one person at 1 "
        "and 2a^2 - a - 1 at 0. The budget is 2a.",
        a >= 2,
        such_as="a = 2",
    ):
        _the_optimum(proof)
        _after_the_departure(proof)


def _the_optimum(proof: Proof) -> None:
    best, free = instance_one(optimal_shares()), instance_one(reals("s1:5"))
    proof.holds(
        "This is an instance, and the budget fits.",
        sympy.And(
            *(sympy.And(b.size > 0, b.probability >= 0, b.probability <= 1) for b in free),
            everyone(free).people >= BUDGET,
        ),
    )
    shown = ", ".join(str(b.share) for b in best)
    proof.equal(f"The shares {shown} spend the budget.", everyone(best).amount, BUDGET)
    proof.holds(
        "They lie in [0, 1] and have equalized odds.",
        sympy.And(*in_range(best), *equalized_odds(best, best[-2].share, best[-1].share)),
    )
    proof.equal("Their efficiency is a.", _spelt_out(positives([b]).amount for b in best), a)
    proof.holds(
        "No shares s1 to s4 of these four buckets do better.",
        sympy.Implies(sympy.And(*in_range(free)), positives(free).amount <= a),
    )


def _after_the_departure(proof: Proof) -> None:
    two = instance_two(reals("t1:5"))
    people = _spelt_out(b.size for b in two)
    proof.rejects(
        "Instance II: group 0's bucket at 0 leaves. The printed proof counts 2a^2 + 2a people, "
        "which is wrong.",
        sympy.Eq(people, 2 * a**2 + 2 * a),
    )
    proof.equal("Corrected: 2a^2 people remain.", people, 2 * a**2)
    proof.holds("The budget still fits.", people >= BUDGET)
    system = [sympy.Eq(everyone(two).amount, BUDGET), *equalized_odds(two, x, y)]
    proof.solves(
        "Let those who stay get t1, t3 and t4, with the signature (x, y). The budget and equalized "
        "odds give everyone 1/a.",
        system,
        dict.fromkeys([x, y, *(b.share for b in two)], 1 / a),
    )
    with proof.assuming("So let the rule be fair in Instance II.", *system):
        served = positives(two).amount
        proof.rejects("Positives do not get the printed 1/(a + 1).", sympy.Eq(x, 1 / (a + 1)))
        proof.rejects("Nor do they get less than 1 in all.", served < 1, at="a = 2")
        proof.holds("Corrected: they get exactly 1.", sympy.Eq(served, 1))
        shares = reals("s1:5")
        stayers = zip(instance_two(shares), two, strict=True)
        with proof.assuming(
            "Population monotonicity: nobody who stays had more in Instance I.",
            *(before.share <= after.share for before, after in stayers),
            such_as="s1 = 1/4, s3 = 1/3, s4 = 0",
        ):
            _the_contradiction(proof, positives(instance_one(shares)).amount)


def _the_contradiction(proof: Proof, efficiency: Formula) -> None:
    proof.holds("So the rule's efficiency in Instance I is at most 1.", efficiency <= 1)
    approximates = efficiency >= alpha * positives(instance_one(optimal_shares())).amount
    with proof.assuming(
        "Take any ratio alpha, and a as printed.",
        alpha > 0,
        a * alpha >= 1,
        such_as="a = 3, alpha = 1/2",
    ):
        proof.rejects(
            "That does not keep the rule from alpha times the optimum.",
            ~approximates,
            at="a = 2, alpha = 1/2",
        )
    with proof.assuming(
        "Corrected: take any ratio alpha, and a whole a above 1/alpha.",
        alpha > 0,
        a * alpha > 1,
        such_as="alpha = 2/3",
    ):
        proof.contradicts("The rule cannot reach alpha times the optimum.", approximates)


def _spelt_out(terms: Iterable[Formula]) -> Formula:
    """A sum that SymPy leaves as it is, so that the reader sees what is added."""
    return sympy.Add(*filter(None, terms), evaluate=False)


THEOREM = Theorem(
    name="theorem_4",
    statement="Fair and population monotone: no constant share of the optimum.",
    source=f"{PAPER}, Theorem 4, corrected",
    summary=Summary(
        all_parameters="the whole theorem, for every a >= 2; the printed count of Instance II is "
        "refuted"
    ),
    derive=derive,
)
