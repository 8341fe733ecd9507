"""One side of the mutation benchmark. It uses only what release 0.2 has, so either can run it.

`python -m benchmarks.hunting SEED NAME...` prints a line of JSON for each planted fault or
correct rule. A correct rule's name after "whole:" stands for a check of all default axioms, and
after "items:" for the pytest items of the same.
"""

import json
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import hypothesis

from axioms import DEFAULT_AXIOMS, check
from axioms.testing import for_each_axiom
from benchmarks.mutants import correct, fresh, held_out, shapes, tuned, unseen
from benchmarks.mutants.planting import Subject

FAULTS = {"tuned": tuned.FAULTS + fresh.FAULTS, "shapes": shapes.FAULTS, "unseen": unseen.FAULTS}
HELD_OUT = held_out.FAULTS + [
    Subject(rule.__name__, rule, (axiom,)) for rule, axiom in held_out.PICKERS
]
SUBJECTS = {one.name: one for kind in (*FAULTS.values(), HELD_OUT, correct.CORRECT) for one in kind}
WHOLE, ITEMS = "whole:", "items:"


class Hunt(NamedTuple):
    name: str
    seconds: float  # Of CPU time.
    cases: int
    people: int | None  # In the counterexample, if there is one.
    errors: int = 0


def with_check(name: str, seed: int) -> Hunt:
    """The default `check`, stopped as by Ctrl-C once a stage ends with a shrunk counterexample."""
    subject = SUBJECTS[name.removeprefix(WHOLE)]
    with TemporaryDirectory() as folder:
        saved = Path(folder) / "saved.json"

        def stop_at_a_find(done: int, total: int) -> None:
            if saved.exists():
                raise KeyboardInterrupt

        hunting = {"axioms": subject.axioms, "saved": saved, "progress": stop_at_a_find}
        start = time.process_time()
        report = check(subject.rule, seed=seed, **{} if name.startswith(WHOLE) else hunting)
        seconds = time.process_time() - start
    sizes = [int(r.counterexample.people) for r in report if r.status == "violated"]
    cases, errors = sum(r.cases for r in report), sum(r.status == "error" for r in report)
    return Hunt(name, seconds, cases, min(sizes, default=None), errors)


def as_items(name: str, seed: int) -> Hunt:
    """Under Hypothesis's default settings, without a database. Raises if an item fails."""
    subject = SUBJECTS[name.removeprefix(ITEMS)]
    settings = hypothesis.settings
    settings.register_profile("items", settings.get_profile("default"), database=None)
    settings.load_profile("items")
    expected = dict.fromkeys(set(DEFAULT_AXIOMS) - set(subject.axioms), "")
    start = time.process_time()
    items = for_each_axiom(subject.rule, seed=seed, expect_violated=expected).mark.args[1]
    cases = sum(item.check().cases for item in items)
    return Hunt(name, time.process_time() - start, cases, None)


if __name__ == "__main__":
    for name in sys.argv[2:]:
        hunt = as_items if name.startswith(ITEMS) else with_check
        print(json.dumps(hunt(name, int(sys.argv[1]))), flush=True)
