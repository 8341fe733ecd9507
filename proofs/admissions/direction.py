"""Proposition 2, which is about one fixed policy, and the test that a correction does no harm."""

from allocators.admissions import Problem, check_direction, solve
from proofs.admissions.examples import GRID_BOUNDS, SOURCE, corners, grid
from proofs.framework import Proof, Theorem, reals
from proofs.results import Summary
from proofs.solver import Formula, sympy


def does_no_harm(before: Formula, after: Formula) -> Formula:
    """The gap is linear in the policy, so these are the gaps of a0 - a and of a0 + a."""
    return (before - after >= 0) & (before + after >= 0)


def derive(proof: Proof) -> None:
    top, bottom, a, more = reals("top bottom a more")
    with proof.assuming(
        "A group's rate is a weighted mean of its shares, top/bottom. One type, with share a, "
        "gains the weight `more`.",
        *(bottom > 0, more > 0),
        such_as="bottom = 1, more = 1/2",
    ):
        proof.holds(
            "The rate rises exactly when that share is above it.",
            sympy.Equivalent((top + more * a) / (bottom + more) > top / bottom, a > top / bottom),
        )
    proof.prose(
        "So at an extreme, the types above some share have one end of p, the rest the other."
    )
    proof.for_each(
        "The intervals found from those cuts are the least and greatest rates over all corners.",
        grid(0),
        _intervals_are_tight,
        bounds=GRID_BOUNDS,
    )

    low_1, high_1, low_2, high_2 = reals("low_1 high_1 low_2 high_2")
    true_1, true_2, estimate_1, estimate_2 = reals("true_1 true_2 estimate_1 estimate_2")
    with proof.assuming(
        "Under one fixed policy, each group's interval from low to high holds its estimate and its "
        "true rate, and group 1 is ahead by the estimates.",
        *((low_1 <= rate) & (rate <= high_1) for rate in (true_1, estimate_1)),
        *((low_2 <= rate) & (rate <= high_2) for rate in (true_2, estimate_2)),
        estimate_1 > estimate_2,
        such_as="low_1 = 1/2, true_1 = 2/3, estimate_1 = 3/4, high_1 = 1, low_2 = 0, true_2 = "
        "1/8, estimate_2 = 1/5, high_2 = 1/4",
        edges="low_1 = high_1, low_2 = high_2",
    ):
        proof.rejects(
            "That alone does not put it truly ahead.",
            true_1 > true_2,
            at="true_1 = 1/3, true_2 = 1/2, estimate_2 = 1/4, low_2 = 0",
        )
        with proof.assuming("The intervals do not meet.", (high_1 < low_2) | (high_2 < low_1)):
            proof.holds("Group 1 is truly ahead under that policy.", true_1 > true_2)
    proof.prose("All of this holds whenever every p is in its interval, so with the joint chance.")

    before, after = reals("gap_before gap_after")
    with proof.assuming(
        "The direction is right: a correction lowers the gap from gap_before to gap_after.",
        before > 0,
        after < before,
        such_as="gap_before = 1/2, gap_after = 1/4",
    ):
        proof.rejects(
            "The gap can still widen, on the other side.",
            abs(after) <= abs(before),
            at="gap_before = 1/4, gap_after = -1/2",
        )
    with proof.assuming(
        "The test for no harm passes.",
        does_no_harm(before, after),
        such_as="gap_before = 1/2, gap_after = -1/4",
        edges="gap_before = 0",
    ):
        proof.holds("Then the gap does not widen.", abs(after) <= abs(before))


def _intervals_are_tight(problem: Problem) -> bool:
    found = solve(problem)
    values = [truth.metrics[0].values(found.efficient.policy) for truth in corners(problem)]
    for group, interval in check_direction(found).metric_intervals[problem.criterion].items():
        rates = [rate for value in values if (rate := value[group]) is not None]
        if interval != (min(rates), max(rates)):
            return False
    return True


THEOREM = Theorem(
    name="admissions_proposition_2",
    statement="Disjoint intervals name the group that the estimated policy truly favours.",
    source=f"{SOURCE}, Proposition 2, for a fixed policy",
    summary=Summary(
        all_parameters="the comparison of intervals, and our test for no harm",
        bounded_shapes="the intervals are tight",
        prose="extremes lie at cuts; from the intervals to a chance",
    ),
    derive=derive,
)
