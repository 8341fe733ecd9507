"""Table 1: each priority score is what one more slot for a type takes off the objective.

One type is written out. All the others enter only through sums that do not depend on its share,
so the derivation holds for any number of types.
"""

from functools import partial
from itertools import product

from allocators import Q
from allocators.admissions import Problem
from allocators.admissions.two_groups import TwoGroups
from proofs.admissions.examples import SOURCE
from proofs.framework import Proof, Theorem, number, reals
from proofs.results import Summary
from proofs.solver import Formula, sympy

a, r, m, p, eta, sign = reals("a r m p eta sign")
q1, q2, admit1, admit2, deny1, deny2 = reals("q1 q2 admit1 admit2 deny1 deny2")
lam, mean_q, f, N = reals("lambda_i E_q f_i N")
other_cost, other_admitted, other_metric = reals("other_cost other_admitted other_metric")

q = p * q1 + (1 - p) * q2
COST = other_cost + r * (
    a * (p * admit1 + (1 - p) * admit2) + (1 - a) * (p * deny1 + (1 - p) * deny2)
)
METRICS = {
    "statistical": (other_admitted + r * a) / lam,
    "fpr": (other_admitted + r * a * q) / (lam * mean_q),
    "tpr": (other_admitted + r * a * (1 - q)) / (lam * (1 - mean_q)),
    "resource": other_admitted + r * a * m - f * N,
}


def table_score(criterion: str) -> Formula:
    """As printed, with sign = 1 in the advantaged group and -1 in the other."""
    efficiency = (p * (deny1 - admit1) + (1 - p) * (deny2 - admit2)) / m
    adjustments = {
        "none": 0,
        "statistical": 1 / (lam * m),
        "fpr": q / (lam * m * mean_q),
        "tpr": (1 - q) / (lam * m * (1 - mean_q)),
        "resource": 1,
    }
    return efficiency - sign * eta * adjustments[criterion]


def derive(proof: Proof) -> None:
    with proof.assuming(
        "A type arrives at rate r, stays m and has the share a admitted. Its group arrives at rate "
        "lambda_i, fails with mean chance E_q and has the target share f_i of the capacity N. The "
        "type is in class 1 with chance p, else in class 2. A class fails with chance q, and costs "
        "admit or deny. The gap has the weight eta, and sign is 1 in the advantaged group and -1 "
        "in the other. Other types add other_cost and other_admitted, and the other group has "
        "other_metric.",
        *(r > 0, m > 0, lam > 0, mean_q > 0, mean_q < 1),
        such_as="r = 1, m = 1, lambda_i = 1, E_q = 1/2",
    ):
        proof.equal(
            "Efficiency only: the cost saved per slot is the score.",
            -sympy.diff(COST, a) / (r * m),
            table_score("none"),
        )
        for criterion, metric in METRICS.items():
            # While the gap keeps its sign, its absolute value is sign * (own metric - the other).
            objective = COST + eta * sign * (metric - other_metric)
            proof.equal(
                f"{criterion}: the objective falls by the score for each slot given to the type.",
                (objective.subs(a, 0) - objective) / (r * m),
                a * table_score(criterion),
            )
    for criterion in ("none", *METRICS):
        proof.for_each(
            f"{criterion}: the solver's scores, cost and metric are these formulas.",
            product((Q(0), Q(1, 3), Q(1)), (Q(1, 2), Q(3)), (1, -1)),
            partial(_solver_agrees, criterion),
            bounds="three types, on a grid of p, stay and sign",
        )


def _solver_agrees(criterion: str, case: tuple[Q, Q, int]) -> bool:
    chance, stay, side = case
    problem = Problem(
        capacity=1,
        criterion=criterion,
        eta=7,
        failure=("1/5", "3/5"),
        cost_admit=(1, 2),
        cost_deny=(5, 4),
        types=[
            {"group": "A", "rate": 2, "stay": stay, "p": chance},
            {"group": "A", "rate": 3, "stay": 1, "p": 0},
            {"group": "B", "rate": 1, "stay": 2, "p": "1/2"},
        ],
    )
    values = {p: chance, m: stay, sign: side, eta: 7, lam: 5, q1: Q(1, 5), q2: Q(3, 5)}
    values |= {admit1: 1, admit2: 2, deny1: 5, deny2: 4}
    values[mean_q] = number((2 * q + 3 * q2) / 5, values)
    computed = TwoGroups(problem).scores(side * problem.eta)[0]
    # The same cost and metric, too, if only this type is admitted.
    policy = (Q(1, 3), Q(0), Q(0))
    values |= {a: policy[0], r: 2, f: Q(1, 2), N: 1, other_admitted: 0, other_cost: Q(33, 2)}
    return (
        computed == number(table_score(criterion), values)
        and problem.cost(policy) == number(COST, values)
        and all(
            metric.value("A", policy) == number(METRICS[criterion], values)
            for metric in problem.metrics
        )
    )


THEOREM = Theorem(
    name="admissions_table_1",
    statement="The five priority scores follow from the objective.",
    source=f"{SOURCE}, Table 1",
    summary=Summary(
        all_parameters="each score, while the gap keeps its sign",
        bounded_shapes="the solver computes the same scores",
    ),
    derive=derive,
)
