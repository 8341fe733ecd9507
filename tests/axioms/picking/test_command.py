"""A rule that is a program of its own."""

import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from allocators import InputError
from axioms import chances, check, command, replay
from axioms.kinds.people.command import _ids

EXAMPLE = Path(__file__).parents[3] / "examples" / "quota.pl"
ROWS = [{"group": "A", "score": 0.5}, {"group": "B", "score": 0.25}]


@pytest.fixture
def program(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(body):
        Path("rule.py").write_text(
            "import json, random, sys, time\n"
            "open('starts', 'a').write('.')\n"
            "for line in sys.stdin:\n"
            "    problem = json.loads(line)\n"
            "    ids, k = [row['id'] for row in problem['rows']], problem['k']\n"
            f"    {body}\n"
        )
        return [sys.executable, "-ISu", "rule.py"]

    return write


@pytest.mark.parametrize(
    ("line", "ids"),
    [
        ('["p1", "7"]', ["p1", "7"]),
        ("[7]", ["7"]),
        ('"p1"', ["p1"]),
        ("p1 7", ["p1", "7"]),
        ("p1, Ann Lee", ["p1", "Ann Lee"]),
        ("Ann Lee", ["Ann Lee"]),
        ("", []),
        ("[]", []),
        ('[1] "p1"', None),
        ("[0, 1]", None),
    ],
)
def test_a_line_of_ids_in_any_usual_form(line, ids):
    assert _ids(line, {"p1", "7", "Ann Lee"}) == ids


def test_one_process_serves_a_whole_check_and_no_file_starts_one(program):
    rule = command(program("print(*ids[:k])"))
    result = check(rule, axioms=["score_order"], saved="saved.json")["score_order"]
    assert (result.status, Path("starts").read_text()) == ("violated", ".")
    with pytest.raises(InputError, match="never loaded on a file's word"):
        replay("saved.json")
    assert Path("starts").read_text() == "."
    exec(result.pytest_code, scope := {})
    with pytest.raises(AssertionError, match="score_order"):
        scope["test_my_rule_score_order"]()


def test_a_worker_starts_one_process_for_all_its_stages(program):
    sent = pickle.dumps(command(program("print(*ids[:k])")).function)
    assert [pickle.loads(sent)([{"id": "p1"}], 1) for _ in range(3)] == [["p1"]] * 3
    assert Path("starts").read_text() == "."


def test_the_seed_makes_a_lottery(program):
    rule = command(program("print(*random.Random(problem['seed']).sample(ids, k))"))
    assert all(0.4 < share.low < 0.5 < share.high < 0.6 for share in chances(rule, ROWS, k=1))


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("sys.exit('no such package')", ["ended (status 1)", "no such package"]),
        ("print('Welcome!')", ["something other than ids", "Welcome!"]),
        ("print(ids[0]); print(ids[0])", ["more than one line"]),
        ("print('thinking', file=sys.stderr); time.sleep(60)", ["within 1 s", "flush", "thinking"]),
    ],
)
def test_a_command_that_misbehaves_is_an_error_with_its_last_output(program, body, words):
    timeout = 1 if "sleep" in body else 30
    report = check(command(program(body)), instance=ROWS, k=2, timeout=timeout)
    assert report["feasibility"].status == "error"
    assert all(word in report["feasibility"].reason for word in words)


@pytest.mark.parametrize(
    ("line", "words"),
    [("", "empty"), ("no-such-program x", "no program"), ("perl 'rule.pl", "closing quotation")],
)
def test_a_command_that_cannot_start_is_bad_input(line, words):
    with pytest.raises(InputError, match=words):
        command(line)


def test_the_example_in_perl_shows_the_alabama_paradox(cli, tmp_path):
    if not shutil.which("perl") or subprocess.run(["perl", "-MJSON::PP", "-e1"]).returncode:
        pytest.skip("needs perl, with JSON::PP")
    script = shutil.copy(EXAMPLE, tmp_path)
    rule, saved = ("--command", f"perl '{script}'"), tmp_path / "saved.json"
    status, out, _ = cli("check", *rule, "--axiom", "resource_monotonicity", "--saved", saved)
    assert (status, "with 7 people" in out) == (1, True)
    status, out, _ = cli("replay", saved, *rule, "--expect-violated", "resource_monotonicity")
    assert (status, "still violated, as expected" in out) == (0, True)
    assert "would overwrite" in cli("check", *rule, "-o", script)[2]
