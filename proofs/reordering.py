"""Theorem 2 and Lemma 5: resource monotonicity costs a fair rule no efficiency."""

from collections.abc import Iterator
from itertools import pairwise

from allocators import Allocation, Instance, Q, border, budget_line, eo_reordered, maximum_curve
from allocators.geometry import is_mixed
from allocators.labels import Group
from allocators.windows import pieces, windows
from proofs.framework import Proof, Theorem, number, reals, symbolic
from proofs.model import (
    FEW,
    PAPER,
    SMALL,
    THIRDS,
    equalized_odds,
    everyone,
    in_range,
    is_feasible_and_fair,
    positives,
    small_instances,
    with_shares,
)
from proofs.results import Summary
from proofs.solver import sympy
from proofs.windows import between, derive_step

EXAMPLE = Instance({0: {1: 1, "2/3": 3, "1/3": 3, 0: 1}, 1: {"3/4": 4, "1/2": 2, "1/4": 4}})


def shares_at_corners(instance: Instance, group: Group) -> Iterator[list[Q]]:
    """The second algorithm: at each corner, serve the windows that have been cut so far."""
    chain = border(instance, group)
    whole = pieces(chain)
    shares = [Q(0)] * len(whole)
    yield list(shares)
    for window in windows(chain, maximum_curve(instance)):
        for bucket, length, _ in window:
            shares[bucket] += length / whole[bucket].length
        yield list(shares)


def agrees_with_rule(instance: Instance) -> bool:
    budgets = map(budget_line(instance, Q(0)).spent_at, maximum_curve(instance))
    answers = [eo_reordered(instance, k) for k in budgets]
    return all(
        list(shares_at_corners(instance, group))
        == [list(answer[instance.span(group)]) for answer in answers]
        for group in instance.groups
        if is_mixed(instance, group)
    )


def fair_ceiling(instance: Instance, k: Q) -> Q:
    """No fair allocation is more efficient, by Theorem 1's inequality for each threshold t.

    A group's sum of size * (p - t) * share is (1 - t) * P_g * x - t * N_g * y. It is greatest
    when just the buckets above t are served. With N * y = k - P * x, that bounds P * x.
    """
    ceilings = [k, instance.positives]
    for group, t, _ in instance.buckets:
        if is_mixed(instance, group):
            _, own_positives, own_negatives = instance.totals(group)
            most = sum((d * (p - t) for _, p, d in instance.buckets_of(group) if p > t), Q(0))
            gain = (1 - t) * own_positives / instance.positives
            loss = t * own_negatives / instance.negatives
            ceilings.append((most + loss * k) / (gain + loss))
    return min(ceilings)


def is_optimal_and_monotone(instance: Instance) -> bool:
    answers = {k: eo_reordered(instance, k) for k in map(Q, range(int(instance.size) + 1))}
    return all(
        is_feasible_and_fair(answer, k) and answer.efficiency == fair_ceiling(instance, k)
        for k, answer in answers.items()
    ) and all(list(shares) == sorted(shares) for shares in zip(*answers.values(), strict=True))


def derive(proof: Proof) -> None:
    derive_step(proof)
    proof.prose(
        "What is left of d is convex, ends where c ends and lies below the rest of c, so induct on "
        "the segments of c. Serving the windows cut so far gives each corner its signature, and "
        "no share falls from one corner to the next."
    )
    _between_corners(proof)
    _worked_example(proof)
    proof.for_each(
        "The recursion and eo_reordered, which uses a convex hull instead, agree at every corner.",
        small_instances(),
        agrees_with_rule,
        bounds=SMALL,
    )
    proof.prose("By Theorem 1 no fair signature lies beyond the maximum curve, so this is optimal.")
    proof.for_each(
        "eo_reordered is feasible and fair, no share falls as k grows, and it reaches a ceiling "
        "on fair efficiency that is found from the buckets alone, with no border or curve.",
        small_instances(THIRDS),
        is_optimal_and_monotone,
        bounds=f"{FEW}, at every whole k",
    )


