"""Theorem 4: no fair, population-monotone rule is within a constant factor of the fair optimum."""

from collections.abc import Iterable

from proofs.framework import Proof, Theorem, reals
from proofs.model import PAPER, Bucket, Population, equalized_odds, everyone, positives
from proofs.results import Summary
from proofs.solver import Formula, sympy

a, alpha, x, y = reals("a alpha x y")
BUDGET = 2 * a


def instance_one(shares: tuple[Formula, ...]) -> Population:
    buckets = [(0, (a - 1) / a, a), (0, 0, 2 * a), (1, 1, 1), (1, 0, 2 * a**2 - a - 1)]
    return [Bucket(*bucket, share) for bucket, share in zip(buckets, shares, strict=True)]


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
    ):
        _the_optimum(proof)
        _after_the_departure(proof)
        with proof.assuming("Suppose that the rule reaches alpha times the optimum.", alpha > 0):
            proof.rejects(
                "The printed choice a >= 1/alpha no longer gives a contradiction.",
                sympy.Implies(a >= 1 / alpha, alpha * a > 1),
            )
            proof.holds("Corrected: a > 1/alpha does.", sympy.Implies(a > 1 / alpha, alpha * a > 1))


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
        sympy.And(*_in_range(best), *equalized_odds(best, best[-2].share, best[-1].share)),
    )
    proof.equal("Their efficiency is a.", _spelt_out(positives([b]).amount for b in best), a)
    proof.holds(
        "No shares do better.",
        sympy.Implies(sympy.And(*_in_range(free)), positives(free).amount <= a),
    )


def _after_the_departure(proof: Proof) -> None:
    two = instance_two(reals("t1:5"))
    people = _spelt_out(b.size for b in two)
    proof.rejects(
        "Instance II: group 0's bucket at 0 leaves. The printed proof counts 2a^2 + 2a people.",
        sympy.Eq(people, 2 * a**2 + 2 * a),
    )
    proof.equal("Corrected: 2a^2 people remain.", people, 2 * a**2)
    proof.holds("The budget still fits.", people >= BUDGET)
    system = [sympy.Eq(everyone(two).amount, BUDGET), *equalized_odds(two, x, y)]
    proof.solves(
        "The budget and equalized odds give everyone 1/a.",
        system,
        dict.fromkeys([x, y, *(b.share for b in two)], 1 / a),
    )
    with proof.assuming("So let the rule be fair in Instance II.", *system):
        served = positives(two).amount
        proof.rejects("The printed proof gives each positive 1/(a + 1).", sympy.Eq(x, 1 / (a + 1)))
        proof.rejects("It concludes that they get less than 1 in all.", served < 1)
        proof.holds("Corrected: they get exactly 1.", sympy.Eq(served, 1))
        shares = reals("s1:5")
        stayers = zip(instance_two(shares), two, strict=True)
        with proof.assuming(
            "Population monotonicity: nobody who stays had more in Instance I.",
            *(before.share <= after.share for before, after in stayers),
        ):
            proof.holds(
                "So in Instance I the rule reaches at most 1/a of the optimum.",
                positives(instance_one(shares)).amount / a <= 1 / a,
            )


def _spelt_out(terms: Iterable[Formula]) -> Formula:
    """A sum that SymPy leaves as it is, so that the reader sees what is added."""
    return sympy.Add(*filter(None, terms), evaluate=False)


def _in_range(population: Population) -> list[Formula]:
    return [sympy.And(b.share >= 0, b.share <= 1) for b in population]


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
