"""More than two groups, or two metrics at once, as a linear program.

Each metric has a top U and a bottom L, with L <= F_g <= U for every group, and costs eta * (U - L).
"""

from collections import defaultdict

from allocators.admissions.model import Model
from allocators.admissions.priority import Policy
from allocators.lp.simplex import Variable, minimise
from allocators.numbers import ONE, ZERO, Q


def lp_optimum(problem: Model, eta: Q, cost_weight: Q = ONE) -> tuple[Policy, list[dict[str, Q]]]:
    """An optimal policy, and for each metric the price on each group that proves it."""
    metrics, scores = problem.metrics, problem.efficiency_scores
    # Types that the program cannot tell apart share a variable, so that they are treated alike.
    alike = defaultdict(list)
    for i, x in enumerate(problem.types):
        alike[x.group, scores[i], *(metric.per_slot[i] for metric in metrics)].append(i)
    blocks = list(alike.values())
    variables = []
    for block in blocks:
        load = sum([problem.loads[i] for i in block], ZERO)
        variables.append(Variable(-cost_weight * load * scores[block[0]], ONE, {0: load}))

    limits, top_rows = [problem.capacity], []
    for metric in metrics:
        # Every value lies strictly within `reach` of 0. The variables are U + reach and L + reach.
        reach = 2 * (problem.capacity or ONE) if metric.name == "resource" else Q(2)
        top, bottom = Variable(eta, 2 * reach, {}), Variable(-eta, 2 * reach, {})
        rows = {}
        for group in metric.compared:
            row = rows[group] = len(limits)
            top.column[row], bottom.column[row + 1] = -ONE, ONE
            limits += [metric.targets[group] - reach, reach - metric.targets[group]]
        for block, variable in zip(blocks, variables, strict=False):
            group = problem.types[block[0]].group
            if mass := sum([metric.masses[i] for i in block], ZERO):
                variable.column[rows[group]] = mass / metric.totals[group]
                variable.column[rows[group] + 1] = -mass / metric.totals[group]
        if rows:
            variables += [top, bottom]
        top_rows.append(rows)

    values, duals = minimise(variables, limits)
    policy = [ZERO] * len(problem.types)
    for block, value in zip(blocks, values, strict=False):
        for i in block:
            policy[i] = value
    prices = [{g: duals[row + 1] - duals[row] for g, row in rows.items()} for rows in top_rows]
    return tuple(policy), prices
