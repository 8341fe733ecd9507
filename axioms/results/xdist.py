"""Which item of a test reports the rule's error, when pytest-xdist runs them in several workers."""

import hashlib
import os
import tempfile
from pathlib import Path

from axioms.results.files import locked
from axioms.results.report import Result


def reported_elsewhere(error: Result, passable: bool) -> str | None:
    """The axiom under which another worker reports this test's error, or None if this one is to.

    An error that a search can go on past does not stand in for one that ends the search.
    """
    run, worker = os.getenv("PYTEST_XDIST_TESTRUNUID"), os.getenv("PYTEST_XDIST_WORKER")
    if not run or not worker:
        return None
    # The names of a test's items differ only in the axiom.
    before, _, after = os.getenv("PYTEST_CURRENT_TEST", "").rpartition(error.axiom)
    key = hashlib.sha256(repr((run, before, after, error.rule, passable)).encode()).hexdigest()
    note = Path(tempfile.gettempdir(), f"fairaxioms-{key[:32]}")
    with locked(note):
        if not note.exists():
            note.write_text(f"{worker} {error.axiom}", "utf-8")
        first_worker, _, axiom = note.read_text("utf-8").partition(" ")
    return axiom if first_worker != worker and axiom != error.axiom else None
