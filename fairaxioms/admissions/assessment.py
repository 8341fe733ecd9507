"""Everything that `fairaxioms admit` says about a problem, and its JSON form."""

import math
from dataclasses import dataclass
from typing import Any

from allocators.admissions import (
    Certificate,
    Direction,
    Problem,
    Solution,
    certify,
    check_direction,
    solve,
)
from allocators.admissions.solution import Evaluation
from axioms import __version__
from fairaxioms.admissions import wording

_VERDICTS = ("fixed_policy", "true_policy", "no_harm")


@dataclass(frozen=True)
class Assessment:
    """`str` gives the report in words."""

    solution: Solution
    direction: Direction
    certificate: Certificate

    def __str__(self) -> str:
        return wording.report(self.solution, self.direction, self.certificate)

    def to_dict(self) -> dict[str, Any]:
        """What `--format json` prints, with exact numbers as strings."""
        solution, direction, certificate = self.solution, self.direction, self.certificate
        problem, estimates = solution.problem, solution.problem.estimates
        intervals = direction.metric_intervals
        answer = {
            "criterion": problem.criterion,
            "eta": problem.eta,
            "capacity": problem.capacity,
            **_figures(solution),
            "advantaged": solution.advantaged,
            "threshold": "infinity" if solution.threshold == math.inf else solution.threshold,
            "metric_interval": intervals.get(problem.criterion),
            "efficiency_only": _figures(solution.efficient),
            "paper": solution.paper and _figures(solution.paper),
            "optimality": {
                "multipliers": solution.multipliers,
                "boundary": solution.boundary,
                "lower_bound": solution.lower_bound,
            },
            "direction": {
                "metric_intervals": intervals,
                **{name: getattr(direction, name) for name in _VERDICTS},
                "reason": direction.reason,
            },
            "certificate": {
                "test": certificate.test,
                "guarantee": None if certificate.reason else certificate.guarantee,
                "boundary": None if certificate.reason else certificate.boundary,
                "multiplier": certificate.multiplier,
                "reason": certificate.reason,
            },
            "intervals": {
                "method": estimates and estimates.method,
                "confidence": estimates and estimates.confidence,
                "guaranteed": wording.intervals_guaranteed(problem),
                "notes": wording.interval_notes(problem),
            },
            "types": [self.of_type(position) for position in range(len(problem.types))],
        }
        return {"format": 1, "version": __version__, **_plain(answer)}

    def of_type(self, position: int) -> dict[str, object]:
        """One type's inputs, share and decision."""
        problem, decisions = self.solution.problem, self.certificate.decisions
        x, decision = problem.types[position], decisions[position] if decisions else None
        two_classes = len(x.chances) == 2
        return {
            "type": x.name,
            "group": x.group,
            "rate": x.rate,
            "stay": x.stay,
            "p": x.p if two_classes else x.chances,
            "p_low": x.p_low if two_classes else None,
            "p_high": x.p_high if two_classes else None,
            "interval_source": x.source,
            "efficiency_score": problem.efficiency_scores[position],
            "score": self.solution.scores[position],
            "share": self.solution.policy[position],
            "decision": decision and decision.verdict,
            "cause": decision and decision.cause,
            "share_interval": decision and decision.share,
            "tested_score": decision and decision.score,
            "score_interval": decision and decision.score_range,
        }


def assess(problem: Problem, test: str = "sound") -> Assessment:
    """Solve the problem, check the direction of the correction, and certify the decisions."""
    solution = solve(problem)
    return Assessment(solution, check_direction(solution), certify(solution, test))


def _figures(evaluation: Evaluation) -> dict[str, object]:
    names = ("policy", "objective", "cost", "gap", "idle", "metrics")
    return {name: getattr(evaluation, name) for name in names}


def _plain(value: object) -> Any:
    if isinstance(value, dict):
        return {key: _plain(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(part) for part in value]
    return value if value is None or isinstance(value, bool) else str(value)
