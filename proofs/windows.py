"""One step of Lemma 5's recursion: cut a window from a border, and what is left stays below."""

from proofs.framework import Proof, reals
from proofs.solver import Formula, sympy


def window_start(
    low: Formula, high: Formula, at_low: Formula, at_high: Formula, h: Formula
) -> Formula:
    """Where a rise that is linear from `low` to `high` equals h."""
    return low + (high - low) * (h - at_low) / (at_high - at_low)


def between(before: Formula, after: Formula, fraction: Formula) -> Formula:
    return before + fraction * (after - before)


def derive_step(proof: Proof) -> None:
    _a_window_exists(proof)
    _the_rest_stays_below(proof)
    _one_whole_step(proof)


def _a_window_exists(proof: Proof) -> None:
    w, h, T, H, last, low, high = reals("w h T H h_last s0 s1")
    with proof.assuming(
        "Lemma 5. c is the maximum curve, and d is one group's border, which lies below c. Both "
        "are convex chains of signatures (x, y). Length is measured in x + y, and rise in y. A "
        "window is a connected piece of d. Both chains have length T and rise H. The first "
        "segment of c has length w and rise h, and is no steeper than the rest of c. The last "
        "window that has length w rises by h_last, and is no flatter than the rest of d.",
        *(w > 0, w < T, h / w <= (H - h) / (T - w), (H - last) / (T - w) <= last / w),
        such_as="T = 2, H = 1, w = 1/2, h = 1/5, h_last = 3/10",
        edges="w = 1, h = 1/2, h_last = 1/2, H = 1, T = 2",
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
        such_as="s0 = 1/4, s1 = 1, h0 = 1/8, h = 1/5, h1 = 1/2",
        edges="h = h1",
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
        such_as="w = 1/2, h = 1/5, s = 3/4, u = 1/2, d_u = 1/8, d_uw = 1/3, c_uw = 9/20",
        edges="d_uw = c_uw; w = 1, u = 1, s = 2, h = 1/2, d_u = 1/2, c_uw = 1",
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
            such_as="t1 = 1/2, t2 = 3/2, m1 = 0, m2 = 1/2, m3 = 1, w = 1, h = 2/5",
            edges="t1 = 0; t1 = t2; t2 = 2; m1 = m2, m2 = m3",
        ),
    ):
        proof.holds("The first window rises by h or less.", d(w) - d(0) <= h)
        proof.holds("The last window rises by h or more.", d(2) - d(2 - w) >= h)
        with proof.assuming(
            "Cut out a window from s that rises by h, and take any later point of c: at u + w, of "
            "height c_uw.",
            *(s >= 0, s + w <= 2, sympy.Eq(d(s + w) - d(s), h)),
            *(u > 0, u + w <= 2, d(u + w) <= c_uw, h * u <= (c_uw - h) * w),
            such_as="s = 3/10, u = 1/2, c_uw = 13/20",
            edges="s = 0; w = 1, s = 1, u = 1, h = 1/2, c_uw = 1",
        ):
            left = sympy.Piecewise((d(u), u < s), (d(u + w) - d(s + w) + d(s), True))
            proof.holds("What is left of d lies below that point.", left <= c_uw - h)
            proof.holds(
                "It ends where the rest of c does.",
                sympy.Implies(sympy.Eq(u + w, 2), sympy.Eq(left, 1 - h)),
            )
