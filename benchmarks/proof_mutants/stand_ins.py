"""Wrong versions of each function that a result imports from the product."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

from allocators import (
    Allocation,
    Q,
    admissions,
    border,
    budget_line,
    eo_ranked,
    greedy,
    maximum_curve,
    uniform,
)
from allocators.admissions.two_groups import TwoGroups
from allocators.frontier import Frontier
from allocators.windows import pieces

DIAGONAL = ((Q(0), Q(0)), (Q(1), Q(1)))


def _solution_with(**changes: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def solve(problem: Any) -> Any:
        found = admissions.solve(problem)
        return replace(found, **{name: change(found) for name, change in changes.items()})

    return solve


def _without_doubt(function: Callable[..., Any]) -> Callable[..., Any]:
    """As if every probability were known exactly."""

    def overconfident(found: Any, *more: Any) -> Any:
        types = [
            {"group": x.group, "rate": x.rate, "stay": x.stay, "p": x.p}
            for x in found.problem.types
        ]
        return function(admissions.solve(found.problem.replace(types=types)), *more)

    return overconfident


def _one_leaver_as(curve: str) -> Callable[[Any], Any]:
    def frontier(instance: Any) -> Any:
        values = Frontier(instance).efficiencies
        return SimpleNamespace(one_leaver=SimpleNamespace(at=lambda k: values([k])[curve][0]))

    return frontier


_RULES = {"greedy": greedy, "uniform": uniform}

STAND_INS: Mapping[str, Mapping[str, Callable[..., Any]]] = {
    "border": {
        "the diagonal": lambda *_: DIAGONAL,
        "every second vertex": lambda *a: border(*a)[::2],
    },
    "maximum_curve": {
        "the diagonal": lambda _: DIAGONAL,
        "the first border": lambda instance: border(instance, instance.groups[0]),
        "one corner fewer": lambda instance: (DIAGONAL[0], *maximum_curve(instance)[2:]),
    },
    "budget_line": {
        "positives and negatives swapped": lambda instance, k: budget_line(instance, k)._replace(
            positives=instance.negatives, negatives=instance.positives
        )
    },
    "best_signature": {"that of uniform": lambda instance, k: (k / instance.size,) * 2},
    "corner_budgets": {"only the ends": lambda instance: [Q(0), instance.size]},
    "is_mixed": {"always": lambda *_: True, "never": lambda *_: False},
    "pieces": {"in reverse": lambda chain: pieces(chain)[::-1]},
    "windows": {"the border's own pieces": lambda d, _: ([piece] for piece in pieces(d))},
    "eo_mixture": _RULES,
    "eo_ranked": _RULES,
    "eo_reordered": _RULES,
    "eo_banded": {**_RULES, "eo_ranked": eo_ranked},
    "uniform": {"eo_ranked": eo_ranked, "half the budget": lambda i, k: uniform(i, Q(k) / 2)},
    "Frontier": {
        "the paper's bound": _one_leaver_as("paper_bound"),
        "the newcomer bound": _one_leaver_as("newcomer_bound"),
    },
    "Allocation": {"in reverse": lambda instance, shares: Allocation(instance, list(shares)[::-1])},
    "solve": {
        "eta ignored": lambda problem: admissions.solve(problem.replace(eta=0)),
        "eta* doubled": _solution_with(threshold=lambda found: 2 * found.threshold),
        "eta* halved": _solution_with(threshold=lambda found: found.threshold / 2),
        "nobody advantaged": _solution_with(advantaged=lambda _: None),
    },
    "paper_policy": {"eta ignored": lambda problem: TwoGroups(problem).efficient},
    "TwoGroups": {"no criterion": lambda problem: TwoGroups(problem.replace(criterion="none"))},
    "certify": {"intervals ignored": _without_doubt(admissions.certify)},
    "check_direction": {"intervals ignored": _without_doubt(admissions.check_direction)},
}
