"""Whatever a user's code does, a command says so, loses nothing and leaves nothing behind."""

import importlib
import json
import os
import pickle
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pytest

from axioms.subjects.faults import RuleFault
from fairaxioms.jobs import watch
from fairaxioms.jobs.supervisor import Supervisor

TABLE = "id,group,score\na,A,0.5\nb,B,0.25\n"
FEASIBILITY = ("--axiom", "feasibility", "--effort", "quick")
IN_C = "sum(range(10**15))"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("t.csv").write_text(TABLE)


def rule(body="pass", *, on_import="pass"):
    Path("mine.py").write_text(
        "import os, subprocess, sys, time\n"
        "from axioms import at_least, axiom\n"
        f"{on_import}\n"
        "def rule(instance, k):\n"
        f"    {body}\n"
        "    return [k / instance.size for _ in instance.buckets]\n"
        "@axiom\n"
        "def own(run):\n"
        f"    {body}\n"
        "    yield at_least(0, 1)\n"
    )
    return "mine.py:rule"


def test_a_rule_may_move_to_another_folder_and_the_users_files_stay_put(cli):
    Path("elsewhere").mkdir()
    Path("elsewhere/t.csv").write_text("id,group,score\nz,Z,1\n")
    mine = rule("assert os.getcwd().endswith('elsewhere')", on_import="os.chdir('elsewhere')")
    status, _, _ = cli("draw", "t.csv", "-k", 1, "--seed", 0, "--rule", mine, "-o", "out.csv")
    assert (status, Path("out.csv").read_text().count("1/2")) == (0, 2)
    own = ("--axiom", "mine.py:own")
    assert cli("check", mine, *own, "--saved", "saved.json")[0] == 1
    assert "still violated" in cli("replay", "saved.json", mine, *own)[1]
    assert os.listdir("elsewhere") == ["t.csv"]


def test_writes_to_descriptors_stay_out_of_the_table(cli):
    noise = "os.write(1, b'banner'); os.system('echo banner'); os.closerange(3, 100)"
    status, out, err = cli("allocate", "t.csv", "-k", 1, "--rule", rule(noise, on_import=noise))
    assert (status, out.splitlines()[1]) == (0, "a,A,0.5,0.5,1/2")
    assert ("banner" in out, err.count("banner")) == (False, 4)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("os._exit(0)", "The rule ended the process (status 0)"),
        ("os.abort()", "The rule ended the process (SIGABRT)"),
        ("subprocess.Popen(['sleep', '60'], close_fds=False); os._exit(3)", "(status 3)"),
        (IN_C, 'mine.py", line 5'),
    ],
)
def test_a_rule_that_never_answers_gives_nobody_anything(cli, body, words):
    timeout = ("--timeout", 0.2) if body == IN_C else ()
    status, out, err = cli("allocate", "t.csv", "-k", 1, "--rule", rule(body), *timeout)
    assert (status, out) == (1, "")
    assert words in err


@pytest.mark.parametrize(
    ("code", "arguments", "words"),
    [
        ({"on_import": "time.sleep(60)"}, ["mine.py:rule"], "Loading mine.py did not finish"),
        (
            {"on_import": "os._exit(0)"},
            ["greedy", "--domain", "mine.py:d"],
            "Loading mine.py ended",
        ),
        ({"body": "os._exit(0)"}, ["greedy", "--axiom", "mine.py:own"], "Your code ended"),
        ({"body": "sys.exit(0)"}, ["greedy", "--axiom", "mine.py:own"], "tried to exit"),
        ({"body": "time.sleep(60)"}, ["greedy", "--axiom", "mine.py:own"], "line 9 in own"),
    ],
)
def test_a_users_other_code_is_watched_too(cli, monkeypatch, code, arguments, words):
    monkeypatch.setattr(watch, "_LEAST_SECONDS_TO_LOAD", 1)
    rule(**code)
    status, out, err = cli("check", *arguments, "--timeout", 0.5)
    assert (status, out) == (2, "")
    assert words in err


