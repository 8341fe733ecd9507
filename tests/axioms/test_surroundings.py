"""Where libraries lie, and the debuggers, pytest plugins and systems that a check runs under."""

import json
import os
import pdb
import runpy
import shutil
import subprocess
import sys
import time
from bdb import BdbQuit
from concurrent.futures import ThreadPoolExecutor
from io import StringIO
from pathlib import Path

import pytest

import axioms
from allocators import InputError, Instance, greedy, uniform
from axioms import check, command, exists, replay

ONE_CASE = {"axioms": ["feasibility"], "instance": Instance({"A": {1: 1}, "B": {0: 1}}), "k": 1}
LIBRARY = """
def share(instance, k):
    if k < 0:
        raise ValueError
    return k / instance.size
"""
RULE = """
import neighbour, some_library

def rule(instance, k):
    neighbour.share(instance, k)
    return [some_library.share(instance, k)] * len(instance.buckets)
"""


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def unreached(file):
    rule = runpy.run_path(str(file))["rule"]
    (result,) = check(rule, axioms=["feasibility"], effort="quick")
    assert result.status == "not_found"
    return {Path(name).name: lines for name, lines in result.unreached}


@pytest.mark.parametrize(
    ("folder", "recorded"),
    [
        (".venv/lib/python3.12/site-packages", False),
        ("../home/.local/lib/python3.12/site-packages", False),
        ("../usr/lib/python3/dist-packages", False),
        ("vendor", True),
        (".", True),
    ],
)
@pytest.mark.usefixtures("brief")
def test_a_library_is_not_the_users_code_wherever_it_lies(folder, recorded, tmp_path, monkeypatch):
    project = tmp_path / "project"
    write(project / "neighbour.py", LIBRARY)
    libraries = (project / folder).resolve()
    write(libraries / "some_library" / "__init__.py", LIBRARY)
    if recorded:
        write(libraries / "some_library-1.0.dist-info" / "RECORD", "some_library/__init__.py,,\n")
    for path in (project, libraries):
        monkeypatch.syspath_prepend(path)
    try:
        assert unreached(write(project / "rule.py", RULE)) == {"neighbour.py": (4,)}
    finally:
        del sys.modules["neighbour"], sys.modules["some_library"]


ANNOTATED = """
def rule(instance, k):
    def share(
        bucket: object,
        budget: object,
    ) -> object:
        if budget < 0:
            raise ValueError
        return budget / instance.size

    class Pair:
        first: int
        second: int

    ALIAS
    return [share(bucket, k) for bucket in instance.buckets]
"""


def test_annotations_are_not_lines_to_reach(tmp_path, brief):
    alias = "type Row = tuple[\n        int,\n    ]" if sys.version_info >= (3, 14) else ""
    file = write(tmp_path / "rule.py", ANNOTATED.replace("ALIAS", alias))
    assert unreached(file) == {"rule.py": (8,)}


def stopping_once(*commands, then=uniform):
    """A rule that stops in pdb, where someone takes 0.4 s over each of these commands."""
    waiting = [True]

    class Keyboard(StringIO):
        def readline(self):
            time.sleep(0.4)
            return super().readline()

    def rule(instance, k):
        if waiting and waiting.pop():
            keyboard = Keyboard("".join(f"{line}\n" for line in commands))
            pdb.Pdb(stdin=keyboard, stdout=StringIO(), nosigint=True, readrc=False).set_trace()
        return then(instance, k)

    return rule


def test_a_pause_in_a_debugger_is_no_hang():
    assert check(stopping_once("p k", "continue"), timeout=0.3, **ONE_CASE).ok


def test_a_hang_after_a_pause_is_still_one():
    rule = stopping_once("continue", then=lambda instance, k: time.sleep(60))
    assert "did not answer within" in check(rule, timeout=0.2, **ONE_CASE).results[0].reason


def test_quitting_a_debugger_is_no_error_of_the_rule():
    with pytest.raises(BdbQuit):
        check(stopping_once("quit"), **ONE_CASE)


def test_the_command_line_passes_over_a_breakpoint(cli, tmp_path):
    source = "def rule(one, k):\n    breakpoint()\n    return [k / one.size] * len(one.buckets)\n"
    rule = f"{write(tmp_path / 'rule.py', source)}:rule"
    assert cli("check", rule, "--axiom", "feasibility", "--effort", "quick")[0] == 0


