"""`allocate` with a method that apportions."""

import json
import warnings

import pandas as pd
import polars as pl
import pytest

import fairaxioms
from allocators import InputError
from allocators.apportionment import dhondt

HAMILTON = ("-k", 20, "--rule", "hamilton")
NAMES, SEATS = ["A", "B", "C", "D"], ["9", "6", "4", "1"]
CLEAN = "name,size\nA,1204310\nB,736000\nC,512877\nD,96452\n"


def test_the_census_gives_the_house(run, data_folder):
    file = data_folder / "census" / "apportionment-2020.csv"
    table, err = run(
        "allocate", file, "-k", 435, "--rule", "Huntington-Hill", "--size", "population"
    )
    assert table["seats"] == table["input_seats"]
    assert "huntington_hill divided 435 seats among 50 parties." in err


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        'name,size\nA,"1,204,310"\nB,"736,000"\nC,"512,877"\nD,"96,452"\n',
        'name,size\nA,"120,431"\nB,"73,000"\nC,"51,287"\nD,"9,645"\n',
        "name;size\nA;1.204.310\nB;736.000\nC;512.877\nD;96.452\n",
        "Table 1\n\nName\tSize\nA\t1 204 310\n\nB\t736 000\nC\t512 877\nD\t96 452\n",
        "name,size\nA,1204310000000\nB,736000000000\nC,512877000000\nD,96452000000\n",
        "sex,name,size\nTotal,A,1204310\nTotal,B,736000\nTotal,C,512877\nTotal,D,96452\n",
    ],
)
def test_sizes_as_people_write_them(run, save, content):
    table, err = run("allocate", save(content), *HAMILTON)
    assert (table["seats"], "Warning" in err) == (SEATS, False)


@pytest.mark.parametrize(
    ("content", "row"),
    [
        (CLEAN + "Total,2549639\n", 6),
        (CLEAN + 'TOTAL APPORTIONMENT POPULATION1,"2,549,639"\n', 6),
        (CLEAN.replace("A,", "U.S. total,2549639\nA,"), 2),
    ],
)
def test_a_row_of_totals_is_left_out(run, save, content, row):
    table, err = run("allocate", save(content), *HAMILTON)
    assert (table["name"], table["seats"]) == (NAMES, SEATS)
    assert f"row {row} is a row of totals, and was left out" in err


def test_parties_that_only_resemble_totals_are_kept(run, save):
    table, err = run("allocate", save("name,size\nA,500\nTotal Oil,300\nC,200\nD,0\n"), *HAMILTON)
    assert table["seats"] == ["10", "6", "4", "0"]
    assert "the size of 'A' is the sum of all the others" in err


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("name,size\nA,3\nB,-2\n", "row 3, column 'size': a size is a whole number from 0 up"),
        ("name,size\nA,3\nB,2.5\n", "row 3, column 'size': a size is a whole number from 0 up"),
        ("name,size\nA,3\nB,\n", "row 3, column 'size': the value is missing"),
        ("name,size\nA,3\nB,many\n", "row 3, column 'size': 'many' is not"),
        ("name,size\nA,3\nB,1.234\n", "row 3, column 'size': 1.234 could mean 1234"),
        ("name,size\nA,0\nB,0\n", "every size is 0"),
        ("name,size\nA,3\nB,2\n a ,4\n", "row 4, column 'name': the name 'a' is also in row 2"),
        ("name,size\nA,3\n,2\n", "row 3, column 'name': the name is missing"),
        ("name,votes\nA,3\n", "Name it with --size"),
        (CLEAN + "Total,2549640\n", "its size is 2,549,640, and the others add up to 2,549,639"),
        (CLEAN + "Total,4\n", "row 6 looks like a row of totals"),
        (CLEAN + "United States,2549639\n", "row 6: the size of 'United States' is the sum"),
    ],
)
def test_a_bad_table_gets_one_error_with_the_place(cli, save, content, words):
    status, out, err = cli("allocate", save(content), *HAMILTON)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert words in err


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        *(
            (("-k", k, "--rule", "adams"), "k is a whole number of seats")
            for k in ("1.000", "1,000", "2.5", "-1", "10%", "1" * 19)
        ),
        (("-k", 3, "--size", "size"), "--size needs --rule"),
        (("-k", 3, "--size", "size", "--rule", "hamiltn"), "Did you mean 'hamilton'"),
        ((*HAMILTON, "--gap", "0", "--group", "name"), "leave out --gap and --group"),
        ((*HAMILTON, "--report", "page.html"), "leave out --report"),
    ],
)
def test_bad_options(cli, save, arguments, words):
    status, _, err = cli("allocate", save(CLEAN), *arguments)
    assert status == 2
    assert words in err


def test_the_column_of_names(cli, run, save):
    file = save("code,region,town,size\n1,N,a,4\n2,N,A,1\n")
    assert "column 'region': the name 'N' is also" in cli("allocate", file, *HAMILTON)[2]
    assert "the name 'A' is also" in cli("allocate", file, *HAMILTON, "--id", "town")[2]
    table, _ = run("allocate", file, *HAMILTON, "--id", "town", "--exact-labels")
    assert table["seats"] == ["16", "4"]
    assert run("allocate", save("year,size\n9,4\n9,1\n"), *HAMILTON)[0]["seats"] == ["16", "4"]
    assert "the name '9' is also" in cli("allocate", save("id,size\n9,4\n9,1\n"), *HAMILTON)[2]


def test_a_tie_that_the_order_decides_is_named(run, save):
    table, err = run("allocate", save("name,size\nA,1\nB,5\nC,1\nD,1\n"), *HAMILTON)
    assert table["seats"] == ["3", "13", "2", "2"]
    assert "the earlier rows won a tie: 'A', 'C' and 'D'" in err


def test_output_files(cli, run, save, tmp_path):
    file = save(CLEAN + "Total,2549639\n")
    assert cli("allocate", file, *HAMILTON, "-o", file)[0] == 2
    sheet, summary = tmp_path / "seats.xlsx", tmp_path / "summary.json"
    assert cli("allocate", file, *HAMILTON, "-o", sheet, "--summary", summary)[0] == 0
    assert json.loads(summary.read_text())["parties"] == 4
    printed = json.loads(cli("allocate", sheet, *HAMILTON, "--format", "json")[1])
    assert (printed["rule"], printed["k"]) == ("hamilton", "20")
    assert printed["rows"][0] == {"name": "A", "size": "1204310", "input_seats": "9", "seats": 9}


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame])
def test_a_frame_comes_back_with_seats(kind):
    frame = kind({"list": ["Total", "A", "B", "C"], "votes": [86, 53, 24, 9]})
    with pytest.warns(fairaxioms.TableWarning, match="row 1 is a row of totals"):
        result = fairaxioms.allocate(frame, 7, rule=dhondt, size="votes")
    assert type(result) is kind
    assert (list(result["list"]), list(result["seats"])) == (["A", "B", "C"], [5, 2, 0])
    with pytest.raises(InputError, match="leave out --min-group"):
        fairaxioms.allocate(frame, 7, rule="dhondt", size="votes", min_group=2)
    with pytest.raises(InputError, match="use it with allocate"):
        fairaxioms.waitlist(frame, 1, rule=dhondt)


def test_seats_follow_a_pandas_index():
    frame = pd.DataFrame({"size": [9, 53, 24]}, index=[2, 0, 1])
    with warnings.catch_warnings(action="error"):
        result = fairaxioms.allocate(frame, 7, rule="dhondt")
    assert result["seats"].to_dict() == {2: 0, 0: 5, 1: 2}