def test_a_crash_is_shrunk(cli):
    body = "instance.size > 40 and os._exit(1)"
    status, out, _ = cli("check", rule(body), *FEASIBILITY, "--format", "json")
    (run,) = json.loads(out)["results"][0]["counterexample"]["runs"]
    assert (status, sum(int(bucket["size"]) for bucket in run["buckets"]) < 1000) == (1, True)


def test_each_violation_of_a_named_rule_is_told_once_as_it_is_found(cli):
    status, out, err = cli("check", rule(), "--axiom", "mine.py:own", *FEASIBILITY)
    (note,) = err.splitlines()
    assert note.startswith("Found: rule breaks own with ")
    assert (status, "Found" in out) == (1, False)
    assert cli("check", "--axiom", "equalized_odds", "--time-limit", 0.1)[2] == ""


WORKER = """
import pickle, sys, time
from allocators import Instance
log = pickle.load(sys.stdin.buffer)
from allocators import greedy; from axioms.kinds import kind_of; log.examining(kind_of(greedy))
log.starting(Instance({"A": {1: 1}}), 1)
print(flush=True)
time.sleep(60)
"""


def with_a_worker_in_a_call(log, progress, killed, then_exit=False):
    pipe = subprocess.PIPE
    worker = subprocess.Popen([sys.executable, "-c", WORKER], stdin=pipe, stdout=pipe)
    with worker.stdin:
        pickle.dump(log, worker.stdin)
    worker.stdout.readline()
    if killed:
        worker.kill()  # Nobody waits for it, so its pid lingers.
    if then_exit:
        os._exit(3)
    time.sleep(1.5)
    return "finished"


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot tell a dead worker")
def test_only_a_living_worker_can_hang(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent)
    task = importlib.import_module("test_supervision").with_a_worker_in_a_call
    with Supervisor() as supervisor:
        limits = watch.Timeouts(call=0.7, grace=0)
        run = partial(supervisor.run, task, code=[], limits=limits, always_in_child=True)
        assert run(True) == "finished"
        with pytest.raises(RuleFault, match=r"0\.7 s"):
            run(False)
        with pytest.raises(watch.LostChildError, match="status 3"):
            run(True, True)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] != "Z"
    except OSError:
        return False


@pytest.mark.skipif(sys.platform != "linux", reason="looks for processes in /proc")
@pytest.mark.parametrize(
    ("command", "number", "status", "words"),
    [
        ("check mine.py:rule", signal.SIGTERM, 143, "Interrupted by SIGTERM."),
        ("prove mine.py:rule", signal.SIGHUP, 129, "Interrupted by SIGHUP."),
        ("check mine.py:rule", signal.SIGKILL, -9, ""),
        ("allocate t.csv -k 1 --rule mine.py:rule -o out.csv", signal.SIGINT, 130, "Ctrl-C"),
    ],
)
def test_a_signal_leaves_nothing_behind(tmp_path, command, number, status, words):
    helper = "subprocess.Popen(['sleep', '60']).pid"
    rule(f"os.write(2, b'%d %d%c' % (os.getpid(), {helper}, 10)); time.sleep(60)")
    (temporary := tmp_path / "temporary").mkdir()
    with subprocess.Popen(
        [sys.executable, "-m", "fairaxioms", *command.split()],
        env=os.environ | {"TMPDIR": str(temporary)},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: [signal.signal(n, signal.SIG_DFL) for n in (1, 2, 15)],
    ) as process:
        pids = process.stderr.readline().split()
        assert all(map(is_running, pids)) and os.listdir(temporary)
        process.send_signal(number)
        assert words in process.stderr.read()
    assert process.returncode == status
    deadline = time.monotonic() + 10
    while os.listdir(temporary) and time.monotonic() < deadline:
        time.sleep(0.02)
    assert not (any(map(is_running, pids)) or os.listdir(temporary) or Path("out.csv").exists())


def test_ctrl_c_in_the_audit_of_a_report_writes_nothing(cli, monkeypatch):
    from axioms.engine import plan

    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(plan, "for_audit", interrupt)
    assert cli("allocate", "t.csv", "-k", 1, "--report", "page.html")[:2] == (130, "")
    assert os.listdir() == ["t.csv"]
