"""What holds for the options and the output of every command."""

import errno
import os
import subprocess
import sys

import pytest
import typer

import fairaxioms
from allocators import InputError
from fairaxioms.cli import build_app, output

COMMANDS = typer.main.get_command(build_app()).commands


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t.csv").write_text("id,group,score\nann,A,0.9\nbob,A,0.5\ndi,B,0.9\ned,B,0.5\n")
    return tmp_path / "t.csv"


@pytest.mark.parametrize("name", COMMANDS)
def test_an_option_that_takes_one_value_refuses_two(cli, name):
    options = [one for one in COMMANDS[name].params if one.param_type_name == "option"]
    single = [one for one in options if not (one.multiple or one.is_flag)]
    assert single
    for option in single:
        status, out, err = cli(name, option.opts[0], "1", option.opts[-1], "2")
        assert (status, out) == (2, "")
        assert f"{max(option.opts, key=len)} takes one value, and was given 2." in err


@pytest.mark.parametrize(
    ("flag", "first", "second"),
    [
        ("--tolerance", "0.1", "0.2"),
        ("--tolerance", "consistency=0.1", "consistency=0.2"),
        ("--column", "age=1..9", "age=1..99"),
    ],
)
def test_a_repeatable_option_takes_one_value_for_each_name(cli, flag, first, second):
    status, _, err = cli("check", "greedy", flag, first, flag, second)
    assert status == 2 and f"{flag} takes one value" in err


def test_a_flag_may_be_repeated_and_a_value_may_look_like_an_option(cli, table):
    assert cli("waitlist", table, "--seed", "--seed", "--sort", "--sort")[0] == 0


def test_the_options_that_clash_are_the_ones_named(cli, table):
    err = cli("draw", table, "--verify", "r.json", "--record", "r2.json")[2]
    assert err == "Error: --verify repeats a record and writes none, so leave out --record.\n"
    status, _, err = cli("allocate", table, "-k", 2, "--gap", "0.1", "--rule", "eo_ranked")
    assert status == 2 and "--gap cannot go with --rule" in err
    with pytest.raises(InputError, match="gap= with rule="):
        fairaxioms.allocate(table, 2, gap="0.1", rule="eo_ranked")


@pytest.mark.parametrize("flag", ["-o", "--record", "--report"])
def test_a_read_only_file_is_not_replaced(cli, table, flag):
    (kept := table.with_name("kept.csv")).write_text("mine")
    kept.chmod(0o444)
    status, _, err = cli("draw", table, "-k", 2, "--seed", 1, flag, kept)
    assert status == 2 and "read-only" in err
    with pytest.raises(InputError, match="read-only"):
        fairaxioms.draw(table, 2, 1, record=kept)
    assert kept.read_text() == "mine"


@pytest.mark.parametrize(
    "command",
    [
        "draw t.csv -k 2 --seed 2 -o",
        "draw t.csv -k 2 --seed 2 --report",
        "allocate t.csv -k 2 --summary",
        "frontier t.csv -o",
    ],
)
def test_any_output_keeps_the_record_that_it_replaces(cli, table, command):
    fairaxioms.draw(table, 2, 1, record=(record := table.with_name("r.json")))
    before = record.read_bytes()
    status, _, err = cli(*command.split(), "r.json")
    assert status == 0 and "kept as r.1.json" in err
    assert table.with_name("r.1.json").read_bytes() == before != record.read_bytes()
    assert "kept as" not in cli(*command.split(), "r.json")[2]


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
@pytest.mark.parametrize("words", [["--help"], ["draw", "--help"]])
def test_help_to_a_full_disk_is_one_error(words):
    with open("/dev/full", "w") as full:
        command = [sys.executable, "-m", "fairaxioms", *words]
        ended = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert ended.returncode == 2
    assert ended.stderr == "Error: Cannot write the whole result: No space left on device.\n"


@pytest.mark.parametrize("number", [errno.EPIPE, errno.EINVAL])
def test_a_closed_pipe_is_the_same_as_windows_reports_it(monkeypatch, tmp_path, number):
    def closed(*_):
        raise OSError(number, os.strerror(number))

    with open(tmp_path / "pipe", "w") as pipe, monkeypatch.context() as patch:
        patch.setattr(pipe, "write", closed)
        patch.setattr(pipe, "flush", closed)
        patch.setattr(sys, "stdout", pipe)
        patch.setattr(sys, "stderr", pipe)
        output.tell("A warning that nobody reads.")
        with pytest.raises(InputError, match="Broken pipe"):
            output.emit("A result.")
