"""Proposition 1, with its conditions: eta below a threshold, and no negative score admitted."""

from allocators.admissions import Problem, solve
from allocators.admissions.solution import paper_policy
from proofs.admissions.examples import GRID_BOUNDS, SOURCE, below_threshold, grid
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


def derive(proof: Proof) -> None:
    _knapsack(proof)
    _penalty(proof)
    proof.for_each(
        "Below eta*, with no negative score, the paper's policy is the solver's proved optimum.",
        (problem for eta in ("1/20", "1/2") for problem in grid(eta) if _conditions_hold(problem)),
        lambda problem: problem.objective(paper_policy(problem)) == solve(problem).lower_bound,
        bounds=GRID_BOUNDS,
    )


def _knapsack(proof: Proof) -> None:
    a, b, w, s, T, N = reals("a b w s T N")
    with proof.assuming(
        "A type has load w and adjusted score s. The priority policy with boundary T admits the "
        "share a of it, and any other policy b.",
        *(w > 0, a >= 0, a <= 1, b >= 0, b <= 1),
        follows_priority(a, s, T),
    ):
        proof.holds(
            "Net of T for each slot, the priority policy gains at least as much from the type.",
            w * (s - T) * a >= w * (s - T) * b,
        )
    gain_a, gain_b, used_a, used_b = reals("gain_a gain_b used_a used_b")
    proof.prose("Add this up over the types: gain is the sum of w*s*share, and used of w*share.")
    with proof.assuming(
        "Both policies fit, and the priority policy fills the capacity unless T is 0.",
        gain_a - T * used_a >= gain_b - T * used_b,
        *(used_a <= N, used_b <= N, sympy.Eq(T * (N - used_a), 0)),
    ):
        proof.rejects("As printed, the policy may go on into negative scores.", gain_a >= gain_b)
        with proof.assuming("It stops at score 0.", T >= 0):
            proof.holds("It gains the most, so it minimises cost + mu*gap.", gain_a >= gain_b)


def _penalty(proof: Proof) -> None:
    C, G, other_C, other_G, mu, eta = reals("C G other_C other_G mu eta")
    optimal = C + eta * abs(G) <= other_C + eta * abs(other_G)
    with proof.assuming(
        "A policy with cost C and gap G minimises cost + mu*gap, for a mu between 0 and eta.",
        *(mu >= 0, mu <= eta, C + mu * G <= other_C + mu * other_G),
    ):
        with proof.assuming("The paper's policy takes mu = eta.", sympy.Eq(mu, eta)):
            proof.rejects("That alone does not make it optimal.", optimal)
            with proof.assuming("Below eta*, the advantaged group is still ahead.", G >= 0):
                proof.holds("Then it is optimal.", optimal)
        with proof.assuming(
            "From eta* on, take mu = eta* and a policy with no gap.", sympy.Eq(G, 0)
        ):
            proof.holds("That is optimal for every such eta.", optimal)
    larger = reals("larger_mu")[0]
    with proof.assuming(
        "Each of two policies minimises cost + mu*gap, the second for a larger mu.",
        larger > mu,
        C + mu * G <= other_C + mu * other_G,
        other_C + larger * other_G <= C + larger * G,
    ):
        proof.holds("The gap never grows with mu, so there is one threshold eta*.", other_G <= G)
    with proof.assuming(
        "At eta*, two minimisers lie on either side of parity.", G > 0, other_G <= 0
    ):
        part = blend(G, other_G)
        proof.holds("This blend of them is a policy.", (part >= 0) & (part <= 1))
        proof.holds("It has no gap.", sympy.Eq(part * G + (1 - part) * other_G, 0))


def _conditions_hold(problem: Problem) -> bool:
    found = solve(problem)
    return below_threshold(found) and min(found.scores) >= 0


THEOREM = Theorem(
    name="admissions_proposition_1",
    statement="The adjusted priority policy is optimal below eta*, if it stops at score 0.",
    source=f"{SOURCE}, Proposition 1, with conditions added",
    summary=Summary(
        all_parameters="the knapsack step, both conditions, and the optimum from eta* on",
        bounded_shapes="the solver agrees",
        prose="adding up over the types",
    ),
    derive=derive,
)
