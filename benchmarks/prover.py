"""What the prover decides within 20 s an axiom, the sweep of every budget on FICO, and how many
rules with a hidden fault either of them proves."""

import time
from collections.abc import Iterator, Sequence

from allocators import RULES, eo_mixture
from axioms import AXIOMS, DEFAULT_AXIOMS, Domain, prove
from axioms.kinds.buckets.kind import Buckets
from axioms.subjects.subject import Subject
from axioms.symbolic.explorer import Explorer
from axioms.symbolic.following import Follower
from axioms.symbolic.solving.process import SolverProcess
from axioms.symbolic.spaces import shape_spaces
from axioms.symbolic.sweep import sweep
from benchmarks import hidden_faults
from benchmarks.harness import Row, fico_folder
from fairaxioms.fico import load_fico

LIMIT = 20
HIDDEN_FAULTS = 4_000
TARGET = f"each decided within {LIMIT} s"
SHAPES = [
    ("uniform", (2, 3), DEFAULT_AXIOMS),
    ("uniform", (3, 2), DEFAULT_AXIOMS),
    ("demographic_parity", (2, 3), DEFAULT_AXIOMS),
    ("demographic_parity", (3, 2), DEFAULT_AXIOMS),
    ("greedy", (2, 2), DEFAULT_AXIOMS),
    ("eo_mixture", (2, 2), ("equalized_odds", "consistency", "population_monotonicity")),
]
SWEEPS = [
    ("eo_ranked", "resource_monotonicity"),
    ("eo_ranked", "feasibility"),
    ("eo_ranked", "equalized_odds"),
    ("eo_ranked", "optimality"),
    ("eo_ranked", "score_order"),
    ("eo_mixture", "resource_monotonicity"),
    ("eo_reordered", "score_order"),
]


def measure() -> Iterator[Row]:
    for rule, shape, names in SHAPES:
        outcomes = []
        for name in names:
            start = time.perf_counter()
            report = prove(RULES[rule], shape=shape, axioms=[name], time_limit=LIMIT)
            outcomes.append((report[name].status, time.perf_counter() - start))
        which = "the five default axioms" if names is DEFAULT_AXIOMS else ", ".join(names)
        yield _row(f"`{rule}` up to {shape[0]}x{shape[1]}, {which}", outcomes)
    work = "`eo_mixture` with up to three buckets in all, the five default axioms"
    yield _row(work, [_three_buckets(name) for name in DEFAULT_AXIOMS])
    yield from _fico()
    yield from _hidden_faults()


def _hidden_faults() -> Iterator[Row]:
    _, *columns = zip(*hidden_faults.verdicts(range(HIDDEN_FAULTS)), strict=True)
    for tool, statuses in zip(("the prover", "the sweep"), columns, strict=True):
        work = f"{HIDDEN_FAULTS:,} generated rules with a hidden fault: {tool}"
        yield Row(work, _tally(statuses), "none proved", "proved" not in statuses)


def _tally(statuses: Sequence[str]) -> str:
    return ", ".join(f"{statuses.count(status):,} {status}" for status in sorted(set(statuses)))


def _row(work: str, outcomes: Sequence[tuple[str, float]]) -> Row:
    statuses, slowest = [status for status, _ in outcomes], max(s for _, s in outcomes)
    met = set(statuses) <= {"proved", "violated"} and slowest < LIMIT
    return Row(work, f"{_tally(statuses)}; slowest {slowest:.1f} s", TARGET, met)


def _three_buckets(name: str) -> tuple[str, float]:
    """No shape says "three in all", so this picks out the prover's spaces that have so few."""
    start, axiom = time.monotonic(), AXIOMS[name]
    spaces = [
        space
        for space in shape_spaces((3, 2), Domain(), axiom.change)
        if sum(count for _, count in space.layout) <= 3
    ]
    with Subject(Buckets(eo_mixture, Domain())) as subject, SolverProcess() as solver:
        solver.deadline = start + LIMIT
        follower = Follower(subject, axiom)
        explorer = Explorer(follower, solver, lambda _: time.monotonic() < solver.deadline)
        witness = explorer.witness(spaces)
    proved = explorer.finished and explorer.applied and not explorer.reason
    return "violated" if witness else "proved" if proved else "unknown", time.monotonic() - start


def _fico() -> Iterator[Row]:
    if (folder := fico_folder()) is None:
        yield Row("FICO, the sweep", "skipped: FAIRAXIOMS_DATA is not set")
        return
    fico = load_fico(folder)
    for rule, name in SWEEPS:
        start = time.perf_counter()
        with Subject(Buckets(RULES[rule], Domain())) as subject:
            decision = sweep(subject, AXIOMS[name], fico)
        seconds = time.perf_counter() - start
        status = "proved" if decision.proved else "violated" if decision.witness else "unknown"
        wanted = "proved" if name in RULES[rule].keeps else "violated"
        yield Row(
            f"FICO at every budget: `{rule}`, {name}",
            f"{status} in {seconds:.1f} s ({decision.pieces:,} pieces)",
            f"{wanted} within 3 min",
            status == wanted and seconds < 180,
        )
