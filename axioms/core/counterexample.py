"""A case that breaks an axiom, with the rule's answers."""

import math
from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePath
from typing import Any, ClassVar, NamedTuple, TypeAlias

from allocators import Bucket, Q
from allocators.labels import printable
from axioms.core import wording
from axioms.core.documents import Document
from axioms.core.runs import Problem

MOST_ROWS = 14
"""That a report shows of one run."""


Matters: TypeAlias = Mapping[str, tuple[Hashable, ...]]
"""For each column that makes a difference, those in whose cell another value ends the fault."""


class Breach(NamedTuple):
    """A broken obligation: the two values that clash, whose they are, and the gap between them."""

    template: str
    values: tuple[Any, Any]
    who: tuple[Any, Any]
    gap: Q
    total: bool

    def worded(self, first: str, second: str) -> str:
        who, other = map(wording.subject, self.who)
        return wording.sentence(self.template.format(first, second, who=who, other=other))

    @property
    def says(self) -> str:
        return self.worded(*wording.distinguished(*self.values))


class Cause(NamedTuple):
    """A value in the rule's own code that was seen to differ between the two runs."""

    file: str
    line: int
    name: str  # Of a variable or a function, or the text of a condition.
    who: Any  # The name of a person or party, a bucket, or a group. None if it is nobody's.
    before: Any  # A number or None, or a truth value, as for being in a collection.
    after: Any
    says: str

    @property
    def place(self) -> str:
        return f"{printable(PurePath(self.file).name)}:{self.line}"

    def __str__(self) -> str:
        return f"{self.place}  {self.says}"

    def to_dict(self) -> dict[str, Any]:
        return {name: _as_json(value) for name, value in self._asdict().items()}


def _as_json(value: Any) -> Any:
    if isinstance(value, Bucket):
        return {"group": _as_json(value.group), "probability": str(value.probability)}
    if isinstance(value, tuple):
        return list(map(_as_json, value))
    is_finite = isinstance(value, float) and math.isfinite(value)
    return value if is_finite or isinstance(value, int | str | None) else str(value)


class Row(NamedTuple):
    """One member through a counterexample. `before` or `after` is None where it is absent."""

    bucket: Any
    before: Any
    old: Any
    after: Any
    new: Any
    affected: bool


class Notation(ABC):
    """How a kind of rule is stored and shown. A counterexample outlives its rule, so this part of
    a kind is static."""

    format: ClassVar[int]
    """Of its stored counterexamples."""

    declared_by: ClassVar[str | None] = None
    """The function of `axioms` that declares such a rule. Its options stand under this name in
    the `conditions`."""

    answer_key: ClassVar[str] = "shares"
    """The name under which `encode` puts the rule's answer."""

    phrases: ClassVar[Mapping[str, str]] = {}
    """Its own words for those of the reports, which speak of people, shares and budgets."""

    @classmethod
    def say(cls, phrase: str) -> str:
        return cls.phrases.get(phrase, phrase)

    @staticmethod
    @abstractmethod
    def encode(problem: Problem, shares: Sequence[Any] | None) -> dict[str, Any]:
        """One run as JSON."""

    @staticmethod
    @abstractmethod
    def describe(found: "Counterexample") -> Document:
        """The counterexample's tables."""

    @staticmethod
    def exposure(problems: Sequence[Problem]) -> str:
        """What the problems hold that must stay out of repositories, in words."""
        return ""

    @staticmethod
    def excerpt(found: "Counterexample") -> list[dict[str, Any]]:
        """In place of `encode` where there is an exposure: what a report may show of the runs."""
        raise NotImplementedError

    @staticmethod
    def feasibility_hint(found: "Counterexample") -> str | None:
        """What the author of a rule whose shares do not add up may have meant."""
        return None

    @staticmethod
    def size_in_words(population: Any) -> str:
        return wording.people(population.size)

    @staticmethod
    def literal(population: Any) -> list[str]:
        """Lines of Python for what `Kind.read` takes."""
        return [repr(population)]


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
    """What a replay must know: `tolerance`, `seed`, `budget`, and the kind's own options."""
    advice: str = field(default="", compare=False)
    """A change to the rule with which an experiment found this case to pass."""
    cause: list[Cause] = field(default_factory=list, compare=False)
    """What differs in the rule's own code between the two runs, likeliest first."""
    tied: bool = field(default=False, kw_only=True)
    """Whether the fault goes when the sizes are multiplied up and nudged apart."""
    matters: Matters | None = field(default=None, compare=False)
    provenance: str = field(default="", compare=False)
    """With a sample, whether its own rows showed the fault, or only rows with changed cells."""
    kind: type[Notation] = field(kw_only=True, repr=False)

    @cached_property
    def exposure(self) -> str:
        """What it holds of real people. Unless this is empty, it is never written out whole."""
        return self.kind.exposure(self.problems)

    @property
    def people(self) -> Q:
        return self.problems[0].population.size

    @property
    def size_in_words(self) -> str:
        return self.kind.size_in_words(self.problems[0].population)

    def rows(self) -> list[Row]:
        """Each member with its share before and after the change."""
        named = self.ranks()
        buckets = self.problems[0].population.members
        olds = self.shares[0] if self.shares else [None] * len(buckets)
        single = len(self.problems) == 1
        rows = [
            Row(bucket, bucket, old, None, None, single and bucket in named)
            for bucket, old in zip(buckets, olds, strict=True)
        ]
        for (population, _, origins), news in zip(self.problems[1:], self.shares[1:], strict=True):
            for bucket, new, origin in zip(population.members, news, origins or (), strict=True):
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

    def tables(self) -> Document:
        return self.kind.describe(self)

    def _runs(self) -> list[dict[str, Any]]:
        if self.exposure:
            return self.kind.excerpt(self)
        shares = self.shares or [None] * len(self.problems)
        return list(map(self.kind.encode, self.problems, shares))

    def to_dict(self) -> dict[str, Any]:
        origins = None if self.exposure else self.problems[-1].origins
        extras = {
            "excerpt": bool(self.exposure),
            "matters": {name: _as_json(who) for name, who in (self.matters or {}).items()},
            "provenance": self.provenance,
        }
        return {
            "runs": self._runs(),
            **{name: value for name, value in extras.items() if value},
            "origins": None if origins is None else list(origins),
            "change": self.change or None,
            "breaches": [{"says": one.says, "gap": str(one.gap)} for one in self.breaches],
            "cause": [one.to_dict() for one in self.cause],
            "conditions": dict(self.conditions),
            **({"tied": True} if self.tied else {}),
        }
