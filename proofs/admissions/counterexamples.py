"""What goes wrong when Propositions 1 to 3 are read without their conditions."""

import math
from collections.abc import Callable

from allocators import Q
from allocators.admissions import Problem, certify, check_direction, solve
from allocators.admissions.solution import paper_policy
from allocators.admissions.two_groups import TwoGroups
from proofs.admissions.examples import SOURCE, below_threshold, example, numbers, with_true_p
from proofs.framework import Proof, Theorem
from proofs.results import Summary


def overshoots(problem: Problem) -> bool:
    found = solve(problem)
    papers = problem.objective(paper_policy(problem))
    return (found.threshold, papers, found.objective) == numbers("1/4 2 3/4")


def fills_with_negative_scores(problem: Problem) -> bool:
    found = solve(problem)
    papers = problem.objective(paper_policy(problem))
    return below_threshold(found) and (papers, found.objective) == numbers("1/5 1/10")


def never_reaches_parity(problem: Problem) -> bool:
    found = solve(problem)
    return found.threshold == math.inf and found.gap == 1


def names_the_other_group(problem: Problem) -> bool:
    found, truth = solve(problem), solve(with_true_p(problem, numbers("2/3 1/3")))
    direction = check_direction(found)
    confirmed = bool(direction.fixed_policy and not direction.true_policy)
    return (confirmed, found.advantaged, truth.advantaged) == (True, "B", "A")


def backfires(problem: Problem) -> bool:
    found, truth = solve(problem), TwoGroups(with_true_p(problem, numbers("1/4 1/2 0")))
    confirmed = check_direction(found).fixed_policy and below_threshold(found)
    gaps = truth.gap(found.efficient.policy), truth.gap(paper_policy(problem))
    return bool(confirmed) and gaps == numbers("-1/2 3/4")


def certifies_a_wrong_denial(problem: Problem) -> bool:
    found, truth = solve(problem), solve(with_true_p(problem, numbers("1/4 1/2 0")))
    confirmed = check_direction(found).fixed_policy and below_threshold(found)
    paper, sound = (certify(found, test).decisions[1] for test in ("paper", "sound"))
    verdicts = paper.verdict, sound.verdict, truth.policy[1]
    return bool(confirmed) and verdicts == ("deny", "review", Q(3, 4))


CASES: list[tuple[str, Problem, Callable[[Problem], bool]]] = [
    (
        "Past eta* = 1/4, the paper's policy has objective 2, and the optimum 3/4.",
        example("statistical", "A 1 1, B 1 1/2", 1, 1),
        overshoots,
    ),
    (
        "Below eta*, filling the capacity with negative scores doubles the objective.",
        example("resource", "A 2 1, A 2 0, B 1 1", 4, "1/10"),
        fills_with_negative_scores,
    ),
    (
        "With target shares 3/4 and 1/4, no eta closes the gap (footnote 4).",
        example("resource", "A 1 1, B 4 1/2", 4, 100, shares={"A": "3/4", "B": "1/4"}),
        never_reaches_parity,
    ),
    (
        "The intervals name B as advantaged, but at the true p = 2/3 it is A.",
        example("fpr", "A 1 0 0 2/3, B 1 1/3", 1),
        names_the_other_group,
    ),
    (
        "The direction is confirmed, yet at the true p = 0 the gap goes from -1/2 to 3/4.",
        example("tpr", "A 4 1/4, B 1 1/2, B 3 1 0 1", 6, 1),
        backfires,
    ),
    (
        "The paper's test certifies denying the second type, but at the true p = 0 the optimum "
        "admits 3/4 of it. The sound test sends it to review.",
        example("fpr", "A 1 1/4, B 1 1/2, B 1 3/4 0 3/4", 1, "1/5"),
        certifies_a_wrong_denial,
    ),
]


def derive(proof: Proof) -> None:
    proof.prose(
        "Below, A(r, p) is a type of group A with rate r and stay 1. It saves p if admitted, and "
        "fails with chance 1 - p."
    )
    for claim, problem, shows in CASES:
        proof.for_each(claim, [problem], shows, bounds=_describe(problem))


def _describe(problem: Problem) -> str:
    types = " ".join(
        f"{x.group}({x.rate}, {x.p}{f' in [{x.p_low}, {x.p_high}]' * (x.p_low < x.p_high)})"
        for x in problem.types
    )
    return f"{problem.criterion}, {types}, capacity {problem.capacity}, eta {problem.eta}"


THEOREM = Theorem(
    name="admissions_counterexamples",
    statement="Propositions 1 to 3 fail without the conditions that we add.",
    source=f"Not in the paper; on {SOURCE}",
    summary=Summary(bounded_shapes="six exact examples", prose="notation"),
    derive=derive,
)
