"""Rules that apportion, on the command line."""

import json

import pytest

import fairaxioms

pytestmark = pytest.mark.usefixtures("brief")

QUICK = ("--effort", "quick")


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "votes.csv"
    path.write_text("party,votes\n<b>Greens,10\nReds,31\nBlues,32\nPirates,0\n")
    return path


def test_a_built_in_method_is_held_to_its_claims(cli):
    status, out, _ = cli("check", "Sainte-Lague", "--axiom", "upper_quota", *QUICK)
    assert status == 0
    assert "expected: the common divisor" in out


def test_an_expression_is_checked_and_replayed(cli, tmp_path):
    call, report = "{min(sizes): k}", tmp_path / "report.json"
    flags = ("--axiom", "size_order", "--format", "json", "-o", report)
    assert cli("check", "--apportions", "dict", "--call", call, *flags, *QUICK)[0] == 1
    (run,) = json.loads(report.read_text())["results"][0]["counterexample"]["runs"]
    assert run == {"k": "1", "sizes": {"A": "1", "B": "2"}, "seats": ["1", "0"]}
    status, out, _ = cli("replay", report, "--call", call)
    assert (status, "still violated" in out) == (1, True)


@pytest.mark.parametrize("command", ["check", "measure"])
def test_a_table_names_the_party_that_loses(cli, table, tmp_path, command):
    page = tmp_path / "page.html"
    flags = ("--size", "votes", "-k", 3, "--axiom", "resource_monotonicity", "--report", page)
    status, out, err = cli(command, "hamilton", "--data", table, *flags, *QUICK)
    assert status == 0
    assert "The seats of party <b>Greens fall from 1 to 0." in out
    assert "size of 0: 'Pirates'" in err
    assert "party &lt;b&gt;Greens fall from 1 to 0" in page.read_text()


def test_a_table_is_measured_from_python(table):
    with pytest.warns(fairaxioms.TableWarning):
        found = fairaxioms.measure(table, 3, rule="hamilton", size="votes")
    assert found["resource_monotonicity"].losers == 1


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("check adams --minimum 2 --data TABLE --size votes -k 5", "takes 6 seats"),
        ("check adams --data TABLE --size votes -k 1.000", "no separator"),
        ("check adams --data TABLE", "size"),
        ("check adams --size votes", "needs --data"),
        ("check adams --selects pandas", "--selects is not for a rule that apportions"),
        ("check adams --apportions tuple", "tuple"),
        ("check adams --axiom equalized_odds", "does not apply"),
        ("check greedy --apportions list", "does not divide seats"),
        ("check greedy --minimum 1", "add --apportions"),
        ("check greedy --axiom size_order", "rules that apportion"),
        ("check hamiltn", "hamilton"),
        ("check --apportions list", "Name the rule"),
        ("check --call sizes", "add --apportions"),
        ("prove adams", "people"),
    ],
)
def test_bad_input_gets_one_error(cli, table, words, message):
    status, out, err = cli(*(table if word == "TABLE" else word for word in words.split()))
    assert (status, out) == (2, "")
    assert message in err
