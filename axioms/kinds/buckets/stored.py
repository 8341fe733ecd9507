"""One run of a bucket rule as JSON."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from allocators import Bucket, InputError, exact
from allocators.labels import Group, group_label
from axioms.core.runs import Problem
from axioms.results.storage import convert


class _Bucket(msgspec.Struct):
    group: str | int | bool | list[Any]
    probability: str | int | float
    size: str | int | float


class _Run(msgspec.Struct):
    buckets: list[_Bucket]


def encode_buckets(problem: Problem, shares: Sequence[Any] | None) -> dict[str, Any]:
    buckets = problem.instance.buckets
    texts = map(str, shares) if shares else [None] * len(buckets)
    stored = [
        {"group": _plain(group), "probability": str(p), "size": str(size), "share": share}
        for (group, p, size), share in zip(buckets, texts, strict=True)
    ]
    return {"k": str(problem.k), "buckets": stored}


def decode_buckets(stored: Mapping[str, Any]) -> list[Bucket]:
    buckets = convert(stored, _Run, "a run on buckets").buckets
    return [Bucket(read_label(b.group), exact(b.probability), exact(b.size)) for b in buckets]


def read_label(stored: Any, depth: int = 0) -> Group:
    if not isinstance(stored, list):
        return group_label(stored)
    if depth > 8:
        raise InputError("A group label is nested too deeply.")
    return tuple(read_label(part, depth + 1) for part in stored)


def _plain(group: Group) -> object:
    return [_plain(part) for part in group] if isinstance(group, tuple) else group
