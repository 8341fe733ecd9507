"""One side of the mutation benchmark. It uses only what release 0.1 has, so either can run it.

`python -m benchmarks.hunting SEED NAME...` prints a line of JSON for each planted fault or
correct rule. A correct rule's name after "whole:" stands for a check of all default axioms.
"""

import json
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from axioms import check
from benchmarks.mutants import correct, fresh, shapes, tuned, unseen

FAULTS = {"tuned": tuned.FAULTS + fresh.FAULTS, "shapes": shapes.FAULTS, "unseen": unseen.FAULTS}
SUBJECTS = {one.name: one for kind in (*FAULTS.values(), correct.CORRECT) for one in kind}
WHOLE = "whole:"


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


if __name__ == "__main__":
    for name in sys.argv[2:]:
        print(json.dumps(with_check(name, int(sys.argv[1]))), flush=True)
