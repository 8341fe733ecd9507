"""Problems for the tests, and the model written out again from its definitions."""

import itertools
import json
from fractions import Fraction
from pathlib import Path

from allocators import Q, exact
from allocators.admissions import Problem

CASES = json.loads((Path(__file__).parents[2] / "cases" / "admissions.json").read_text())
PAIR_CRITERIA = ("none", "statistical", "fpr", "tpr", "resource")


def fields_of(case):
    return {key: value for key, value in case.items() if key not in ("id", "expected")}


def numbers(text):
    return tuple(map(exact, text.split()))


def small(criterion, people, capacity, eta=0, **more):
    """`people` is like "A 1 1/2, B 2 0 0 1": group, rate, p and perhaps its interval."""
    types = [
        {"stay": 1, **dict(zip(("group", "rate", "p", "p_low", "p_high"), x.split(), strict=False))}
        for x in people.split(",")
    ]
    classes = {"failure": (0, 1), "cost_admit": (0, 0), "cost_deny": (1, 0), **more}
    return Problem(criterion=criterion, types=types, capacity=capacity, eta=eta, **classes)


def worked(eta):
    rows = [("A", 1, 1, 0.9, 1), ("A", 1, 0.5, 0.4, 0.6), ("B", 1, 0.75, 0.7, 0.8)]
    rows.append(("B", 2, 0.25, 0.2, 0.3))
    keys = ("group", "stay", "p", "p_low", "p_high")
    return Problem(
        capacity=5,
        failure=("1/5", "3/5"),
        cost_admit=(1, 2),
        cost_deny=(5, 4),
        criterion="fpr",
        eta=eta,
        types=[{"rate": 2, **dict(zip(keys, row, strict=True))} for row in rows],
    )


def random_problem(random, criterion, groups=2, classes=2, most_types=6):
    """Coarse grids make ties, zero denominators and negative scores common."""
    grid = random.choice((2, 4, 20))
    types = []
    for n in range(random.randint(groups, max(groups, most_types))):
        row = {
            "group": "ABCDEFG"[n if n < groups else random.randrange(groups)],
            "rate": Q(random.randint(1, 6), random.choice((1, 2))),
            "stay": random.choice((1, 1, 2, Q(1, 2))),
        }
        if classes == 2:
            p = random.randint(0, grid)
            low, high = max(0, p - random.randint(0, 2)), min(grid, p + random.randint(0, 2))
            row.update(p=Q(p, grid), p_low=Q(low, grid), p_high=Q(high, grid))
        else:
            cuts = [0, *sorted(random.randint(0, grid) for _ in range(classes - 1)), grid]
            row["p"] = [Q(b - a, grid) for a, b in itertools.pairwise(cuts)]
        types.append(row)
    parts = [random.randint(1, 3) for _ in range(groups)]
    return Problem(
        capacity=sum(x["rate"] * x["stay"] for x in types) * Q(random.randint(0, 11), 10),
        failure=[Q(random.randint(0, grid), grid) for _ in range(classes)],
        cost_admit=[random.randint(0, 3) for _ in range(classes)],
        cost_deny=[random.randint(1, 8) for _ in range(classes)],
        criterion=criterion,
        eta=random.choice((0, Q(1, 4), 1, 3, 10, 100)),
        shares={g: Q(part, sum(parts)) for g, part in zip("ABCDEFG", parts, strict=False)},
        types=types,
    )


def at(problem, chances):
    """The problem in which these are the true p."""
    rows = zip(problem.types, chances, strict=True)
    return problem.replace(
        types=[{"group": x.group, "rate": x.rate, "stay": x.stay, "p": p} for x, p in rows]
    )


def corners(problem):
    return itertools.product(*({x.p_low, x.p_high} for x in problem.types))


def sample_point(random, problem):
    along = (random.choice((0, 1, Q(random.randint(0, 16), 16))) for _ in problem.types)
    return [x.p_low + t * (x.p_high - x.p_low) for x, t in zip(problem.types, along, strict=True)]


def z3_program(problem):
    """The problem for z3, from the definitions alone: (constraints, shares, objective)."""
    import z3

    def real(value):
        return z3.RealVal(str(Fraction(str(value))))

    def mean(x, per_class):
        return sum(chance * value for chance, value in zip(x.chances, per_class, strict=True))

    shares = [z3.Real(f"a{n}") for n in range(len(problem.types))]
    pairs = list(zip(problem.types, shares, strict=True))
    constraints = [z3.And(a >= 0, a <= 1) for a in shares]
    constraints.append(sum(real(x.rate * x.stay) * a for x, a in pairs) <= real(problem.capacity))
    objective = sum(
        real(x.rate * mean(x, problem.cost_admit)) * a
        + real(x.rate * mean(x, problem.cost_deny)) * (1 - a)
        for x, a in pairs
    )
    counts = {
        "statistical": lambda x: 1,
        "fpr": lambda x: mean(x, problem.failure),
        "tpr": lambda x: 1 - mean(x, problem.failure),
    }
    names = {"none": [], "error_rate_balance": ["fpr", "tpr"]}
    for name in names.get(problem.criterion, [problem.criterion]):
        values = []
        for group, share in problem.shares.items():
            own = [(x, a) for x, a in pairs if x.group == group]
            if name == "resource":
                used = sum(real(x.rate * x.stay) * a for x, a in own)
                values.append(used - real(share * problem.capacity))
            elif total := sum(x.rate * counts[name](x) for x, _ in own):
                values.append(sum(real(x.rate * counts[name](x) / total) * a for x, a in own))
        spread = z3.Real(name)
        constraints += [spread >= 0, *(spread >= a - b for a in values for b in values)]
        objective += real(problem.eta) * spread
    return constraints, shares, objective


def z3_optimum(problem):
    import z3

    constraints, _, objective = z3_program(problem)
    optimiser = z3.Optimize()
    optimiser.add(constraints)
    least = optimiser.minimize(objective)
    assert optimiser.check() == z3.sat
    return exact(str(least.value()))
