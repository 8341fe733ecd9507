"""No rule is both optimal and score monotone: four people show it."""

from allocators import Instance, Q, eo_mixture, eo_ranked, eo_reordered
from allocators.rules.claims import BuiltinRule
from proofs.framework import Proof, Theorem, reals, symbolic
from proofs.model import (
    OURS,
    Population,
    equalized_odds,
    everyone,
    in_range,
    negatives,
    positives,
    with_shares,
)
from proofs.results import Summary
from proofs.solver import Formula, sympy

BEFORE = Instance({"A": {"1/2": 1, 0: 1}, "B": {"1/2": 1, 0: 1}})
AFTER = Instance({"A": {1: 1, 0: 1}, "B": {"1/2": 1, 0: 1}})
RISER = 0
BUDGET = 2
WITNESS = (1, 0, 1, 0)
MOST_AFTER = Q(6, 7)


def feasible_and_fair(population: Population, x: Formula, y: Formula) -> list[Formula]:
    spent = sympy.Eq(everyone(population).amount, BUDGET)
    return [*in_range(population), spent, *equalized_odds(population, x, y)]


def derive(proof: Proof) -> None:
    before, after = with_shares(BEFORE, reals("s1:5")), with_shares(AFTER, reals("t1:5"))
    witness = with_shares(BEFORE, WITNESS)
    had, gets = before[RISER].share, after[RISER].share
    with proof.assuming(
        f"Run 1 is {BEFORE!r} at k = {BUDGET}. A fair rule gives these four people s1 to s4, with "
        "the signature (x, y). In run 2 the first person's p has risen to 1, and nothing else has "
        "changed. The rule gives t1 to t4, with the signature (x', y').",
        *feasible_and_fair(before, *reals("x y")),
        *feasible_and_fair(after, *reals("x' y'")),
        such_as="s1 = 1, s2 = 0, t1 = 3/5, t2 = 11/25, t3 = 3/5, t4 = 9/25",
    ):
        proof.holds(
            f"In run 2 the budget and equalized odds leave that person at most {MOST_AFTER}.",
            gets <= symbolic(MOST_AFTER),
        )
        keeps = gets >= had
        proof.rejects(
            "Fairness alone does not make that person lose.", ~keeps, at="s1 = 1/2, t1 = 1/2"
        )
        proof.holds(
            f"In run 1 the shares {WITNESS} spend k, and treat both groups alike.",
            sympy.And(
                *feasible_and_fair(witness, positives(witness).rate, negatives(witness).rate)
            ),
        )
        with proof.assuming(
            "Optimality: in run 1 the rule is at least as efficient as they are.",
            positives(before).amount >= positives(witness).amount,
        ):
            proof.holds("So the first person had a whole share.", sympy.Eq(had, 1))
            proof.contradicts("Score monotonicity fails: that person cannot keep it.", keeps)
    proof.for_each(
        f"eo_mixture, eo_reordered and eo_ranked all cut that share from 1 to {MOST_AFTER}.",
        [eo_mixture, eo_reordered, eo_ranked],
        _cuts_the_share,
        bounds="these two runs",
    )


def _cuts_the_share(rule: BuiltinRule) -> bool:
    return (rule(BEFORE, BUDGET)[RISER], rule(AFTER, BUDGET)[RISER]) == (Q(1), MOST_AFTER)


THEOREM = Theorem(
    name="score_monotonicity",
    statement="Under every optimal fair rule, a higher score can cost you share.",
    source=OURS,
    summary=Summary(
        all_parameters="the whole theorem, for any rule that answers these two runs",
        bounded_shapes="the three built-in optimal rules do just that",
    ),
    derive=derive,
)