def test_the_command_line_refuses_a_debugger_in_one_message(cli, tmp_path):
    source = "import pdb\ndef rule(one, k):\n    pdb.set_trace()\n    return []\n"
    status, _, err = cli("check", f"{write(tmp_path / 'rule.py', source)}:rule")
    assert status == 2 and "Traceback" not in err


def run_pytest(folder, source, *options):
    write(folder / "test_it.py", source)
    paths = [str(Path(axioms.__file__).parents[1]), os.getenv("PYTHONPATH", "")]
    env = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST")}
    env |= {"PYTHONPATH": os.pathsep.join(paths), "TMPDIR": str(folder)}
    line = [sys.executable, "-m", "pytest", "-q", "--tb=short", *options]
    return subprocess.run(line, cwd=folder, env=env, capture_output=True, text=True).stdout


SLOW = """
import signal, sys
from allocators import uniform
from axioms import check
from axioms.testing import for_each_axiom

def out_of_time_when(moment):
    rung = []
    def rule(instance, k):
        if not rung and moment(k):
            rung.append(True)
            signal.raise_signal(signal.SIGALRM)
        return uniform(instance, k)
    return rule

def under_hypothesis(k):
    from hypothesis import currently_in_test_context
    return currently_in_test_context()

def test_check():
    check(out_of_time_when(lambda k: True), axioms=["feasibility"], effort="quick")

@for_each_axiom(out_of_time_when(under_hypothesis), axioms=["feasibility"], effort="quick")
def test_item(case):
    case.check()
"""


@pytest.mark.skipif(sys.platform == "win32", reason="There pytest-timeout ends the process.")
def test_a_timeout_of_pytest_fails_the_test_and_is_not_blamed_on_the_rule(tmp_path):
    pytest.importorskip("pytest_timeout")
    out = run_pytest(tmp_path, SLOW, "--timeout=100")
    assert "2 failed" in out and out.count("E   Failed: Timeout") == 2
    assert "The rule raised" not in out


RAISING = """
from allocators import Instance, greedy
from axioms.testing import for_each_axiom

PEOPLE = Instance({"A": {1: 1, 0: 1}, "B": {1: 1}})

def always(instance, k):
    return 1 / 0

def sometimes(instance, k):
    return greedy(instance, k) if k else 1 / 0

@for_each_axiom(always, instance=PEOPLE, axioms=["feasibility", "consistency", "score_order"])
def test_always(case):
    case.check()

@for_each_axiom(sometimes, instance=PEOPLE, axioms=["feasibility", "score_order"])
def test_sometimes(case):
    case.check()
"""


def test_one_bug_is_one_failure_under_xdist(tmp_path):
    out = run_pytest(tmp_path, RAISING, "-n", "2")
    assert "2 failed, 1 passed, 2 skipped" in out
    assert out.count("FAILED test_it.py::test_always") == 1


@pytest.mark.parametrize(
    ("system", "line", "program"),
    [
        ("win32", r"C:\R\bin\Rscript.exe rules\new.R", r"C:\R\bin\Rscript.exe"),
        ("win32", r'"C:\Program Files\R\Rscript.exe" new.R', r"C:\Program Files\R\Rscript.exe"),
        ("win32", r'"\\server\C# rules\pick.exe"', r"\\server\C# rules\pick.exe"),
        ("linux", r"my\ rules/#1 new.R", "my rules/#1"),
    ],
)
def test_a_backslash_in_a_command_means_what_the_system_says(system, line, program, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(InputError) as refusal:
        patch.setattr(sys, "platform", system)
        patch.setattr(shutil, "which", lambda name: None)
        command(line)
    assert f"no program {program!r}" in str(refusal.value)


def test_checks_that_save_at_once_lose_no_case(tmp_path):
    saved = tmp_path / "cases.json"

    def save(size):
        instance = Instance({"A": {1: size}, "B": {"1/2": 1}})
        check(greedy, axioms=["equalized_odds"], instance=instance, k=1, saved=saved)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(save, range(1, 17)))
    assert len(json.loads(saved.read_text())["results"]) == len(replay(saved).results) == 16


TESTS_A_TYPE = """
from allocators import Q
from axioms import at_least, axiom

@axiom
def needs_a_rare_share(run):
    share = run.shares[0]
    if run.k == 1 and not (type(share) is Q and share == Q(7, 13)):
        yield at_least(share, 2)
"""


def test_an_installed_axiom_gets_no_false_proof(tmp_path):
    names = runpy.run_path(str(write(tmp_path / "site-packages" / "mine.py", TESTS_A_TYPE)))
    assert exists([names["needs_a_rare_share"]], people=2).status == "unknown"
