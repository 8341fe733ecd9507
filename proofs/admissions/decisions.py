"""Proposition 3, which is about the score rule, and the key steps of the sound test."""

from allocators.admissions import Problem, certify, solve
from proofs.admissions.examples import GRID_BOUNDS, SOURCE, corners, grid
from proofs.framework import Proof, Theorem, reals
from proofs.results import Summary
from proofs.solver import Formula, sympy


def load_if(condition: Formula, load: Formula) -> Formula:
    return sympy.Piecewise((load, condition), (0, True))


def certified(low: Formula, high: Formula, T_L: Formula, T_U: Formula) -> tuple[Formula, Formula]:
    """When the paper certifies an admission, and when a denial."""
    return low > T_U, high < T_L


def derive(proof: Proof) -> None:
    _papers_test(proof)
    _score_range(proof)
    _sound_test(proof)


def _papers_test(proof: Proof) -> None:
    s, L, U, w, cut, T, T_L, T_U = reals("s L U w cut T T_L T_U")
    with proof.assuming(
        "A type has load w. Its true score s, for the same advantaged group and eta, is in [L, U].",
        *(w > 0, s >= L, s <= U),
    ):
        proof.holds(
            "Its load at or above any cut grows from L to s to U.",
            (load_if(cut <= L, w) <= load_if(cut <= s, w))
            & (load_if(cut <= s, w) <= load_if(cut <= U, w)),
        )
        proof.prose("Add up over the types: the last cut at which the load reaches N grows too.")
        admit, deny = certified(L, U, T_L, T_U)
        with proof.assuming("So the true boundary T is in [T_L, T_U].", T_L <= T, T <= T_U):
            proof.holds("A certified admission scores above T.", sympy.Implies(admit, s > T))
            proof.holds("A certified denial scores below T.", sympy.Implies(deny, s < T))
    proof.prose(
        "The score rule decides alike. That is optimal only under Proposition 1 at the true p."
    )


def _score_range(proof: Proof) -> None:
    h, r, R, c, slope, root = reals("h r R c slope root")
    with proof.assuming(
        "Up to a constant, stay * score is c*h/(r*h + R) - slope*h, where h is the type's failure "
        "or success chance, and R the weight of the rest of its group.",
        *(h >= 0, r > 0, R > 0, c > 0, slope > 0),
    ):
        value, total = c * h / (r * h + R) - slope * h, r * h + R
        peak = (c + slope * R - 2 * root) / r
        proof.equal(
            "Its distance from the claimed peak is a square plus the root's shortfall.",
            (peak - value) * r * total * slope,
            (slope * total - root) ** 2 + (c * slope * R - root**2),
        )
        with proof.assuming("The root of c*slope*R is rounded down.", root**2 <= c * slope * R):
            proof.holds(
                "So that distance is never negative, and rounding only widens the range.",
                (slope * total - root) ** 2 + (c * slope * R - root**2) >= 0,
            )


def _sound_test(proof: Proof) -> None:
    C, G, best_C, best_G, mu, eta = reals("C G best_C best_G mu eta")
    with proof.assuming(
        "An optimal multiplier mu makes the bound tight: no policy's cost + mu*gap is below the "
        "least objective. Take any optimal policy, with cost C and gap G.",
        *(abs(mu) <= eta, C + eta * abs(G) <= best_C + mu * best_G),
    ):
        proof.holds(
            "It minimises cost + mu*gap: a priority policy.", C + mu * G <= best_C + mu * best_G
        )
    smaller = reals("smaller_mu")[0]
    with proof.assuming(
        "At a grid point mu, a minimiser of cost + mu*gap has a gap of at least 0.",
        *(G >= 0, smaller <= mu, best_C + smaller * best_G <= C + smaller * G),
    ):
        proof.holds(
            "No smaller multiplier gives a better bound.", best_C + smaller * best_G <= C + mu * G
        )
    proof.prose("Likewise from above, so the grid encloses an optimal multiplier.")
    proof.for_each(
        "At every corner of the box, the true optimum lies within the sound test's bounds.",
        grid("1/2"),
        _never_contradicted,
        bounds=GRID_BOUNDS,
    )


def _never_contradicted(problem: Problem) -> bool:
    decisions = certify(solve(problem)).decisions
    return all(
        decision.share.low <= share <= decision.share.high
        for truth in corners(problem)
        for decision, share in zip(decisions, solve(truth).policy, strict=True)
    )


THEOREM = Theorem(
    name="admissions_proposition_3",
    statement="A score interval clear of the boundary's fixes the score rule's decision.",
    source=f"{SOURCE}, Proposition 3, for the score rule",
    summary=Summary(
        all_parameters="both certificates, a score's inner peak, and two steps of our sound test",
        bounded_shapes="the sound test is never contradicted",
        prose="adding up over the types; the grid's other end",
    ),
    derive=derive,
)
