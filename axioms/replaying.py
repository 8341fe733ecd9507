"""`replay`: judge saved counterexamples again, or check a saved certificate."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from allocators import InputError, Rule
from axioms.catalogue import choose_axioms
from axioms.catalogue.definition import Axiom
from axioms.judging.examiner import Observer
from axioms.results import storage
from axioms.results.report import Report
from axioms.running.options import read_expectations
from axioms.running.replaying import replay_counterexamples


def replay(
    file: str | os.PathLike[str],
    rule: Rule | None = None,
    *,
    axioms: Iterable[Axiom] = (),
    tolerance: object = None,
    timeout: float | None = None,
    expect_violated: Mapping[Any, str] | Iterable[str | Axiom] | None = None,
) -> Report:
    """Judge each counterexample in a saved file or report again, or each certificate of `exists`.

    A case that passes gives `not_found`. Without `rule`, the file must name built-in rules.
    A certificate gives `proved`, or `error` if it has a flaw.
    `axioms` supplies those of your own that the file names. `expect_violated` is as in `check`:
    `report.ok` then requires that those axioms' cases still fail.
    """
    return replay_observed(Path(file), rule, axioms, tolerance, timeout, None, expect_violated)


def replay_observed(
    file: Path,
    rule: Rule | None,
    axioms: Iterable[Axiom],
    tolerance: object,
    timeout: float | None,
    observer: Observer | None,
    expect_violated: object = None,
) -> Report:
    supplied = list(axioms)
    own = {axiom.name: axiom for axiom in (choose_axioms(supplied) if supplied else ())}
    saved = storage.SavedFile(file)
    if not (
        isinstance(saved.content, dict) and saved.content.keys() & {"certificate", "impossible"}
    ):
        expected = read_expectations(expect_violated, tuple(own.values()))
        report = replay_counterexamples(saved, rule, own, tolerance, timeout, observer)
        return report.expecting(expected)
    if rule is not None or tolerance or expect_violated:
        raise InputError(
            f"{file} is about all rules and is exact: give no rule, tolerance or expectation."
        )
    from axioms.existence.stored import replay_certificates

    return replay_certificates(saved, own)
