"""Checking the certificates in a saved answer or map again."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import msgspec

from allocators import InputError, Instance, exact
from allocators.errors import at
from allocators.labels import printable
from axioms.core.axiom import Axiom
from axioms.core.documents import Block, Document, as_text
from axioms.core.runs import Problem
from axioms.existence.answers import Possibility, all_of
from axioms.existence.argument import explain
from axioms.existence.asking import require_bucket_axioms
from axioms.existence.certificate import InvalidCertificate, RowCertificate, add_up
from axioms.existence.following import Unanswerable
from axioms.existence.steps import BucketKey, WeightedRow
from axioms.existence.universe import Universe
from axioms.kinds import CATALOGUE
from axioms.kinds.buckets.stored import decode_buckets, read_label
from axioms.results import storage
from axioms.results.naming import RuleName
from axioms.results.report import Report, Result
from axioms.results.verdicts import Status

MAX_RUNS = 1_000

_Number: TypeAlias = str | int | float
_EVERY_RULE = RuleName("every rule")


class _WeightedRow(msgspec.Struct, forbid_unknown_fields=True):
    weight: _Number
    row: str
    run: int
    to: int | None = None
    stay: list[tuple[Any, _Number, _Number]] | None = None
    groups: tuple[Any, Any] | None = None
    bucket: tuple[Any, _Number] | None = None
    other: tuple[Any, _Number] | None = None
    witness: list[_Number] | None = None
    change: int | None = None
    obligation: tuple[int, int, int] | None = None


class _Certificate(msgspec.Struct):
    runs: list[dict[str, Any]]
    steps: list[_WeightedRow]


class _Universe(msgspec.Struct):
    people: int
    probabilities: list[_Number]
    labels: list[Any]


class _SavedAnswer(msgspec.Struct):
    format: int
    axioms: list[str]
    universe: _Universe
    own_axioms: list[str] = []
    status: Possibility | None = None
    ratio: _Number | None = None
    certificate: _Certificate | None = None
    impossible: "list[_SavedAnswer]" = []  # In a map.


@dataclass(frozen=True, repr=False)
class CheckedCertificates(Report):
    """One result for each certificate: `proved`, or `error` with the flaw as its reason."""

    arguments: tuple[Document, ...] = ()
    """For each result, its reason as a document."""

    def document(self) -> Document:
        words = {"proved": "The certificate holds", "error": "The certificate FAILS"}
        blocks: list[Block] = []
        for result, argument in zip(self, self.arguments, strict=True):
            verdict = words.get(result.status, "Not checked")
            blocks += [f"{verdict}: {printable(result.statement)}", *argument]
        return blocks


def replay_certificates(file: storage.SavedFile, own: Mapping[str, Axiom]) -> CheckedCertificates:
    path, saved = file.path, file.convert(_SavedAnswer, "an answer of exists")
    places = {f"{path}, impossible[{i}]": one for i, one in enumerate(saved.impossible)}
    if saved.certificate is None and not places:
        raise InputError(f"{path} holds no certificate.")
    checked = []
    for place, answer in (places or {str(path): saved}).items():
        with at(place):
            checked.append(_check(answer, own))
    results, arguments = zip(*checked, strict=True)
    return CheckedCertificates(results, arguments=arguments)


def _check(answer: _SavedAnswer, supplied: Mapping[str, Axiom]) -> tuple[Result, Document]:
    if answer.certificate is None:
        raise InputError("There is no certificate.")
    axioms = require_bucket_axioms(
        tuple(
            storage.axiom_named(name, supplied if name in answer.own_axioms else CATALOGUE)
            for name in answer.axioms
        )
    )
    people, probabilities, labels = msgspec.structs.astuple(answer.universe)
    universe = Universe.read(people, probabilities, map(read_label, labels))
    universe.refuse_if_large()
    ratio = None if answer.ratio is None else exact(answer.ratio)
    names = all_of(answer.axioms)
    claim = f"no rule keeps {names}" + (
        "." if ratio is None else f" and always has more than {ratio} of the fair optimum."
    )

    def verdict(status: Status, why: Document, scope: str | None = None) -> tuple[Result, Document]:
        result = Result(
            _EVERY_RULE, names, status, scope=scope, reason=as_text(why), statement=claim
        )
        return result, why

    try:
        certificate = _certificate(answer.certificate)
        total = add_up(certificate, axioms, universe)
        if total.ratio != ratio or (answer.status == "impossible") != (ratio is None):
            raise InvalidCertificate(
                "the rows do not add up to the status and the ratio that the file states"
            )
    except InvalidCertificate as flaw:
        return verdict("error", [f"The flaw: {flaw}."])
    except Unanswerable as obstacle:
        return verdict("unknown", [str(obstacle)])
    return verdict("proved", explain(total, certificate.steps), "every rule that answers the runs")


def _certificate(stored: _Certificate) -> RowCertificate:
    if len(stored.runs) > MAX_RUNS:
        raise InputError(f"It has {len(stored.runs):,} runs, and the limit is {MAX_RUNS:,}.")
    runs = []
    for index, run in enumerate(stored.runs):
        instance = Instance.from_rows(buckets := decode_buckets(run))
        if list(instance.buckets) != buckets:
            raise InvalidCertificate(
                f"runs[{index}] does not list its buckets by group and falling probability"
            )
        runs.append(Problem(instance, exact(storage.convert(run, storage.StoredBudget, "a run").k)))
    return RowCertificate(tuple(runs), tuple(map(_step, stored.steps)))


def _step(step: _WeightedRow) -> WeightedRow:
    label = read_label
    return WeightedRow(
        exact(step.weight),
        step.row,
        step.run,
        step.to,
        None
        if step.stay is None
        else tuple((label(g), exact(p), exact(n)) for g, p, n in step.stay),
        step.groups and (label(step.groups[0]), label(step.groups[1])),
        step.bucket and _bucket_key(*step.bucket),
        step.other and _bucket_key(*step.other),
        None if step.witness is None else tuple(map(exact, step.witness)),
        step.change,
        step.obligation,
    )


def _bucket_key(group: object, probability: object) -> BucketKey:
    return read_label(group), exact(probability)
