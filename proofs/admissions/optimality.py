"""Proposition 1, with its conditions: eta below a threshold, and no negative score admitted."""

from allocators import exact
from allocators.admissions import Problem, Solution, solve
from allocators.admissions.solution import paper_policy
from proofs.admissions.examples import GRID_BOUNDS, SOURCE, grid, least_priced_cost
from proofs.framework import Proof, Theorem, reals
from proofs.results import Summary
from proofs.solver import Formula, sympy


def follows_priority(share: Formula, score: Formula, boundary: Formula) -> Formula:
    """Above the boundary all are admitted, and below it none."""
    return sympy.Implies(score > boundary, sympy.Eq(share, 1)) & sympy.Implies(
        score < boundary, sympy.Eq(share, 0)
    )


def blend(gap: Formula, other_gap: Formula) -> Formula:
    """The part of the first policy in the blend of two that has no gap."""
    return other_gap / (other_gap - gap)


def break_even(cost: Formula, gap: Formula, other_cost: Formula, other_gap: Formula) -> Formula:
    """The mu at which two policies have the same cost + mu * gap."""
    return (other_cost - cost) / (gap - other_gap)


def derive(proof: Proof) -> None:
    _knapsack(proof)
    _penalty(proof)
    _positive_threshold(proof)
    advantaged = [found for found in map(solve, grid(0)) if found.advantaged]
    proof.for_each(
        "If a group is advantaged, the solver's eta* is positive, and the gap closes there.",
        advantaged,
        _closes_at_a_positive_threshold,
        bounds=GRID_BOUNDS,
    )
    below = (solve(_at_part_of_threshold(found, "9/10")) for found in advantaged)
    proof.for_each(
        "Just below eta*, with no negative score, the paper's policy reaches the least cost + "
        "mu*gap of any vertex.",
        (found for found in below if min(found.scores) >= 0),
        _papers_policy_is_optimal,
        bounds=GRID_BOUNDS,
    )


def _knapsack(proof: Proof) -> None:
    a, b, w, s, T, N = reals("a b w s T N")
    with proof.assuming(
        "A type has load w and adjusted score s. The priority policy with boundary T admits the "
        "share a of it, and any other policy b.",
        *(w > 0, a >= 0, a <= 1, b >= 0, b <= 1),
        follows_priority(a, s, T),
        such_as="w = 1, s = 2, T = 1, a = 1, b = 1/2",
        edges="a = 0, b = 1; b = 0; s = T, a = 1/2",
    ):
        proof.holds(
            "Net of T for each slot, the priority policy gains at least as much from the type.",
            w * (s - T) * a >= w * (s - T) * b,
        )
    gain_a, gain_b, used_a, used_b = reals("gain_a gain_b used_a used_b")
    proof.prose("Add this up over the types: gain is the sum of w*s*share, and used of w*share.")
    with proof.assuming(
        "Both policies fit the capacity N, and the priority policy fills the capacity unless T is "
        "0.",
        gain_a - T * used_a >= gain_b - T * used_b,
        *(used_a <= N, used_b <= N, sympy.Eq(T * (N - used_a), 0)),
        such_as="N = 4, T = 1, used_a = 4, used_b = 3, gain_a = 6, gain_b = 5",
        edges="used_b = N; T = 0, N = 4, used_a = 3",
    ):
        proof.rejects(
            "If it goes on into negative scores, as printed, it can gain less.",
            gain_a >= gain_b,
            at="T = -1, N = 4, used_b = 3, gain_a = 2, gain_b = 3",
        )
        with proof.assuming("It stops at score 0.", T >= 0, edges="T = 0"):
            proof.holds("It gains the most, so it minimises cost + mu*gap.", gain_a >= gain_b)