def _between_corners(proof: Proof) -> None:
    P, N, x0, y0, x1, y1, k, later, s0, s1 = reals("P N x0 y0 x1 y1 k k' s0 s1")
    with proof.assuming(
        "Theorem 2. There are P positives and N negatives, so the signature (x, y) spends "
        "P*x + N*y. A bucket has the shares s0 and s1 at neighbouring corners (x0, y0) and "
        "(x1, y1) of c, and the budgets k <= k' lie between theirs.",
        *(P > 0, N > 0, x0 <= x1, y0 <= y1, x0 + y0 < x1 + y1, s0 >= 0, s0 <= s1, s1 <= 1),
        *(P * x0 + N * y0 <= k, k <= later, later <= P * x1 + N * y1),
        such_as="P = 1, N = 1, x0 = 1/4, y0 = 1/8, x1 = 3/4, y1 = 1/2, s0 = 1/4, s1 = 1/2, k = "
        "2/5, k' = 6/5",
        edges="x0 = x1; y0 = y1; s0 = 0, s1 = 0; s1 = 1; x0 = 0, y0 = 0, k = 0, k' = 0; P = 1, N "
        "= 1, x1 = 1, y1 = 1, k' = 2",
    ):
        fraction = (k - P * x0 - N * y0) / (P * (x1 - x0) + N * (y1 - y0))
        spent = P * between(x0, x1, fraction) + N * between(y0, y1, fraction)
        proof.equal("Interpolation meets the budget line on the maximum curve.", spent, k)
        share = between(s0, s1, fraction)
        proof.holds("The share stays between s0 and s1.", sympy.And(s0 <= share, share <= s1))
        proof.holds("It does not fall as k grows.", share <= share.subs(k, later))


def _worked_example(proof: Proof) -> None:
    curve, buckets = maximum_curve(EXAMPLE), EXAMPLE.buckets_of(0)
    others = [0] * len(EXAMPLE.buckets_of(1))
    steps = pairwise(shares_at_corners(EXAMPLE, 0))
    for index, (before, after) in enumerate(steps, start=1):
        window = ", ".join(
            f"{new - old} of the bucket at p = {bucket.probability}"
            for bucket, old, new in zip(buckets, before, after, strict=True)
            if new != old
        )
        x, y = corner = curve[index]
        proof.for_each(
            f"Example: group 0 of {EXAMPLE!r}. " * (index == 1)
            + f"Window {index} is {window}. It leads to the corner ({x}, {y}).",
            [(Allocation(EXAMPLE, [*after, *others]), corner)],
            lambda case: bool(case[0].signature(0) == case[1]),
            bounds="this example",
        )
    _example_is_optimal(proof)


def _example_is_optimal(proof: Proof) -> None:
    x, y, k = reals("x y k")
    rival = with_shares(EXAMPLE, reals(f"r1:{len(EXAMPLE.buckets) + 1}"))
    line = budget_line(EXAMPLE, Q(0))
    corners = [
        (symbolic(line.spent_at(corner)), symbolic(EXAMPLE.positives * corner[0]))
        for corner in maximum_curve(EXAMPLE)
    ]
    reached = sympy.Min(
        *(between(e0, e1, (k - k0) / (k1 - k0)) for (k0, e0), (k1, e1) in pairwise(corners))
    )
    with (
        proof.bounded("this example"),
        proof.assuming(
            "A rival gives the example's buckets any fair shares r, on any budget k.",
            *in_range(rival),
            sympy.Eq(everyone(rival).amount, k),
            *equalized_odds(rival, x, y),
            such_as="r1 = 3/4, r2 = 1/2, r3 = 1/4, r4 = 4/5, r5 = 1/2, r6 = 5/8, r7 = 3/8",
        ),
    ):
        proof.holds(
            "It is no more efficient than the path through those corners.",
            positives(rival).amount <= reached,
        )
    proof.for_each(
        "That path is the efficiency of eo_reordered.",
        range(int(EXAMPLE.size) + 1),
        lambda budget: eo_reordered(EXAMPLE, budget).efficiency == number(reached, {k: budget}),
        bounds="this example, at every whole k",
    )


THEOREM = Theorem(
    name="theorem_2",
    statement="The fair optimum can be resource monotone.",
    source=f"{PAPER}, Theorem 2 and Lemma 5",
    summary=Summary(
        all_parameters="the inequalities of one step of the recursion, given those of convexity; "
        "interpolation between corners",
        bounded_shapes="that step in full for up to 3 buckets; the recursion equals eo_reordered "
        "at every corner of small instances; that rule reaches an independent optimum",
        prose="that a sliding window passes the right rise; the induction; optimality in general",
    ),
    derive=derive,
)
