import ast
import json
import subprocess
import sys
from copy import deepcopy
from fractions import Fraction
from pathlib import Path

import check_certificate
import pytest

from allocators import InputError
from axioms import exists, replay
from tests.axioms.existence.known import CASES, as_saved, impossibility, name_of, the_map

KNOWN = CASES["impossible"] + CASES["ratios"]
SAMPLE = Path(__file__).parents[2] / "cases" / "answer-format-1.json"


@pytest.fixture
def verdicts(tmp_path):
    """Whether `replay` accepts a saved answer, and whether the stand-alone checker does."""

    def both(saved):
        (file := tmp_path / "answer.json").write_text(json.dumps(saved))
        try:
            ours = replay(file).ok
        except InputError:
            ours = False
        try:
            return ours, bool(check_certificate.check(saved))
        except (SystemExit, LookupError, ValueError):
            return ours, False

    return both


def damaged(saved):
    """(what was done, a copy that proves nothing or not what it says)."""

    def changed(path, change):
        part = copy = deepcopy(saved)
        for key in path[:-1]:
            part = part[key]
        part[path[-1]] = change(part[path[-1]])
        return (path, part[path[-1]]), copy

    def plus(amount):
        return lambda number: str(Fraction(number) + amount)

    yield changed(["axioms"], lambda names: names[1:])
    yield changed(["axioms"], lambda names: names[:-1])
    yield changed(["ratio"], lambda ratio: str(Fraction(ratio or 1) * Fraction(99, 100)))
    yield changed(["status"], lambda status: "open" if status == "impossible" else "impossible")
    yield changed(["certificate", "steps"], lambda steps: [])
    for index, run in enumerate(saved["certificate"]["runs"]):
        path = ["certificate", "runs", index]
        yield changed(path[:-1], lambda runs, i=index: runs[:i] + runs[i + 1 :])
        yield changed([*path, "k"], plus(1))
        yield changed([*path, "buckets", 0, "probability"], plus(Fraction(-1, 7)))
        yield changed([*path, "buckets", 0, "size"], plus(Fraction(1, 2)))
        yield changed([*path, "buckets", len(run["buckets"]) - 1, "group"], lambda _: "Z")
    for index, step in enumerate(saved["certificate"]["steps"]):
        path = ["certificate", "steps", index]
        yield changed(path[:-1], lambda steps, i=index: steps[:i] + steps[i + 1 :])
        yield changed([*path, "weight"], plus(Fraction(1, 10**30)))
        yield changed([*path, "weight"], lambda weight: str(-Fraction(weight)))
        yield changed([*path, "run"], lambda run: run + 1)
        yield changed([*path, "row"], lambda row: "upper" if row == "lower" else "lower")
        if "witness" in step:
            yield changed([*path, "witness", 0], plus(Fraction(1, 100)))
            yield changed([*path, "witness"], lambda shares: shares[:-1])
        if "stay" in step:
            yield changed([*path, "stay", 0, 2], plus(5))


@pytest.mark.parametrize("case", KNOWN, ids=name_of)
def test_a_certificate_from_another_program_is_accepted(case, verdicts):
    assert verdicts(as_saved(case)) == (True, True)


def test_hundreds_of_damaged_certificates_are_refused(verdicts):
    answers = map(impossibility, range(len(CASES["impossible"])))
    originals = [answer.to_dict() for answer in answers] + [as_saved(CASES["ratios"][1])]
    assert {verdicts(saved) for saved in originals} == {(True, True)}
    copies = [copy for saved in originals for copy in damaged(saved)]
    assert len(copies) > 300
    assert [what for what, copy in copies if any(verdicts(copy))] == []


def forged(axioms, runs, steps):
    case = {"axioms": axioms, "probabilities": ["0", "1/2", "1"]}
    runs = [{"k": k, "people": people} for k, *people in runs]
    return as_saved(case | {"certificate": {"runs": runs, "steps": steps}})


def step(weight, row, run=0, **arguments):
    return {"weight": weight, "row": row, "run": run, **arguments}


A1, A0, B0, HALF = ["A", "1", 1], ["A", "0", 1], ["B", "0", 1], ["A", "1/2", 1]
B1, B_HALF = ["B", "1", 1], ["B", "1/2", 1]


def squeeze(row, first, second):
    """Rows that carry a share of 1 to the same bucket in a run whose budget is 0."""
    link = step(1, row, to=1, bucket=A1[:2], other=A1[:2])
    steps = [step(1, "optimality", witness=[1, 0]), link, step(-1, "budget", 1)]
    return forged(
        ["optimality", row], [first, second], [*steps, step(1, "lower", 1, bucket=B0[:2])]
    )


