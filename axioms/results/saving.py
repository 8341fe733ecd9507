"""The option `saved`: a file whose cases a check tries first, and to which it adds."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import cast

from allocators import InputError
from allocators.errors import at
from axioms.catalogue.definition import Axiom
from axioms.core.columns import Columns
from axioms.core.people import People
from axioms.core.runs import Case, Problem
from axioms.results.files import locked, write_whole
from axioms.results.report import Report, Result
from axioms.results.storage import SavedCase, SavedFile, case_from, load, with_columns


def saved_cases(
    path: Path, axioms: Sequence[Axiom], columns: Columns | None = None
) -> dict[str, list[Case]]:
    """The cases in a file that need not exist yet, by axiom: those of buckets or, given
    `columns`, the tables that fit them."""
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {path.parent}.")
    if not path.exists():
        return {}
    with locked(path):  # Windows cannot replace a file while another process reads it.
        file = SavedFile(path)
    cases: dict[str, list[Case]] = {}
    for stored in load(file):
        problems = () if stored.is_error else _fitted(stored, columns)
        for axiom in axioms if problems else ():
            if axiom.name == stored.axiom:
                with at(stored.place):
                    cases.setdefault(axiom.name, []).append(case_from(axiom, problems))
    return cases


def _fitted(stored: SavedCase, columns: Columns | None) -> Sequence[Problem]:
    if columns is None or stored.conditions.selects is None:
        return stored.problems if columns is None and stored.conditions.selects is None else ()
    with suppress(InputError):
        problems = with_columns(stored.problems, columns)
        if all(cast(People, one.instance).columns == columns for one in problems):
            return problems
    return ()


def add_to(path: Path, result: Result, seed: int, bettered: Result | None = None) -> None:
    """Add a counterexample unless it is there, in place of `bettered`. All else stays as it is."""
    assert result.counterexample is not None
    fresh = Report((result,), seed).to_dict()
    problems = [problem[:2] for problem in result.counterexample.problems]
    with locked(path):
        if path.exists():
            for old in load(file := SavedFile(path)):
                same_case = [problem[:2] for problem in old.problems] == problems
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
