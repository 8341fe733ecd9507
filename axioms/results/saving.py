"""The option `saved`: a file whose cases a check tries first, and to which it adds."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from allocators import InputError
from allocators.errors import at
from axioms.core.axiom import Axiom
from axioms.core.kind import Kind
from axioms.core.runs import Case, Problem
from axioms.files import locked, write_whole
from axioms.results.report import Report, Result
from axioms.results.storage import SavedCase, SavedFile, case_from, load


def saved_cases(path: Path, axioms: Sequence[Axiom], kind: Kind) -> dict[str, list[Case]]:
    """By axiom, the cases that suit this rule, in a file that need not exist yet."""
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {path.parent}.")
    if not path.exists():
        return {}
    with locked(path):  # Windows cannot replace a file while another process reads it.
        file = SavedFile(path)
    cases: dict[str, list[Case]] = {}
    for stored in load(file):
        with at(stored.place):
            problems = _suitable(stored, kind)
            for axiom in axioms if problems else ():
                if axiom.name == stored.axiom:
                    cases.setdefault(axiom.name, []).append(case_from(axiom, problems))
    return cases


def _suitable(stored: SavedCase, kind: Kind) -> Sequence[Problem]:
    if stored.is_error or stored.declared_by != kind.declared_by:
        return ()
    try:
        problems = stored.problems(kind)
    except InputError:
        if stored.declared_by is None:
            raise
        return ()  # One file may serve rules that were declared with other options.
    return problems if all(kind.expects(one.population) for one in problems) else ()


def add_to(path: Path, result: Result, seed: int, bettered: Result | None = None) -> None:
    """Add a counterexample unless it is there, in place of `bettered`. All else stays as it is."""
    if result.portable is None:
        return
    answer_key = result.portable.kind.answer_key
    result, bettered = _fit_to_commit(result), bettered and _fit_to_commit(bettered)
    fresh = Report((result,), seed).to_dict()
    runs = _inputs(fresh["results"][0]["counterexample"]["runs"], answer_key)
    with locked(path):
        if path.exists():
            for old in load(file := SavedFile(path)):
                same_case = _inputs(old.runs, answer_key) == runs
                if same_case and (old.rule, old.axiom) == (result.rule, result.axiom):
                    return
            content = file.content
            old_entry = bettered and json.loads(json.dumps(Report((bettered,), seed).to_dict()))
            gone = old_entry["results"] if old_entry else []
            fresh = content | {
                "format": max(content["format"], fresh["format"]),
                "results": [one for one in content["results"] if one not in gone]
                + fresh["results"],
            }
        write_whole(path, f"{json.dumps(fresh, indent=2)}\n".encode())


def _fit_to_commit(result: Result) -> Result:
    if result.counterexample and result.counterexample.exposure and result.portable:
        return replace(result, counterexample=result.portable, shrunk=None, scope="made up")
    return result


def _inputs(stored: Any, answer_key: str) -> Any:
    """Stored runs without the rule's answers."""
    if isinstance(stored, dict):
        return {key: _inputs(one, answer_key) for key, one in stored.items() if key != answer_key}
    return [_inputs(one, answer_key) for one in stored] if isinstance(stored, list) else stored
