"""Theorem 1: a group can reach exactly the signatures between its border and the diagonal."""

from collections.abc import Iterator
from itertools import pairwise, product

from allocators import Allocation, Instance, Q, border
from allocators.geometry import is_mixed
from proofs.framework import Proof, Theorem, reals
from proofs.model import PAPER, PROBABILITIES, SymbolicBucket, everyone, in_range, positives
from proofs.plane import Vector, combine, cross
from proofs.results import Summary
from proofs.solver import Formula, sympy

MOST_BUCKETS = 4

p, q, d, e, P, N, moved = reals("p q d e P_g N_g m")


def vector(probability: Formula, amount: Formula) -> Vector:
    """What an amount given to one bucket adds to its group's signature."""
    return probability * amount / P, (1 - probability) * amount / N


def threshold_shares(count: int, last: int, fraction: Formula) -> list[Formula]:
    """Serve buckets in order: in full, then a fraction of bucket `last`, then not at all."""
    return [1] * last + [fraction] + [0] * (count - last - 1)


def derive(proof: Proof) -> None:
    with proof.assuming(
        "A group has P_g positives and N_g negatives, d people at p and e people at a lower q.",
        *(P > 0, N > 0, d > 0, e > 0, q >= 0, q < p, p <= 1),
        such_as="P_g = 1, N_g = 1, d = 1, e = 1, p = 3/4, q = 1/4",
        edges="q = 0; p = 1",
    ):
        turn = cross(vector(p, d), vector(q, e))
        proof.equal(
            "The turn, or cross product, from the first bucket's vector to the second's.",
            turn,
            d * e * (p - q) / (P * N),
        )
        proof.holds("Slope order: it is a left turn, so the border is convex.", turn > 0)
        with proof.assuming(
            "Exchange: move an amount m from q up to p.", moved > 0, such_as="m = 1/2"
        ):
            dx, dy = combine((1, vector(p, moved)), (-1, vector(q, moved)))
            proof.equal("The signature stays on its line of equal spending.", P * dx + N * dy, 0)
            proof.holds("It moves right and down.", sympy.And(dx > 0, dy < 0))

    t, s = reals("t s")
    with proof.assuming(
        "Compare any share s with that of a threshold at t.",
        s >= 0,
        s <= 1,
        such_as="s = 1/2",
        edges="s = 0; s = 1",
    ):
        at_threshold = sympy.Piecewise((1, p > t), (0, True))
        proof.holds(
            "The threshold's share is a share, and no other does better net of t.",
            sympy.And(at_threshold >= 0, at_threshold <= 1, (p - t) * (at_threshold - s) >= 0),
        )
    proof.prose(
        "Sum this over the buckets. The terms in t cancel if both allocations spend the same, so "
        "the threshold allocation is the rightmost on its line. Mixing it with the uniform one, "
        "which is on the diagonal, gives every point in between."
    )
    _threshold_is_best(proof)
    proof.for_each(
        "The real border is the lower hull of the signatures of all 0/1 allocations.",
        _small_groups(),
        lambda instance: list(border(instance, 0)) == brute_force_hull(instance),
        bounds="groups with at most two people at each of p = 0, 1/4, 1/2, 3/4, 1",
    )


def _threshold_is_best(proof: Proof) -> None:
    count, (fraction,) = MOST_BUCKETS, reals("f")
    columns = (reals(f"{name}1:{count + 1}") for name in "pds")
    group = [SymbolicBucket(0, *row) for row in zip(*columns, strict=True)]
    with (
        proof.bounded(f"up to {count} buckets, of any sizes and probabilities"),
        proof.assuming(
            "The same sum in full: buckets by falling p, with sizes d and any shares s. A "
            "threshold serves the part f of its last bucket.",
            *(a.probability >= b.probability for a, b in pairwise(group)),
            *(b.size >= 0 for b in group),
            *in_range(group),
            sympy.And(fraction >= 0, fraction <= 1),
            such_as="p1 = 1, p2 = 1/2, p3 = 1/2, p4 = 0, d1 = 1, d2 = 0, s1 = 1/2, s2 = 0, "
            "s3 = 1, s4 = 1/4, f = 1/2",
            edges="f = 0; f = 1",
        ),
    ):
        for last in range(count):
            shares = threshold_shares(count, last, fraction)
            best = [b._replace(share=share) for b, share in zip(group, shares, strict=True)]
            proof.holds(
                f"A threshold in bucket {last + 1} that spends as much serves no fewer positives.",
                sympy.Implies(
                    sympy.Eq(everyone(best).amount, everyone(group).amount),
                    sympy.And(*in_range(best), positives(best).amount >= positives(group).amount),
                ),
            )


def _small_groups() -> Iterator[Instance]:
    for sizes in product(range(3), repeat=len(PROBABILITIES)):
        if any(sizes):
            instance = Instance({0: dict(zip(PROBABILITIES, sizes, strict=True))})
            if is_mixed(instance, 0):
                yield instance


def brute_force_hull(instance: Instance) -> list[Vector]:
    """Wrap the lower hull around every way to serve whole people. It never sorts by p."""
    choices = ([Q(n) / b.size for n in range(int(b.size) + 1)] for b in instance.buckets)
    points = [Allocation(instance, shares).signature(0) for shares in product(*choices)]
    hull: list[Vector] = [(Q(0), Q(0))]
    while hull[-1] != (1, 1):
        steps = [combine((1, point), (-1, hull[-1])) for point in points]
        onwards = [(dx, dy) for dx, dy in steps if dx + dy > 0]
        flattest = min(onwards, key=lambda step: (step[1] / sum(step), -sum(step)))
        hull.append(combine((1, hull[-1]), (1, flattest)))
    return hull


THEOREM = Theorem(
    name="theorem_1",
    statement="A group's best signatures lie on its border.",
    source=f"{PAPER}, Theorem 1",
    summary=Summary(
        all_parameters="the slope order, the exchange, and each bucket's inequality",
        bounded_shapes=f"thresholds are best for up to {MOST_BUCKETS} buckets; the border equals "
        "the brute-force hull on small groups",
        prose="the sum over any number of buckets",
    ),
    derive=derive,
)