FORGERIES = {
    "an unfair witness": forged(
        ["optimality"],
        [[1, A1, B_HALF]],
        [
            step(4, "optimality", witness=[1, 0]),
            step(-3, "budget"),
            step(-1, "tpr", groups=["A", "B"]),
        ],
    ),
    "a witness over budget": forged(
        ["optimality"],
        [[0, A1, B0]],
        [
            step(1, "optimality", witness=[1, 0]),
            step(-1, "budget"),
            step(1, "lower", bucket=B0[:2]),
        ],
    ),
    "an inequality turned round": forged(
        ["optimality"],
        [[1, A1, B0]],
        [step(-1, "lower", bucket=A1[:2]), step(1, "optimality", witness=[1, 0])],
    ),
    "an undefined rate": forged(
        ["optimality"],
        [[1, A1, B0]],
        [step(-1, "tpr", groups=["A", "B"]), step(1, "optimality", witness=[1, 0])],
    ),
    "a budget beyond the people": forged(
        ["feasibility"],
        [[3, A1, B0]],
        [step(1, "budget"), step(1, "upper", bucket=A1[:2]), step(1, "upper", bucket=B0[:2])],
    ),
    **{
        f"{row} with a budget that falls": squeeze(row, [1, A1, B0], [0, A1, B0])
        for row in (
            "resource_monotonicity",
            "population_monotonicity",
            "anonymity",
            "scale_invariance",
            "score_monotonicity",
            "score_order",
            "envy_freeness",
        )
    },
}


@pytest.mark.parametrize("name", FORGERIES)
def test_rows_that_cancel_but_do_not_apply_are_refused(name, verdicts):
    assert verdicts(FORGERIES[name]) == (False, False)


@pytest.mark.parametrize(
    ("row", "second", "bucket", "other"),
    [
        ("resource_monotonicity", [2, HALF, A0, B0], HALF, HALF),
        ("scale_invariance", [2, ["A", "1/2", 2], ["A", "0", 2], ["B", "0", 2]], HALF, HALF),
        ("anonymity", [1, B_HALF, B0, A0], HALF, B_HALF),
        ("anonymity", [1, B0, HALF, A0], HALF, HALF),
    ],
)
def test_both_checkers_know_the_rows_that_no_known_proof_needs(
    row, second, bucket, other, verdicts
):
    saved = as_saved(CASES["impossible"][0])
    extra = forged([], [second], [])["certificate"]["runs"]
    link = {"to": 2, "bucket": bucket[:2], "other": other[:2]}
    saved["certificate"]["runs"] += extra
    saved["certificate"]["steps"] += [
        step("1/100", row, **link),
        step("1/100", "lower", bucket=bucket[:2]),
        step("1/100", "upper", 2, bucket=other[:2]),
    ]
    assert verdicts(saved) == (False, False)
    assert verdicts(saved | {"axioms": [*saved["axioms"], row]}) == (True, True)


def test_the_checker_is_short_and_stands_alone(tmp_path):
    source = Path(check_certificate.__file__)
    nodes = list(ast.walk(ast.parse(source.read_text())))
    imported = {alias.name for n in nodes if isinstance(n, ast.Import) for alias in n.names}
    imported |= {n.module for n in nodes if isinstance(n, ast.ImportFrom)}
    assert imported <= sys.stdlib_module_names
    assert len(source.read_text().splitlines()) < 100
    (file := tmp_path / "map.json").write_text(json.dumps(the_map().to_dict()))
    done = subprocess.run(
        [sys.executable, "-I", "-S", source, file], capture_output=True, text=True
    )
    assert (done.returncode, done.stdout.count("The certificate holds")) == (0, 5)
    assert [result.status for result in replay(file)] == ["proved"] * 5


def test_the_stored_format_opens_without_a_solver(monkeypatch):
    monkeypatch.setitem(sys.modules, "highspy", None)
    report = replay(SAMPLE)
    assert report.ok and "0 >= 1/2, which is false" in str(report)


def test_a_certificate_past_the_limit_is_refused_at_once(tmp_path):
    saved = json.loads(SAMPLE.read_text())
    saved["certificate"]["runs"] *= 501
    (file := tmp_path / "answer.json").write_text(json.dumps(saved))
    with pytest.raises(InputError, match="1,002 runs, and the limit is 1,000"):
        replay(file)


def test_an_answer_without_a_certificate_is_bad_input(tmp_path):
    (file := tmp_path / "answer.json").write_text(json.dumps(exists(["optimality"]).to_dict()))
    with pytest.raises(InputError, match="holds no certificate"):
        replay(file)
