"""Two upper bounds on the efficiency of a fair, population-monotone rule."""

from allocators import Instance, Q, eo_banded
from proofs.framework import Proof, Theorem, number, reals, symbolic
from proofs.model import OURS, PAIR, PAPER, SymbolicBucket, equalized_odds, everyone
from proofs.results import Summary
from proofs.solver import Formula, sympy

k, P, N, x, y = reals("k P N x y")
NEWCOMER = SymbolicBucket(2, sympy.Rational(1, 2), 1, *reals("s"))


def cap(size: Formula, outside: Formula) -> Formula:
    """The most that a bucket with 0 < p < 1 may get, if `outside` people are in other groups."""
    return k / (outside + size)


def newcomer_bound() -> Formula:
    return k * (P + 1) / (P + N + 1)


def _fair_beside(lone: SymbolicBucket) -> list[Formula]:
    """A group of one bucket, and P + N other people, share k with equalized odds."""
    return [sympy.Eq(everyone([lone]).amount + P * x + N * y, k), *equalized_odds([lone], x, y)]


def derive_cap(proof: Proof) -> None:
    lone = SymbolicBucket(2, *reals("p d s"))
    (before,) = reals("s_before")
    _, p, d, s = lone
    with proof.assuming(
        "Keep d people at 0 < p < 1, and let the rest of their group leave. The other groups "
        "have P positives and N negatives, so P + N + d is D - D_g + size. The budget is k.",
        *(d > 0, p > 0, p < 1, P >= 0, N >= 0),
        such_as="d = 1, p = 1/2, P = 3, N = 0, k = 2",
        edges="P = 0",
    ):
        limit = cap(d, P + N)
        proof.solves(
            "With the share s for the d people and the signature (x, y), equalized odds leaves "
            "only uniform.",
            _fair_beside(lone),
            dict.fromkeys([x, y, s], limit),
        )
        with proof.assuming(
            "If k still fits, the bucket's earlier share s_before was no more than s. In any case "
            "it was at most 1.",
            sympy.Implies(k <= P + N + d, sympy.And(*_fair_beside(lone), before <= s)),
            before <= 1,
            such_as="s_before = 1/3",
            edges="s_before = 1; P = 1, N = 1, d = 1, k = 1, s_before = 1/3",
        ):
            proof.holds("Either way its share was within the cap.", before <= limit)
    proof.prose(
        "Shorten each bucket's vector by its cap. Theorem 1 applies to the shortened vectors, so "
        "the best signature is again where the budget line first meets a border."
    )
    proof.for_each(
        "The cap needs 0 < p < 1: eo_banded is fair and population monotone, and gives the bucket "
        "at p = 1 a share of 177/700, where the cap would be 1/4.",
        [(PAIR, Q(3))],
        _exceeds_the_cap,
        bounds=f"{PAIR!r} at k = 3",
    )


def _exceeds_the_cap(case: tuple[Instance, Q]) -> bool:
    instance, budget = case
    group, p, size = instance.buckets[-1]
    outside = instance.size - instance.totals(group).size
    limit = number(cap(symbolic(size), symbolic(outside)), {k: budget})
    return p == 1 and (eo_banded(instance, budget)[-1], limit) == (Q(177, 700), Q(1, 4))


def derive_newcomer(proof: Proof) -> None:
    people = P + N
    with proof.assuming(
        "P positives and N negatives share k. Add a new group: one person at p = 1/2, who gets s.",
        *(P >= 0, N >= 0, people > 0, k >= 0, k <= people),
        such_as="P = 1/2, N = 1/2, k = 3/4",
        edges="P = 0; N = 0; k = 0; P = 1, N = 1, k = 2",
    ):
        proof.solves(
            "Equalized odds leaves only the uniform signature (x, y).",
            _fair_beside(NEWCOMER),
            dict.fromkeys([x, y, NEWCOMER.share], k / (people + 1)),
        )
        proof.prose("When that person leaves no share falls, so neither does the negatives' mean.")
        efficiency, later = reals("E y'")
        with proof.assuming(
            "The negatives then have the mean share y', and the positives get the rest, E.",
            *_fair_beside(NEWCOMER),
            later >= y,
            sympy.Eq(efficiency + N * later, k),
            such_as="y' = 1/2, E = 1/2",
            edges="y' = y",
        ):
            proof.holds("This bounds the efficiency.", efficiency <= newcomer_bound())
        gap = newcomer_bound() - k * P / people
        proof.equal("The bound's lead over uniform.", gap, k * N / (people * (people + 1)))
        proof.holds("It is less than one person.", sympy.And(gap >= 0, gap < 1))


PAPER_BOUND = Theorem(
    name="paper_bound",
    statement="Fair and population monotone: if 0 < p < 1, share <= k/(D - D_g + size).",
    source=f"{PAPER}, Section 5",
    summary=Summary(
        all_parameters="the cap on a bucket with 0 < p < 1",
        bounded_shapes="a fair, population-monotone rule that exceeds the cap at p = 1",
        prose="from the caps to a bound on efficiency",
    ),
    derive=derive_cap,
)

NEWCOMER_BOUND = Theorem(
    name="newcomer_bound",
    statement="Fair and population monotone, if groups may vanish: under uniform + 1.",
    source=OURS,
    summary=Summary(
        all_parameters="efficiency is at most k(P + 1)/(D + 1), if groups may appear and vanish",
        prose="that a mean does not fall when no share does",
    ),
    derive=derive_newcomer,
)
