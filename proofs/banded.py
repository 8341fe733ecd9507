"""Proposition 6: a fair, population-monotone rule that is no worse than uniform."""

from functools import cache

from allocators import Bucket, Instance, Q, eo_banded, eo_ranked, uniform
from proofs.framework import Proof, Theorem, number, reals
from proofs.model import FEW, PAIR, PAPER, THIRDS, is_feasible_and_fair, small_instances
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
        such_as="D = 3, k = 1, low = 2/7, high = 2/5",
        edges="D = 1; k = D",
    ):
        inner = inner_budget()
        proof.holds("The band lies in [0, 1].", sympy.And(low >= 0, low < high, high <= 1))
        proof.holds("The inner budget fits.", sympy.And(inner >= 0, inner <= D))
        proof.equal("The mean inner share becomes k/D, so k is spent.", banded(inner / D), k / D)
        proof.equal(
            "Banding commutes with a mean of shares s and t with weights w and 1 - w, so it keeps "
            "equalized odds.",
            weight * banded(s) + (1 - weight) * banded(t),
            banded(weight * s + (1 - weight) * t),
        )
        proof.prose("A mean over any number of buckets is built from means of two.")
        _nobody_loses(proof)
        with proof.assuming(
            "The inner optimum gives positives a mean share x, no less than uniform would.",
            x >= inner / D,
            such_as="x = 1/2",
        ):
            proof.holds("So the rule is at least as efficient as uniform.", banded(x) >= k / D)
            proof.rejects(
                "It is not always more efficient.", banded(x) > k / D, at="D = 3, k = 1, x = 5/12"
            )
            proof.holds(
                "It is more efficient exactly where the inner optimum beats uniform.",
                sympy.Equivalent(banded(x) > k / D, x > inner / D),
            )
    _the_real_rule(proof)


def _nobody_loses(proof: Proof) -> None:
    s, gone = reals("s m")
    with proof.assuming(
        "Someone has the inner share s. Then m people leave, and k still fits.",
        *(s >= 0, s <= 1, gone > 0, D - gone >= 1, k <= D - gone),
        such_as="s = 1/2, m = 1",
        edges="s = 0; s = 1; D = 2, m = 1, k = 1",
    ):
        kept = banded(s) <= band(D - gone)[0]
        proof.holds("If m >= 1, the new band starts no lower.", sympy.Implies(gone >= 1, kept))
        proof.rejects(
            "That needs a whole person to leave.", kept, at="D = 3, k = 1, s = 1, m = 1/2"
        )


def _the_real_rule(proof: Proof) -> None:
    cases = [
        (instance, Q(n))
        for instance in small_instances(THIRDS)
        for n in (1, len(instance.buckets) - 1)
    ]
    bounds = f"{FEW}, at k = 1 and k = D - 1"
    proof.for_each(
        "The real eo_banded is this construction, and is feasible and fair.",
        cases,
        _is_constructed,
        bounds=bounds,
    )
    proof.for_each(
        "Nobody loses under it when one person leaves.",
        ((*case, leaver) for case in cases for leaver in case[0].buckets),
        _stayers_keep_their_shares,
        bounds=bounds,
    )
    proof.for_each(
        "It beats uniform wherever the fair optimum does, and ties elsewhere.",
        cases,
        _gains,
        bounds=bounds,
    )
    proof.for_each(
        "It does gain: its efficiency is 354/175, and that of uniform is 2.",
        [(eo_banded, Q(354, 175)), (uniform, Q(2))],
        lambda case: case[0](PAIR, 3).efficiency == case[1],
        bounds=f"{PAIR!r} at k = 3",
    )


def _is_constructed(case: tuple[Instance, Q]) -> bool:
    instance, budget = case
    inner, at_0, at_1 = _numbers(instance.size, budget)
    built = [at_0 + (at_1 - at_0) * share for share in eo_ranked(instance, inner)]
    answer = eo_banded(instance, budget)
    return list(answer) == built and is_feasible_and_fair(answer, budget)


@cache
def _numbers(people: Q, budget: Q) -> list[Q]:
    """The inner budget, and what the inner shares 0 and 1 become."""
    values = {D: people, k: budget}
    values |= {end: number(value, values) for end, value in zip((low, high), band(D), strict=True)}
    return [number(formula, values) for formula in (inner_budget(), banded(0), banded(1))]


def _stayers_keep_their_shares(case: tuple[Instance, Q, Bucket]) -> bool:
    instance, budget, leaver = case
    before = dict(zip(instance.buckets, eo_banded(instance, budget), strict=True))
    del before[leaver]
    after = eo_banded(Instance.from_rows(before), budget)
    return all(old <= new for old, new in zip(before.values(), after, strict=True))


def _gains(case: tuple[Instance, Q]) -> bool:
    ours, even, best = (rule(*case).efficiency for rule in (eo_banded, uniform, eo_ranked))
    return bool(ours > even if best > even else ours == even)


THEOREM = Theorem(
    name="proposition_6",
    statement="eo_banded is fair, population monotone and no worse than uniform.",
    source=f"{PAPER}, Proposition 6",
    summary=Summary(
        all_parameters="feasibility, population monotonicity for whole people, and weak dominance",
        bounded_shapes="the real eo_banded is that rule, and beats uniform where the optimum does",
        prose="equalized odds, from means of two shares to means of many",
    ),
    derive=derive,
)
