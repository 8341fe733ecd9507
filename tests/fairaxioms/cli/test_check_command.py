import json
import signal
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[3] / "examples"
QUICK = ("--effort", "quick")
EO = ("--axiom", "equalized_odds")

# Rule: equalized odds, resource monotonicity, consistency, population monotonicity, optimality
# and score order, where y means that no counterexample exists.
TABLE = {
    "uniform": "yyyy-y",
    "greedy": "-yyy-y",
    "demographic_parity": "-y---y",
    "eo_mixture": "y---yy",
    "eo_reordered": "yy--y-",
    "eo_ranked": "yy--yy",
    "eo_banded": "yy-y-y",
    "equal_opportunity": "-y---y",
}


@pytest.fixture
def rule_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(body, name="mine.py"):
        source = f"import os, sys, ctypes\nprint('loading')\ndef rule(instance, k):\n    {body}\n"
        source += "    return [k / instance.size for _ in instance.buckets]\n"
        (tmp_path / name).write_text(source)
        return f"{name}:rule"

    return write


def test_the_whole_table_is_found_by_search(cli):
    status, out, _ = cli("check", "--format", "json")
    found = dict.fromkeys(TABLE, "")
    for result in json.loads(out)["results"]:
        found[result["rule"]] += {"violated": "-", "not_found": "y"}[result["status"]]
        if result["counterexample"]:
            buckets = result["counterexample"]["runs"][0]["buckets"]
            assert sum(int(bucket["size"]) for bucket in buckets) <= 5
    assert (status, found) == (0, {rule: f"y{row}" for rule, row in TABLE.items()})


def test_the_overview_shows_a_table_and_one_paradox(cli):
    status, out, _ = cli("check", "--axiom", "envy_freeness")
    assert status == 0
    assert "greedy              violated (2)" in out
    assert out.count(" breaks ") == 1


def test_exit_statuses(cli):
    quota = f"{EXAMPLES / 'my_rule.py'}:quota"
    assert cli("check", "greedy", *EO)[0] == 0
    assert cli("check", quota, *EO)[0] == 1
    assert cli("check", quota, *EO, "--expect-violated", "equalized_odds")[0] == 0
    assert cli("check", "uniform", *EO, *QUICK, "--expect-violated", "equalized_odds")[0] == 1


def test_unknown_alone_exits_3(cli, tmp_path):
    domain = "from axioms import Domain\npairs = Domain(groups=2, buckets=1, sizes=1)\n"
    (tmp_path / "d.py").write_text(domain)
    arguments = ("--axiom", "consistency", "--domain", f"{tmp_path / 'd.py'}:pairs", *QUICK)
    assert cli("check", "uniform", *arguments)[0] == 3


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["gredy"], "Did you mean 'greedy'"),
        (["greedy", "--axiom", "consistancy"], "Did you mean 'consistency'"),
        (["missing.py:rule"], "no file missing.py"),
        (["mine.py"], "Name the function too"),
        (["mine.py:rul"], "Did you mean 'rule'"),
        (["mine.py:os"], "not a function"),
        (["no_such_module:rule"], "No module named"),
        (["greedy", "-k", "3"], "needs --data"),
        (["greedy", "--tolerance", "lots"], "tolerance"),
        (["mine.py:rule", "--output", "mine.py"], "would overwrite"),
        (["greedy", "--output", "x" * 300], "Cannot write"),
        (["greedy", "--saved", "nowhere/saved.json"], "no folder"),
    ],
)
def test_bad_input_is_one_message(cli, rule_file, arguments, cause):
    rule_file("pass")
    status, out, err = cli("check", *arguments)
    assert (status, out) == (2, "")
    assert cause in err
    assert "Traceback" not in err


def test_a_file_that_fails_to_load_names_the_line(cli, rule_file):
    status, _, err = cli("check", rule_file("pass\n1 / 0\ndef other():"))
    assert status == 2
    assert "mine.py, line 5: ZeroDivisionError" in err


def test_a_rule_that_prints_does_not_spoil_the_json(cli, rule_file):
    rule = rule_file("os.write(1, b'noise'); print(k); k = 0")
    status, out, _ = cli("check", rule, "--axiom", "feasibility", "--format", "json")
    assert (status, json.loads(out)["results"][0]["status"]) == (1, "violated")


def test_a_users_axioms_py_does_not_shadow_ours(rule_file, tmp_path):
    rule = rule_file("k = 0", "axioms.py")
    run = [sys.executable, "-m", "fairaxioms", "check", "--axiom", "feasibility"]
    assert subprocess.run([*run, rule], capture_output=True).returncode == 1
    clash = subprocess.run([*run, "axioms:rule"], capture_output=True, text=True)
    assert clash.returncode == 2
    assert "same name as the package 'axioms'" in clash.stderr


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("os._exit(0)", "ended the whole process"),
        ("ctypes.string_at(0)", "ended the whole process"),
        ("sum(range(10**15))", "did not answer within 0.2 s"),
    ],
)
def test_a_rule_that_takes_its_process_down_is_an_error(cli, rule_file, body, cause):
    status, out, _ = cli("check", rule_file(body), "--timeout", "0.2", "--format", "json")
    error, *others = json.loads(out)["results"]
    assert (status, error["status"]) == (1, "error")
    assert cause in error["reason"]
    assert len(error["counterexample"]["runs"][0]["buckets"]) == 2
    assert {other["status"] for other in others} == {"unknown"}
    assert "_exit" in body or 'mine.py", line 4' in error["traceback"]