def _penalty(proof: Proof) -> None:
    C, G, other_C, other_G, mu, eta = reals("C G other_C other_G mu eta")
    optimal = C + eta * abs(G) <= other_C + eta * abs(other_G)
    with proof.assuming(
        "The objective is cost + eta*|gap|. A policy with cost C and gap G minimises cost + "
        "mu*gap, for a mu between 0 and eta. Any other has other_C and other_G.",
        *(mu >= 0, mu <= eta, C + mu * G <= other_C + mu * other_G),
        such_as="mu = 1/2, C = 1, other_C = 1, other_G = 1/2",
        edges="mu = 0; C = other_C, G = other_G",
    ):
        with proof.assuming("The paper's policy takes mu = eta.", sympy.Eq(mu, eta)):
            proof.rejects(
                "That alone does not make it optimal.",
                optimal,
                at="mu = 1, C = 1, G = -1, other_C = 1, other_G = 0",
            )
            with proof.assuming(
                "Below eta*, the advantaged group is still ahead.",
                G >= 0,
                such_as="G = 1/4",
                edges="G = 0",
            ):
                proof.holds("Then it is optimal.", optimal)
        with proof.assuming(
            "From eta* on, take mu = eta* and a policy with no gap.",
            sympy.Eq(G, 0),
            such_as="eta = 2, G = 0",
        ):
            proof.holds("That is optimal for every such eta.", optimal)
    larger = reals("larger_mu")[0]
    with proof.assuming(
        "Each of two policies minimises cost + mu*gap, the second for larger_mu.",
        larger > mu,
        C + mu * G <= other_C + mu * other_G,
        other_C + larger * other_G <= C + larger * G,
        such_as="mu = 1/2, larger_mu = 2, C = 1, G = 1, other_C = 5/2, other_G = -1",
        edges="C = other_C, G = other_G",
    ):
        proof.holds("The gap never grows with mu, so there is one threshold eta*.", other_G <= G)
    with proof.assuming(
        "At eta*, two minimisers lie on either side of parity.",
        G > 0,
        other_G <= 0,
        such_as="G = 1/2, other_G = -1/4",
        edges="other_G = 0",
    ):
        part = blend(G, other_G)
        proof.holds("This blend of them is a policy.", (part >= 0) & (part <= 1))
        proof.holds("It has no gap.", sympy.Eq(part * G + (1 - part) * other_G, 0))


def _positive_threshold(proof: Proof) -> None:
    C, G, other_C, other_G, mu = reals("C G other_C other_G mu")
    with proof.assuming(
        "A group is advantaged: every cheapest policy has a gap G above 0. So a policy with a gap "
        "of 0 or less costs more.",
        *(G > 0, other_G <= 0, other_C > C),
        such_as="C = 1, G = 1/2, other_C = 3/2, other_G = -1/4",
        edges="other_G = 0",
    ):
        limit = break_even(C, G, other_C, other_G)
        proof.holds("The mu at which the two break even is positive.", limit > 0)
        proof.holds(
            "The cheapest policy is the better one exactly below that mu.",
            sympy.Equivalent(mu < limit, C + mu * G < other_C + mu * other_G),
        )
    proof.prose(
        "The policies form a polytope. Take the least such mu over its finitely many vertices: "
        "below it every minimiser has a positive gap, so eta* > 0."
    )


def _at_part_of_threshold(found: Solution, part: str) -> Problem:
    return found.problem.replace(eta=exact(found.threshold) * exact(part))


def _closes_at_a_positive_threshold(found: Solution) -> bool:
    below, above = (solve(_at_part_of_threshold(found, part)) for part in ("9/10", "11/10"))
    return below.problem.eta > 0 and below.gap > above.gap == 0


def _papers_policy_is_optimal(found: Solution) -> bool:
    problem = found.problem
    mu = problem.eta if found.advantaged == "A" else -problem.eta
    return problem.objective(paper_policy(problem)) == least_priced_cost(problem, mu)


THEOREM = Theorem(
    name="admissions_proposition_1",
    statement="The adjusted priority policy is optimal below eta*, if it stops at score 0.",
    source=f"{SOURCE}, Proposition 1, with conditions added",
    summary=Summary(
        all_parameters="the knapsack step, both conditions, the optimum from eta* on, and a "
        "positive break-even weight against any one policy",
        bounded_shapes="eta* is positive, and the policy is optimal below it",
        prose="adding up over the types; from one rival policy to all, for eta* > 0",
    ),
    derive=derive,
)
