"""Proposition 3, which is about the score rule, and the key steps of the sound test."""

from allocators.admissions import Problem, certify, solve
from proofs.admissions.examples import GRID_BOUNDS, SOURCE, corners, grid, least_priced_cost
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
        such_as="w = 1, L = 1, s = 2, U = 3",
        edges="L = U",
    ):
        proof.holds(
            "Its load at or above any cut grows from L to s to U.",
            (load_if(cut <= L, w) <= load_if(cut <= s, w))
            & (load_if(cut <= s, w) <= load_if(cut <= U, w)),
        )
        proof.prose(
            "Add up over the types: the last cut at which the load reaches the capacity, which is "
            "the boundary, grows too."
        )
        admit, deny = certified(L, U, T_L, T_U)
        with proof.assuming(
            "So the true boundary T is in [T_L, T_U], those of the L and of the U.",
            T_L <= T,
            T <= T_U,
            such_as="T_L = 0, T = 1, T_U = 4",
            edges="T_L = T_U",
        ):
            proof.holds("A certified admission scores above T.", sympy.Implies(admit, s > T))
            proof.holds("A certified denial scores below T.", sympy.Implies(deny, s < T))
    proof.prose(
        "The score rule decides alike. That is optimal only under Proposition 1 at the true p."
    )


def _score_range(proof: Proof) -> None:
    h, r, R, c, slope, root = reals("h r R c slope root")
    with proof.assuming(
        "Up to a constant, stay * score is c*h/(r*h + R) - slope*h, where h is the type's failure "
        "or success chance, r its rate and R the weight of the rest of its group. c and slope do "
        "not depend on h, and root stands for the square root of c*slope*R.",
        *(h >= 0, r > 0, R > 0, c > 0, slope > 0),
        such_as="h = 1/2, r = 1, R = 1/2, c = 1, slope = 1",
        edges="h = 0",
    ):
        value, total = c * h / (r * h + R) - slope * h, r * h + R
        peak = (c + slope * R - 2 * root) / r
        distance = (slope * total - root) ** 2 + (c * slope * R - root**2)
        proof.equal(
            "Its distance from the claimed peak is a square plus the root's shortfall.",
            (peak - value) * r * total * slope,
            distance,
        )
        with proof.assuming(
            "The root of c*slope*R is rounded down.",
            root**2 <= c * slope * R,
            such_as="root = 7/10",
            edges="c = 1, slope = 1, R = 1, root = 1",
        ):
            proof.holds(
                "So that distance is never negative, and rounding only widens the range.",
                distance >= 0,
            )


def _sound_test(proof: Proof) -> None:
    C, G, other_C, other_G, mu, eta = reals("C G other_C other_G mu eta")
    proof.prose(
        "Strong duality of linear programs, which we cite and do not derive: for some multiplier "
        "mu between -eta and eta, the least cost + mu*gap equals the least objective."
    )
    proof.for_each(
        "The solver's mu is such a multiplier, by trying every vertex of the set of policies.",
        grid("1/2"),
        _has_no_duality_gap,
        bounds=GRID_BOUNDS,
    )
    with proof.assuming(
        "Take that mu, an optimal policy with cost C and gap G, and any policy with other_C and "
        "other_G. By strong duality:",
        *(abs(mu) <= eta, C + eta * abs(G) <= other_C + mu * other_G),
        such_as="eta = 1, mu = -1/2, C = 1, G = 1/4, other_C = 1, other_G = -1",
        edges="mu = eta; C = other_C, G = 0, other_G = 0",
    ):
        proof.holds(
            "The optimal policy minimises cost + mu*gap, so it is a priority policy.",
            C + mu * G <= other_C + mu * other_G,
        )
    smaller = reals("smaller_mu")[0]
    with proof.assuming(
        "At a grid point mu, a minimiser of cost + mu*gap has a gap G of at least 0. The other "
        "policy is a minimiser at smaller_mu.",
        *(G >= 0, smaller <= mu, other_C + smaller * other_G <= C + smaller * G),
        such_as="mu = 1, smaller_mu = 1/2, C = 2, G = 1/2, other_C = 3/2, other_G = 5/4",
        edges="G = 0; mu = smaller_mu, C = other_C, G = other_G",
    ):
        proof.holds(
            "No smaller multiplier gives a better bound.", other_C + smaller * other_G <= C + mu * G
        )
    proof.prose("Likewise from above, so the grid encloses an optimal multiplier.")
    proof.for_each(
        "At every corner of the box, the true optimum lies within the sound test's bounds.",
        grid("1/2"),
        _never_contradicted,
        bounds=GRID_BOUNDS,
    )


def _has_no_duality_gap(problem: Problem) -> bool:
    found = solve(problem)
    mu = found.multipliers[problem.criterion]["A"]
    return bool(
        abs(mu) <= problem.eta and least_priced_cost(problem, mu) == problem.objective(found.policy)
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
        bounded_shapes="strong duality; the sound test is never contradicted",
        prose="adding up over the types; strong duality in general; the grid's other end",
    ),
    derive=derive,
)
