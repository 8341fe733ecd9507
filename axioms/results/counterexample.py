"""A case that breaks an axiom, with the rule's answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from allocators import Bucket, Q
from axioms.core.kinds import kind_of
from axioms.core.runs import Problem
from axioms.judging.trials import Breach


class Row(NamedTuple):
    """One bucket through a counterexample. `before` or `after` is None where it is absent."""

    bucket: Bucket
    before: Bucket | None
    old: Any
    after: Bucket | None
    new: Any
    affected: bool


@dataclass(frozen=True)
class Counterexample:
    """One problem, or two for an axiom that compares, with the rule's answers.

    For an `error` it is the input that shows the error, and has no shares.
    """

    problems: tuple[Problem, ...]
    shares: tuple[tuple[Any, ...], ...] = ()
    change: str = ""
    breaches: tuple[Breach, ...] = ()
    conditions: Mapping[str, Any] = field(default_factory=dict)
    """What a replay must know: `tolerance`, `seed`, `budget`, `whole_budgets` and `selects`."""
    advice: str = field(default="", compare=False)
    """A change to the rule with which an experiment found this case to pass."""

    @property
    def people(self) -> Q:
        return self.problems[0].instance.size

    def rows(self) -> list[Row]:
        """Each bucket with its share before and after the change."""
        named = self.ranks()
        buckets = self.problems[0].instance.buckets
        olds = self.shares[0] if self.shares else [None] * len(buckets)
        single = len(self.problems) == 1
        rows = [
            Row(bucket, bucket, old, None, None, single and bucket in named)
            for bucket, old in zip(buckets, olds, strict=True)
        ]
        for (instance, _, origins), news in zip(self.problems[1:], self.shares[1:], strict=True):
            for bucket, new, origin in zip(instance.buckets, news, origins or (), strict=True):
                if origin is None:
                    rows.append(Row(bucket, None, None, bucket, new, bucket in named))
                else:
                    rows[origin] = rows[origin]._replace(
                        after=bucket, new=new, affected=bucket in named
                    )
        return rows

    def ranks(self) -> dict[Any, int]:
        """For each bucket or group that a breach names, its place among the breaches."""
        ranks: dict[Any, int] = {}
        for rank, breach in enumerate(self.breaches):
            for who in breach.who:
                ranks.setdefault(who, rank)
        return ranks

    def telling_rows(self, most: int) -> list[Row]:
        """At most this many rows, in order: first those that changed size, then the worst hit."""
        rows, ranks = self.rows(), self.ranks()
        resized = [
            index
            for index, (_, before, _, after, _, _) in enumerate(rows)
            if len(self.problems) > 1 and not (before and after and before[1:] == after[1:])
        ]

        def interest(index: int) -> int:
            bucket = rows[index].after or rows[index].bucket
            return ranks.get(bucket, ranks.get(bucket.group, len(self.breaches)))

        chosen = dict.fromkeys([*resized[: most // 3], *sorted(range(len(rows)), key=interest)])
        return [rows[index] for index in sorted(list(chosen)[:most])]

    def to_dict(self) -> dict[str, Any]:
        runs = [
            kind_of(instance).to_dict(instance, k, self.shares[index] if self.shares else None)
            for index, (instance, k, _) in enumerate(self.problems)
        ]
        origins = self.problems[-1].origins
        return {
            "runs": runs,
            "origins": None if origins is None else list(origins),
            "change": self.change or None,
            "breaches": [{"says": one.says, "gap": str(one.gap)} for one in self.breaches],
            "conditions": dict(self.conditions),
        }
