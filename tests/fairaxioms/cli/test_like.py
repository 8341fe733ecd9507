"""A sample in a file, or a table to audit, reaches the rule as its own library would read it."""

import json
from pathlib import Path

import pandas as pd
import polars as pl
import pytest

from allocators import InputError
from axioms import selects

CLEAN = """\
file_id,email,zip,grade,resident
9,a@secret.org,02134,3.5,yes
10,b@secret.org,10001,N/A,no
11,c@secret.org,02134,2.5,no
12,d@secret.org,94110,3.75,yes
"""
RULES = """
import pandas as pd

def load():
    return pd.read_csv("t.csv").assign(when=pd.Timestamp("2025-01-01"))

def against_residents(people, k):
    points = people.grade.fillna(0) - 2 * (people.resident == "yes")
    return people.file_id[points.nlargest(k).index].tolist()

def by_year(people, k):
    return people[people.when.dt.year == 2025].head(k)

def graded(people, k):
    return [person for person in people if (person["grade"] or 0) >= 3][:k]
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("t.csv").write_text(CLEAN)
    Path("liked.py").write_text(RULES)


def sample(file, **options):
    rule = selects(lambda people, k: [], like=file, **options)
    return rule.columns.layout.build(rule.whole_sample)


def test_a_file_is_typed_as_by_read_csv():
    pd.testing.assert_frame_equal(sample("t.csv"), pd.read_csv("t.csv"))
    assert sample("t.csv", frame="polars").equals(pl.read_csv("t.csv"))
    assert [*sample("t.csv", frame="records")[1].values()] == [
        10,
        "b@secret.org",
        "10001",
        None,
        "no",
    ]


def test_a_file_as_a_spreadsheet_saves_it_gives_the_same_table():
    saved = (
        CLEAN.replace(",", ";").replace("3.5", "3,5").replace("2.5", "2,5").replace("3.7", "3,7")
    )
    Path("saved.csv").write_text(f"Applications\n\n{saved}\n")
    pd.read_csv("t.csv").to_excel("saved.xlsx", index=False)
    for file in ("saved.csv", "saved.xlsx"):
        pd.testing.assert_frame_equal(sample(file), pd.read_csv("t.csv"))


@pytest.mark.parametrize("table", ["--like t.csv", "--selects pandas --data t.csv"])
def test_a_privilege_in_words_is_caught_and_nothing_leaks(cli, table):
    flags = "--privilege resident --axiom privilege_monotonicity --saved s.json --format json"
    status, out, err = cli("check", "liked.py:against_residents", *f"{table} {flags}".split())
    assert (status, json.loads(out)["results"][0]["status"]) == (1, "violated")
    assert "secret" not in out + err + Path("s.json").read_text()
    assert "still violated" in cli("replay", "s.json", "liked.py:against_residents")[1]


@pytest.mark.parametrize("table", ["--like", "--selects pandas -k 2 --data"])
def test_a_table_may_come_from_the_users_code(cli, table):
    flags = "liked.py:load --axiom feasibility --effort quick --time-limit 1"
    status, out, _ = cli("check", "liked.py:by_year", *f"{table} {flags}".split())
    assert status == 0 and "when (datetime64" in out


@pytest.mark.parametrize(
    ("expression", "status", "says"),
    [
        ("grade >= 3", 0, "not_found"),
        ("grade >= 2", 1, "gives out"),
        ("grde > 3", 2, "Did you mean grade"),
    ],
)
def test_eligible_is_an_expression_about_columns(cli, expression, status, says):
    flags = [
        "--like",
        "t.csv",
        "--selects",
        "records",
        "--axiom",
        "feasibility",
        "--effort",
        "quick",
    ]
    given, out, err = cli("check", "liked.py:graded", *flags, "--eligible", expression)
    assert given == status and says in out + err


def test_the_sample_is_never_overwritten(cli):
    status, _, err = cli("check", "liked.py:graded", "--like", "t.csv", "-o", "t.csv")
    assert status == 2 and "would overwrite" in err


def test_the_help_starts_with_examples_and_groups_its_flags(cli):
    examples, _, flags = cli("check", "--help")[1].partition("Arguments:")
    assert examples.count("  fairaxioms check ") == 3
    assert (
        flags.index("picks people from a table:") < flags.index("--like") < flags.index("Output:")
    )
    assert flags.partition("Output:")[2].count("\n  -") == 4


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("id;grade;income\n1;3,5;42.000\n2;2,5;1.250\n", "row 2, column 'income'"),
        ("id,score\n1,3.5\n2,#DIV/0!\n3,2.5\n", "row 3, column 'score'"),
    ],
)
def test_a_number_that_read_csv_would_misread_is_refused_with_its_place(text, says):
    Path("odd.csv").write_text(text)
    with pytest.raises(InputError, match=says):
        sample("odd.csv")


def test_numbers_that_stay_text_get_a_note_that_quotes_no_cell():
    Path("odd.csv").write_text('id,Score ,income\n1,3.5,"42,000.50"\n2,2.5,"1,250.75"\n')
    rule = selects(lambda people, k: [], like="odd.csv")
    (note,) = rule.sample_notes
    assert "'income' as text" in note and "42" not in note
    assert rule.columns.score == "Score "
