"""What a check returns: a report, with one result per axiom."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, Self, TypeAlias

from allocators import Bucket, Q
from allocators.numbers import ZERO
from axioms.examiner import Breach
from axioms.naming import RuleName
from axioms.runs import Problem
from axioms.version import __version__

FORMAT = 1

Status: TypeAlias = Literal["violated", "not_found", "proved", "unknown", "error"]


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
    """What a replay must know: `tolerance`, `budget` and `whole_budgets`, where they were set."""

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
            if len(self.problems) > 1 and not (before and after and before.size == after.size)
        ]

        def interest(index: int) -> int:
            bucket = rows[index].after or rows[index].bucket
            return ranks.get(bucket, ranks.get(bucket.group, len(self.breaches)))

        chosen = dict.fromkeys([*resized[: most // 3], *sorted(range(len(rows)), key=interest)])
        return [rows[index] for index in sorted(list(chosen)[:most])]

    def to_dict(self) -> dict[str, Any]:
        runs = []
        for index, (instance, k, _) in enumerate(self.problems):
            shares = map(str, self.shares[index]) if self.shares else [None] * len(instance.buckets)
            buckets = [
                {"group": _plain(group), "probability": str(p), "size": str(size), "share": share}
                for (group, p, size), share in zip(instance.buckets, shares, strict=True)
            ]
            runs.append({"k": str(k), "buckets": buckets})
        origins = self.problems[-1].origins
        return {
            "runs": runs,
            "origins": None if origins is None else list(origins),
            "change": self.change or None,
            "breaches": [{"says": one.says, "gap": str(one.gap)} for one in self.breaches],
            "conditions": dict(self.conditions),
        }


@dataclass(frozen=True)
class Result:
    """The verdict on one rule and one axiom."""

    name: RuleName
    axiom: str
    status: Status
    cases: int = 0
    tolerance: Q = ZERO
    scope: str | None = None
    reason: str | None = None
    counterexample: Counterexample | None = None
    shrunk: Counterexample | None = None
    """In an audit, a smaller population with the same fault."""
    gap: Q = ZERO
    """The widest gap in the counterexample, or else in all cases, even within the tolerance."""
    traceback: str | None = None
    statement: str = ""
    own_axiom: bool = False
    axiom_module: str | None = None
    """Where an import finds an axiom of the user's own, if anywhere."""

    @property
    def rule(self) -> str:
        return self.name.shown

    def stopped_by_this(self) -> str:
        """The reason that other axioms give once this result is an error."""
        return f"The check stopped when the rule failed: see the error under {self.axiom}."

    @property
    def pytest_code(self) -> str | None:
        """A test to paste, which fails until the counterexample no longer does."""
        from axioms.regression import write_test

        return write_test(self) if self.counterexample else None

    def to_dict(self) -> dict[str, Any]:
        return {
            "rule": self.rule,
            "axiom": self.axiom,
            "status": self.status,
            "cases": self.cases,
            "tolerance": str(self.tolerance),
            "scope": self.scope,
            "reason": self.reason,
            "counterexample": self.counterexample and self.counterexample.to_dict(),
            "shrunk": self.shrunk and self.shrunk.to_dict(),
            "gap": str(self.gap),
            "traceback": self.traceback,
            "builtin_rule": self.name.builtin,
            "own_axiom": self.own_axiom,
        }

    def __str__(self) -> str:
        from axioms.explanation import explain_result

        return explain_result(self)


@dataclass(frozen=True, repr=False)
class Report:
    """The results of a check, a proof or a replay. Index it by axiom name; print it to read it."""

    results: tuple[Result, ...]
    seed: int = 0
    expected: Mapping[str, str] = field(default_factory=dict)
    interrupted: bool = False

    @property
    def ok(self) -> bool:
        """No error, no unknown, and exactly the expected violations."""
        return not self.interrupted and all(map(self.as_expected, self.results))

    def as_expected(self, result: Result) -> bool:
        if result.axiom in self.expected:
            return result.status == "violated"
        return result.status in ("not_found", "proved")

    def expecting(self, expected: Mapping[str, str]) -> Self:
        return replace(self, expected=dict(expected))

    def __getitem__(self, axiom: str) -> Result:
        for result in self.results:
            if result.axiom == axiom:
                return result
        raise KeyError(axiom)

    def __iter__(self) -> Iterator[Result]:
        return iter(self.results)

    def __bool__(self) -> bool:
        """The same as `ok`, so that `assert check(rule)` can fail."""
        return self.ok

    def to_dict(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "version": __version__,
            "seed": self.seed,
            "ok": self.ok,
            "interrupted": self.interrupted,
            "results": [
                result.to_dict() | {"expect_violated": self.expected.get(result.axiom)}
                for result in self.results
            ],
        }

    def __repr__(self) -> str:
        from axioms.explanation import explain_report

        return explain_report(self)


def _plain(group: Any) -> Any:
    return [_plain(part) for part in group] if isinstance(group, tuple) else group