def test_ctrl_c_prints_what_was_found(tmp_path):
    source = """
        import sys
        from allocators import greedy

        said = []

        def rule(instance, k):
            if len(instance.groups) == 5 and not said:
                said.append(True)
                print("far enough", file=sys.stderr, flush=True)
            return greedy(instance, k)
    """
    (tmp_path / "slow.py").write_text(textwrap.dedent(source))
    command = [sys.executable, "-m", "fairaxioms", "check", "slow.py:rule", "--format", "json"]
    command += ["--axiom", "feasibility", *EO, "--effort", "thorough"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    restore = lambda: signal.signal(signal.SIGINT, signal.default_int_handler)  # noqa: E731
    with subprocess.Popen(command, cwd=tmp_path, preexec_fn=restore, **pipes) as process:
        process.stderr.readline()
        process.send_signal(signal.SIGINT)
        document = json.loads(process.communicate()[0])
    assert (process.returncode, document["interrupted"]) == (1, True)
    assert [result["status"] for result in document["results"]][:2] == ["unknown", "violated"]


def test_workers_can_run_a_rule_from_a_file(cli):
    arguments = ("check", f"{EXAMPLES / 'my_rule.py'}:quota", *EO, "--format", "json")
    assert cli(*arguments, "--jobs", "2")[:2] == cli(*arguments)[:2]


def test_replay_says_still_violated_or_that_the_case_passes(cli, tmp_path):
    report = tmp_path / "report.json"
    cli("check", "eo_mixture", "--axiom", "consistency", "--format", "json", "--output", report)
    status, out, _ = cli("replay", report)
    assert (status, "still violated" in out) == (1, True)
    status, out, _ = cli("replay", report, "greedy")
    assert (status, out.splitlines()[0]) == (0, "greedy  consistency  this case passes")
    assert "may still fail on other cases" in out
    assert "fixed" not in out + cli("replay", report, "greedy", "--format", "json")[1]


def test_replay_needs_the_users_own_rule_and_axiom(cli, rule_file):
    rule = rule_file("k = k if k < 2 else 0")
    own = ("--axiom", f"{EXAMPLES / 'my_axiom.py'}:groups_gain")
    assert cli("check", rule, *own, "--saved", "saved.json")[0] == 1
    assert cli("replay", "saved.json")[0] == 2
    assert cli("replay", "saved.json", rule)[0] == 2
    assert cli("replay", "saved.json", rule, *own)[0] == 1


def test_an_audit_names_the_people(cli, tmp_path):
    table = tmp_path / "people.csv"
    table.write_text("id,group,score\nx1,A,0.5\nx2,A,0\nx3,B,0\n")
    arguments = ("check", "eo_ranked", "--data", table, "-k", "1")
    status, out, _ = cli(*arguments, "--axiom", "population_monotonicity")
    assert status == 0
    assert "leaving: row 3 (x2)" in out
    assert "share 3/4, then 1/2: row 2 (x1)" in out
    results = json.loads(cli(*arguments, "--format", "json")[1])["results"]
    assert [party["rows"] for party in results[-1]["people"]] == [[3], [2]]


def test_help_imports_nothing_heavy():
    heavy = "{'sympy', 'numpy', 'polars', 'matplotlib', 'z3', 'hypothesis', 'flint', 'axioms'}"
    code = f"import sys, fairaxioms.cli as c; c.build_app(); print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_the_pasted_test_imports_the_name_that_was_typed(cli, tmp_path):
    package = tmp_path / "lending"
    package.mkdir()
    (package / "__init__.py").touch()
    (package / "policy.py").write_text(
        "from functools import partial\n"
        "def flat(instance, k, share): return [share] * len(instance.buckets)\n"
        "nobody = partial(flat, share=0)\n"
    )
    status, out, _ = cli("check", f"{package / 'policy.py'}:nobody", "--axiom", "feasibility")
    assert status == 1
    assert "from lending.policy import nobody" in out


def test_a_group_looked_up_by_name_suggests_labels(cli, rule_file):
    status, out, _ = cli("check", rule_file("instance.buckets_of('women')"), *QUICK)
    assert status == 1
    assert "--label" in out


def test_replay_can_require_that_a_case_still_fails(cli, tmp_path):
    saved, expect = tmp_path / "saved.json", ("--expect-violated", "equalized_odds")
    cli("check", "greedy", *EO, "--saved", saved)
    assert cli("replay", saved, *expect)[0] == 0
    status, out, _ = cli("replay", saved, "uniform", *expect)
    assert (status, "passes, BUT a violation was expected" in out) == (1, True)


def test_the_version(cli):
    from axioms import __version__

    assert cli("--version")[:2] == (0, f"fairaxioms {__version__}\n")


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("check gre", "greedy"), ("prove x --axiom con", "consistency"), ("draw --rule u", "uniform")],
)
def test_the_shell_completes_names(cli, monkeypatch, typed, offered):
    monkeypatch.setenv("_FAIRAXIOMS_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", f"fairaxioms {typed}")
    monkeypatch.setenv("COMP_CWORD", str(len(typed.split())))
    assert cli()[1].split() == [offered]
