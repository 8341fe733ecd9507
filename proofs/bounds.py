"""Two upper bounds on the efficiency of a fair, population-monotone rule."""

from proofs.framework import Proof, Theorem, reals
from proofs.model import OURS, PAPER, Bucket, Population, equalized_odds, everyone
from proofs.results import Summary
from proofs.solver import Formula, sympy

k, P, N, x, y = reals("k P N x y")
NEWCOMER = Bucket(2, sympy.Rational(1, 2), 1, *reals("s"))


def others(positives: Formula, negatives: Formula) -> Population:
    """Any groups with the signature (x, y) count as their positives and their negatives."""
    return [Bucket(0, 1, positives, x), Bucket(1, 0, negatives, y)]


def cap(size: Formula, outside: Formula) -> Formula:
    """The most that a bucket with 0 < p < 1 may get, if `outside` people are in other groups."""
    return k / (outside + size)


def newcomer_bound() -> Formula:
    return k * (P + 1) / (P + N + 1)


def _fair_beside(lone: Bucket) -> list[Formula]:
    """A group of one bucket, and P + N other people, share k with equalized odds."""
    return [sympy.Eq(everyone([lone, *others(P, N)]).amount, k), *equalized_odds([lone], x, y)]


def derive_cap(proof: Proof) -> None:
    lone = Bucket(2, *reals("p d s"))
    (before,) = reals("s_before")
    _, p, d, s = lone
    with proof.assuming(
        "Keep d people at 0 < p < 1, and let the rest of their group leave. The other groups "
        "have P positives and N negatives.",
        *(d > 0, p > 0, p < 1, P >= 0, N >= 0, k >= 0),
    ):
        limit = cap(d, P + N)
        proof.solves(
            "Equalized odds leaves only uniform.",
            _fair_beside(lone),
            dict.fromkeys([x, y, s], limit),
        )
        with proof.assuming(
            "If k still fits, the bucket had no more before. In any case it had at most 1.",
            sympy.Implies(k <= P + N + d, sympy.And(*_fair_beside(lone), before <= s)),
            before <= 1,
        ):
            proof.holds("Either way its share was within the cap.", before <= limit)
    proof.prose(
        "Shorten each bucket's vector by its cap. Theorem 1 applies to the shortened vectors, so "
        "the best signature is again where the budget line first meets a border."
    )


def derive_newcomer(proof: Proof) -> None:
    people = P + N
    with proof.assuming(
        "To P positives and N negatives add a new group: one person at p = 1/2.",
        *(P >= 0, N >= 0, people > 0, k >= 0, k <= people),
    ):
        proof.solves(
            "Equalized odds leaves only the uniform signature.",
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
        ):
            proof.holds("This bounds the efficiency.", efficiency <= newcomer_bound())
        gap = newcomer_bound() - k * P / people
        proof.equal("The bound's lead over uniform.", gap, k * N / (people * (people + 1)))
        proof.holds("It is less than one person.", sympy.And(gap >= 0, gap < 1))


PAPER_BOUND = Theorem(
    name="paper_bound",
    statement="Fair and population monotone: a share is at most k/(D - D_g + size).",
    source=f"{PAPER}, Section 5",
    summary=Summary(
        all_parameters="the cap on a bucket with 0 < p < 1",
        prose="from the caps to a bound on efficiency",
    ),
    derive=derive_cap,
)

NEWCOMER_BOUND = Theorem(
    name="newcomer_bound",
    statement="Fair and population monotone: under one person above uniform.",
    source=OURS,
    summary=Summary(
        all_parameters="efficiency is at most k(P + 1)/(D + 1), if groups may appear and vanish",
        prose="that a mean does not fall when no share does",
    ),
    derive=derive_newcomer,
)
