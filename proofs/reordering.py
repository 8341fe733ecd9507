"""Theorem 2 and Lemma 5: resource monotonicity costs a fair rule no efficiency.

Chains are read along t = x + y. A chain's height is then a convex function of t, even where it is
vertical. As in the paper, c is the maximum curve and d is the group's border.
"""

from collections.abc import Iterator
from itertools import pairwise

from allocators import Allocation, Instance, Q, border, budget_line, eo_reordered, maximum_curve
from allocators.geometry import is_mixed
from allocators.labels import Group
from allocators.windows import pieces, windows
from proofs.framework import Proof, Theorem, reals
from proofs.model import PAPER, SMALL, small_instances
from proofs.results import Summary
from proofs.solver import Formula, sympy

EXAMPLE = Instance({0: {1: 1, "2/3": 3, "1/3": 3, 0: 1}, 1: {"3/4": 4, "1/2": 2, "1/4": 4}})


def window_start(
    low: Formula, high: Formula, at_low: Formula, at_high: Formula, h: Formula
) -> Formula:
    """Where a rise that is linear from `low` to `high` equals h."""
    return low + (high - low) * (h - at_low) / (at_high - at_low)


def between(before: Formula, after: Formula, fraction: Formula) -> Formula:
    return before + fraction * (after - before)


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


def derive(proof: Proof) -> None:
    _a_window_exists(proof)
    _the_rest_stays_below(proof)
    _one_whole_step(proof)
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


def _a_window_exists(proof: Proof) -> None:
    w, h, T, H, last, low, high = reals("w h T H h_last s0 s1")
    with proof.assuming(
        "Lemma 5. Both chains have length T and rise H. The first segment of c has length w and "
        "rise h, and is no steeper than the rest of c. The last window of d that has length w "
        "rises by h_last, and is no flatter than the rest of d.",
        *(w > 0, w < T, h / w <= (H - h) / (T - w), (H - last) / (T - w) <= last / w),
    ):
        proof.holds("So the last window rises by h or more.", last >= h)
    proof.prose(
        "The first window rises by at most h, because d lies below c. The rise is piecewise linear "
        "in the window's start, so it passes h on one of its pieces."
    )
    at_low, at_high, s = reals("h0 h1 s")
    with proof.assuming(
        "On that piece the rise goes from h0 at the start s0 to h1 at s1.",
        *(low < high, at_low < h, h <= at_high),
    ):
        start = window_start(low, high, at_low, at_high, h)
        rise = between(at_low, at_high, (s - low) / (high - low))
        proof.solves("Exactly one start s gives the rise h.", [sympy.Eq(rise, h)], {s: start})
        proof.holds("It lies on the piece.", sympy.And(low < start, start <= high))


def _the_rest_stays_below(proof: Proof) -> None:
    w, h, s, u, d_u, d_uw, c_uw = reals("w h s u d_u d_uw c_uw")
    with proof.assuming(
        "Cut out the window from s to s + w, and go a length u along what is left. d_u and "
        "d_uw are the heights of d at u and u + w; c_uw is that of c at u + w. By convexity, "
        "d is no steeper before the window than in it, and c no flatter after its first segment.",
        *(w > 0, u > 0, d_uw <= c_uw, h / w <= (c_uw - h) / u),
        sympy.Implies(u < s, d_u / u <= h / w),
    ):
        left = sympy.Piecewise((d_u, u < s), (d_uw - h, True))
        proof.holds("What is left of d lies below what is left of c.", left <= c_uw - h)


def _one_whole_step(proof: Proof) -> None:
    t1, t2, m1, m2, m3, w, h, s, u, c_uw = reals("t1 t2 m1 m2 m3 w h s u c_uw")

    def d(t: Formula) -> Formula:
        return m1 * t + (m2 - m1) * sympy.Max(0, t - t1) + (m3 - m2) * sympy.Max(0, t - t2)

    with (
        proof.bounded("borders of up to 3 buckets"),
        proof.assuming(
            "The same step, with d written out. d has length 2, rise 1 and the slopes "
            "m1 <= m2 <= m3, which change at t1 and t2. c's first corner (w, h) is not below d.",
            *(t1 >= 0, t1 <= t2, t2 <= 2, m1 <= m2, m2 <= m3, sympy.Eq(d(2), 1)),
            *(w > 0, w < 2, d(w) <= h, h <= w / 2),
        ),
    ):
        proof.holds("The last window rises by h or more.", d(2) - d(2 - w) >= h)
        with proof.assuming(
            "Cut out a window that rises by h, and take any later point of c.",
            *(s >= 0, s + w <= 2, sympy.Eq(d(s + w) - d(s), h)),
            *(u > 0, u + w <= 2, d(u + w) <= c_uw, h * u <= (c_uw - h) * w),
        ):
            left = sympy.Piecewise((d(u), u < s), (d(u + w) - h, True))
            proof.holds("What is left of d lies below that point.", left <= c_uw - h)


def _between_corners(proof: Proof) -> None:
    P, N, x0, y0, x1, y1, k, later, s0, s1 = reals("P N x0 y0 x1 y1 k k' s0 s1")
    with proof.assuming(
        "Theorem 2. A bucket has the shares s0 and s1 at the corners (x0, y0) and (x1, y1), and "
        "the budgets k <= k' lie between them.",
        *(P > 0, N > 0, x0 <= x1, y0 <= y1, x0 + y0 < x1 + y1, s0 >= 0, s0 <= s1, s1 <= 1),
        *(P * x0 + N * y0 <= k, k <= later, later <= P * x1 + N * y1),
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


THEOREM = Theorem(
    name="theorem_2",
    statement="The fair optimum can be resource monotone.",
    source=f"{PAPER}, Theorem 2 and Lemma 5",
    summary=Summary(
        all_parameters="the inequalities of one step of the recursion, given those of convexity; "
        "interpolation between corners",
        bounded_shapes="that step in full for up to 3 buckets; the recursion equals eo_reordered "
        "at every corner of small instances",
        prose="that a sliding window passes the right rise; the induction",
    ),
    derive=derive,
)
