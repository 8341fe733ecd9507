"""How many mutants of the results in proofs/ pass. `python -m benchmarks.theorems` lists them.

A claim that survives has been proved again, so it is true. The danger is a changed assumption that
leaves a true result about something else. Each such survivor needs a reason in `HARMLESS`.
"""

import sys
from collections import Counter
from collections.abc import Iterator

from benchmarks.harness import Row
from benchmarks.proof_mutants.running import (
    CAUGHT,
    DIFFERENT,
    NARROWER,
    SURVIVED,
    Mutant,
    judge,
    mutants,
)

_SHAPE = "another bounded shape, which the steps name"
HARMLESS = {
    ("proofs.border", "MOST_BUCKETS"): _SHAPE,
    ("proofs.consistency", "SHAPES"): _SHAPE,
    ("proofs.ranked", "LONGEST_RUN"): _SHAPE,
    ("proofs.one_leaver", "EXAMPLES"): "another example, which the steps name",
    ("proofs.windows", "u < s  ->  u <= s"): "convexity gives this at u = s too",
    ("proofs.population", "a * alpha  ->  a / alpha"): "the printed choice still fails there",
}


def reason(mutant: Mutant) -> str | None:
    keys = (mutant.place, mutant.change.partition(": ")[2])
    return next(filter(None, (HARMLESS.get((mutant.module, key)) for key in keys)), None)


def is_suspect(mutant: Mutant, verdict: str) -> bool:
    return verdict in (NARROWER, DIFFERENT) and reason(mutant) is None


def measure() -> Iterator[Row]:
    judged = [(mutant, judge(mutant)) for mutant in mutants()]
    kinds = Counter(mutant.kind for mutant, _ in judged)
    parts = ", ".join(f"{kind} {count:,}" for kind, count in kinds.items())
    yield Row("mutants", f"{len(judged):,}: {parts}")
    verdicts = Counter(verdict for _, verdict in judged)
    yield from (Row(f"caught: {verdict}", f"{verdicts[verdict]:,}") for verdict in CAUGHT)
    yield from (Row(f"survived: {verdict}", f"{verdicts[verdict]:,}") for verdict in SURVIVED)
    suspects = [f"{m.module}, {m.change}" for m, verdict in judged if is_suspect(m, verdict)]
    yield Row("survivors with no reason", "; ".join(suspects) or "0", "0", not suspects)


if __name__ == "__main__":
    for mutant in mutants(*sys.argv[1:]):
        if (verdict := judge(mutant)) in SURVIVED:
            print(mutant.module, mutant.place, mutant.change, verdict, sep=" | ", flush=True)
