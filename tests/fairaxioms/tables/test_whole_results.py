"""A result is whole or there is an error, and writing it loses nothing."""

import json
import os
import subprocess
import sys

import pytest

import fairaxioms
from allocators import InputError

resource = pytest.importorskip("resource")


@pytest.fixture
def long_draw(save):
    path = save("group,score\n" + "A,0.75\nA,0.25\n" * 5000)
    return [sys.executable, "-m", "fairaxioms", "draw", path, "-k", "9", "--seed", "1"]


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_full_disk_is_an_error(long_draw, tmp_path, unbuffered):
    with open(tmp_path / "out.csv", "wb") as output:
        done = subprocess.run(
            long_draw,
            stdout=output,
            stderr=subprocess.PIPE,
            text=True,
            env=os.environ | {"PYTHONUNBUFFERED": unbuffered, "PYTHONDONTWRITEBYTECODE": "1"},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)),
        )
    assert done.returncode == 2
    assert done.stderr.splitlines()[-1].startswith("Error: Cannot write the whole result")


def test_the_record_is_there_before_any_winner_is_seen(long_draw, tmp_path):
    command, pipe = [*long_draw, "--record", tmp_path / "r.json"], subprocess.PIPE
    with subprocess.Popen(command, stdout=pipe, stderr=pipe) as process:
        process.stdout.readline()
        assert (tmp_path / "r.json").exists()
        process.stdout.close()
        assert b"Traceback" not in process.stderr.read()
    assert process.returncode == 2


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_no_record_means_no_winners(refused, t, tmp_path):
    refused("draw", t, "-k", 3, "--seed", 1, "--record", "/dev/full", "-o", tmp_path / "out.csv")
    assert not (tmp_path / "out.csv").exists()


def test_an_earlier_record_is_kept(run, t, tmp_path):
    record = tmp_path / "r.json"
    for seed in (1, 1):
        assert "earlier" not in run("draw", t, "-k", 3, "--seed", seed, "--record", record)[1]
    assert "r.1.json" in run("waitlist", t, "--seed", 2, "--record", record)[1]
    with pytest.warns(fairaxioms.TableWarning, match=r"kept as .*r\.2\.json"):
        fairaxioms.draw(t, 3, 3, record=record)
    names = ("r.1.json", "r.2.json", "r.json")
    assert [json.loads((tmp_path / name).read_text())["seed"] for name in names] == [1, 2, 3]


@pytest.mark.parametrize("flag", ["-o", "--record", "--report"])
def test_the_code_of_a_rule_is_not_overwritten(refused, t, save, flag):
    code = save("from allocators import uniform as rule", "mymod.py")
    assert "overwrite" in refused(
        "draw", t, "-k", 1, "--seed", 0, "--rule", "mymod:rule", flag, code
    )
    with pytest.raises(InputError, match="overwrite"):
        fairaxioms.draw(t, 1, 0, record=code)


def test_an_endless_record_is_refused(refused, t):
    assert "50,000,000" in refused("draw", t, "--verify", "/dev/zero")
