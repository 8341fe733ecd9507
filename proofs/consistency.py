"""Theorem 3: a rule with equalized odds and consistency is uniform."""

from proofs.framework import Proof, Theorem, reals
from proofs.model import (
    PAPER,
    Population,
    SymbolicBucket,
    equalized_odds,
    everyone,
    groups,
    negatives,
    positives,
)
from proofs.results import Summary
from proofs.solver import Formula, sympy

SHAPES = ((2, 2), (3, 2))
ADDED = 2
HALF = sympy.Rational(1, 2)

k, x, y = reals("k x y")


def instance_one(group_count: int, bucket_count: int) -> Population:
    """Any instance of this shape. Its shares are the unknowns."""
    return [
        SymbolicBucket(g, *reals(f"p{g}{i} d{g}{i} s{g}{i}"))
        for g in range(group_count)
        for i in range(bucket_count)
    ]


def instance_two(one: Population) -> Population:
    """Two more people at p = 1/2 in each group, so that every rate is defined."""
    return [
        *one,
        *(SymbolicBucket(g, HALF, ADDED, *reals(f"h{g}")) for g in range(len(groups(one)))),
    ]


def budget_two(people_one: Formula, people_two: Formula) -> Formula:
    """The budget that keeps the mean share."""
    return k * people_two / people_one


def instance_three(two: Population, kept: SymbolicBucket) -> Population:
    """One group is cut down to one bucket. By consistency, all who stay keep their shares."""
    return [b for b in two if b.group != kept.group or b == kept]


def derive(proof: Proof) -> None:
    _any_bucket(proof)
    _back_to_instance_one(proof)
    for shape in SHAPES:
        _linear_system(proof, *shape)


def _any_bucket(proof: Proof) -> None:
    P, N, to_positives, to_negatives, x3, y3 = reals("P N r_pos r_neg x' y'")
    other = [SymbolicBucket(1, 1, P, to_positives), SymbolicBucket(1, 0, N, to_negatives)]
    lone = SymbolicBucket(0, *reals("p d s"))
    added = instance_two([lone])[-1]
    _, p, d, s = lone
    two = [lone, added, *other]
    with (
        proof.assuming(
            "Instance II is Instance I with two more people at p = 1/2 in each group. Take any "
            "bucket, of d people at p with the share s, and any other group: its P positives have "
            "the mean share r_pos, and its N negatives r_neg. (x, y) is the common signature.",
            *(d > 0, p >= 0, p <= 1, P > 0, N > 0, *equalized_odds(other, x, y)),
            such_as="d = 1, p = 1/3, P = 1, N = 1, x = 1/4",
            edges="p = 0; p = 1",
        ),
        proof.assuming(
            "Instance III: the rest of the bucket's group leaves with its shares. By consistency "
            "no share changes. (x', y') is the common signature now.",
            *equalized_odds(instance_three(two, lone), x3, y3),
        ),
    ):
        proof.holds("The other group pins it.", sympy.And(sympy.Eq(x3, x), sympy.Eq(y3, y)))
        proof.holds("If p > 0, the share is x.", sympy.Implies(p > 0, sympy.Eq(s, x)))
        proof.holds("If p < 1, the share is y.", sympy.Implies(p < 1, sympy.Eq(s, y)))
        with proof.assuming(
            "Another Instance III keeps only the added people of the group, whose share is h0. "
            "Its signature is (x'', y'').",
            *equalized_odds(instance_three(two, added), *reals("x'' y''")),
        ):
            proof.holds("They may be positive or negative, so x = y.", sympy.Eq(x, y))
            proof.holds("So every bucket of Instance II has the share x.", sympy.Eq(s, x))


def _back_to_instance_one(proof: Proof) -> None:
    D, G = reals("D G")
    larger = D + G * ADDED
    with proof.assuming(
        "Instance I has D people in G groups, and the budget k.",
        D > 0,
        G >= 2,
        k >= 0,
        k <= D,
        such_as="D = 2, G = 2, k = 1/2",
        edges="k = 0; k = D; G = 3; D = 1/2",
    ):
        spent = budget_two(D, larger)
        proof.holds("The budget of Instance II fits.", sympy.And(spent >= 0, spent <= larger))
        proof.solves("Its common share is k/D.", [sympy.Eq(larger * x, spent)], {x: k / D})
        proof.equal(
            "When the added people leave with that share, Instance I and its budget remain.",
            spent - G * ADDED * k / D,
            k,
        )
    proof.prose("By consistency once more, everyone in Instance I keeps the share k/D.")


def _linear_system(proof: Proof, group_count: int, bucket_count: int) -> None:
    one = instance_one(group_count, bucket_count)
    two = instance_two(one)
    people = everyone(one).people
    uniform = dict.fromkeys([x, y, *(b.share for b in two)], k / people)
    budget = sympy.Eq(everyone(two).amount, budget_two(people, everyone(two).people))
    cut_down = [groups(instance_three(two, kept))[kept.group] for kept in two]
    with (
        proof.bounded(
            f"{group_count} groups of {bucket_count} buckets, of any sizes and probabilities"
        ),
        proof.assuming(
            f"Instance I in full, with {group_count} groups of {bucket_count} buckets. Bucket i of "
            "group g has the probability pgi, the size dgi and in Instance II the share sgi. The "
            "added people get hg.",
            *(sympy.And(b.size > 0, b.probability >= 0, b.probability <= 1) for b in one),
            such_as="d00 = 1, p00 = 1, p01 = 1/3, p10 = 0",
        ),
    ):
        proof.holds(
            "Every group of Instance II has positives and negatives.",
            sympy.And(
                *(kind(g).people > 0 for g in groups(two) for kind in (positives, negatives))
            ),
        )
        proof.solves(
            "The budget of Instance II, with the cut-down group of every Instance III at (x, y), "
            "leaves only uniform.",
            [budget, *(equation for g in cut_down for equation in equalized_odds(g, x, y))],
            uniform,
        )


THEOREM = Theorem(
    name="theorem_3",
    statement="Equalized odds and consistency force uniform.",
    source=f"{PAPER}, Theorem 3",
    summary=Summary(
        all_parameters="any bucket of Instance II has the share k/D; Instance I is what remains",
        prose="the last use of consistency, from Instance II to Instance I",
        bounded_shapes="the whole linear system, for "
        + " and ".join(f"{g} groups of {b} buckets" for g, b in SHAPES),
    ),
    derive=derive,
)
