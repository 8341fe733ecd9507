import datetime
import io
import unicodedata
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest

from allocators import InputError, Instance, Q
from fairaxioms.population.loading import load_population
from fairaxioms.tables import limits, read_table

CLEAN = "id,group,score,count\n007,Zürich,0.75,1200\n008,Zürich,0.25,4\n009,Basel,0.5,3\n"
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
EXPECTED = Instance({"Zürich": {"3/4": 1200, "1/4": 4}, "Basel": {"1/2": 3}})

SAVED = {
    "clean": CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no final newline": CLEAN.strip(),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "utf-16 with tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows-1252": CLEAN.encode("cp1252"),
    "decomposed accent": CLEAN.replace("008,Zürich", unicodedata.normalize("NFD", "008,Zürich")),
    "bars": CLEAN.replace(",", "|"),
    "decimal commas": GERMAN,
    "thousands points": GERMAN.replace("1200", "1.200"),
    "thousands spaces": GERMAN.replace("1200", "1\N{NO-BREAK SPACE}200"),
    "thousands commas": CLEAN.replace("1200", '"1,200"'),
    "whole with a point": CLEAN.replace("1200", "1200.0"),
    "percent": GERMAN.replace("0,75", "75,0 %"),
    "exponent": CLEAN.replace("0.75", "7.5E-01"),
    "full-width digits": CLEAN.replace("0.5", "\uff10\uff0e\uff15"),
    "title": "Applicants, spring\n\n" + GERMAN,
    "padded title": "Applicants by group,,,\nScore,,,\n,,,\n" + CLEAN,
    "sep line": "sep=;\n" + GERMAN,
    "empty rows": CLEAN.replace("\n008", "\n\n  \n008") + ",,,\n\n",
    "empty columns": "".join(f",{line},\n" for line in CLEAN.splitlines()),
    "header case": CLEAN.replace("group,score,count", "GROUP , Score,Count "),
    "spaces around values": CLEAN.replace("008,Zürich,0.25", "008, Zürich ,0.25 "),
    "space after comma": CLEAN.replace(",", ", ").replace("Basel", '"Basel"'),
    "all quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_a_file_as_people_save_it_reads_like_a_clean_one(save, content):
    population = load_population(save(content))
    assert population.instance == EXPECTED
    assert population.table.column("id").to_list() == ["007", "008", "009"]


def test_a_guessed_encoding_is_reported(save):
    assert "read as windows-1252" in load_population(save(CLEAN.encode("cp1252"))).warnings[0]


@pytest.mark.parametrize("quote", ["", '"'])
def test_row_numbers_are_the_spreadsheets(save, quote):
    path = save(f"Title\n\ngroup,score,id\nA,0.5,{quote}x{quote}\n\nB,0.5,y\nA,0.50,z\n")
    population = load_population(path)
    assert population.row_numbers(0) == [4, 7]
    assert population.members(1) == [(6, 1, {"group": "B", "score": "0.5", "id": "y"})]


def test_quotes_and_line_breaks_inside_cells_are_kept(save):
    table = read_table(save('group,note\nA,"two\r\nlines, ""quoted"""\nB,5" tall\nC\n'))
    assert table.text(1).to_list() == ['two\r\nlines, "quoted"', '5" tall', ""]


def test_without_expected_columns_a_title_is_still_skipped(save):
    assert read_table(save("Title\n\na;b;c\n0,5;0,25;1\n")).header == ("a", "b", "c")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("group,score\n\n", "a header and no rows"),
        (b"\x89PNG\r\n\x1a\n\0\0\0", "not a CSV"),
        (b"PK\x03\x04 cut short", "cannot be read as a spreadsheet"),
        (b"PAR1 cut short", "cannot be read as Parquet"),
        (b"\xff\xfeg\0r", "damaged text"),
        ("group,scores\nA,1\n", "Did you mean 'scores'"),
        ("group,score,score\nA,1,0\n", "columns 2 and 3 are both 'score'"),
        ("group,score\nA,0.5\nB,0,5\n", "row 3 has more cells than the header's 2"),
        ('group,score\nA,0.5\n"B,0.5\nC,0.5\n', "row 3: a quote is not closed"),
        ("id,group,score\n1,A,0.5\n2,B,0.25\n,Total,0.75\n", "row 4 looks like a row of totals"),
        ("group;score\nA;0,5\nB;0,25\nGesamtergebnis;0,4\n", "row 4 looks like a row of totals"),
        ("group;score\nA;0,5\nB;0,25\nTotal général;0,4\n", "row 4 looks like a row of totals"),
        ("group,score\nA,0.5\nB,0.25\nTotal,0.75\n", "row 4 looks like a row of totals"),
        ("group,score\nA,0.5\nSource: survey\n", "row 3, column 'score'.*a note"),
        ("group,score\nA,0.5\nB,#DIV/0!\n", "row 3, column 'score': '#DIV/0!'"),
        ("group,score\nA,0.5\n#N/A,0.5\n", "row 3, column 'group': #N/A is a spreadsheet's error"),
        ("group,score\nA,inf\n", "row 2, column 'score': 'inf' is not a finite number"),
        ("group,score\nA,1.00000000000000000001\nA,1\n", "row 2.*not a probability"),
        ("group,score\nA,0\nA,-1e-400\n", "row 3.*not a probability"),
        ("group,score\nA,1e999\n", "row 2.*not a probability"),
        ("group,score,count\nA,0.5,1.5\n", "row 2, column 'count'.*whole number"),
        ("group,score,count\nA,1/2,2.000\n", "could mean 2000 or 2"),
        ("group;score\nA;1.234\nA;987\n", "could mean 1234 or 1.234"),
        ("group,score,count\nA,0.5,0\n", "nobody in it"),
    ],
)
def test_bad_input_names_the_cause_and_the_place(save, content, message):
    with pytest.raises(InputError, match=message):
        load_population(save(content))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("group,score\nA,1e-999999999\n", "row 2.*exponent beyond 1,000"),
        ("group,score\nA,0." + "3" * 400, "longer than 400 characters"),
        ("group,score,count\nA,1,1e30\n", "2,000,000,000 people"),
        ("group,score,count\nA,1,2e9\nB,1,1\n", "2,000,000,000 people"),
        ("group,score\n" + "".join(f"{i},1\n" for i in range(10_001)), "10,000 groups"),
        ("group,score\n" + "".join(f"A,1/{10**99 + i}\n" for i in range(200)), "denominator"),
        ("group,score" + ",x" * 2000 + "\nA,1\n", "2,000 columns"),
        ("group,score\n" + "\n" * 10_001_000, "10,000,000 rows"),
    ],
    ids=lambda value: value[-20:].strip(),
)
def test_limits(save, content, message):
    with pytest.raises(InputError, match=message):
        load_population(save(content))


def test_a_huge_file_is_refused_before_it_is_read(tmp_path):
    with open(tmp_path / "huge.csv", "wb") as file:
        file.truncate(limits.MAX_BYTES + 1)
    with pytest.raises(InputError, match="bytes"):
        read_table(tmp_path / "huge.csv")


def test_scores_that_floats_cannot_tell_apart_stay_apart_and_in_order():
    close = [
        "0.3",
        "0.3" + "0" * 30 + "1",
        "3/10",
        "0.2" + "9" * 30,
        "1/3",
        "0." + "3" * 25,
        "0.30",
    ]
    population = load_population({"group": ["A"] * 7, "score": close})
    assert population.instance == Instance.from_rows(("A", score, 1) for score in close)
    assert population.bucket_of.tolist() == [3, 2, 3, 4, 0, 1, 3]


def test_a_stored_float_is_the_shortest_decimal_that_gives_it(tmp_path):
    doubles = np.array([0.1 + 0.2, 0.3, 1e-7, 5e-324])
    pl.DataFrame({"group": "A", "score": doubles}).write_parquet(tmp_path / "t.parquet")
    expected = Instance({"A": {"0.30000000000000004": 1, "0.3": 1, "1e-7": 1, "5e-324": 1}})
    assert load_population(tmp_path / "t.parquet").instance == expected
    single = pd.DataFrame({"group": [7], "score": np.float32([0.3])})
    assert load_population(single).instance == Instance({"7": {"0.3": 1}})


def test_a_score_column_called_count_is_not_also_the_count():
    assert load_population({"group": ["A"], "count": [0.5]}, score="count").instance.size == 1


def workbook(*sheets):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(buffer)
    return buffer.getvalue()


def test_a_workbook_with_a_cover_sheet_a_title_and_mixed_cells(save):
    day = datetime.date(2024, 3, 1)
    rows = [
        [],
        [None, "Applicants"],
        [None, "Group", "Score", "applied"],
        [None, "007", 0.123456789012345, day],
        [],
        [None, 7, "1/3", day],
    ]
    population = load_population(save(workbook([["Read me"]], rows), "T.XLSX"))
    assert population.instance == Instance({"007": {"0.123456789012345": 1}, "7": {Q(1, 3): 1}})
    assert population.table.row_numbers.tolist() == [4, 6]
    assert population.table.stored(2).to_list() == [day, day]
    assert "several sheets" in population.warnings[0]


def test_a_workbook_with_a_cell_in_the_far_corner_is_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "group", "x"
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(InputError, match="limit"):
        read_table(tmp_path / "t.xlsx")


def test_an_archive_that_is_no_workbook_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "t.zip", "w") as archive:
        archive.writestr("t.csv", CLEAN)
    with pytest.raises(InputError, match="cannot be read as a spreadsheet"):
        read_table(tmp_path / "t.zip")


def test_frames_and_lists_with_awkward_cells():
    cells = {"group": [1.0, 2.0], "score": [0.5, 0.5], "tags": [np.arange(2), np.arange(3)]}
    for data in (cells, pd.DataFrame(cells)):
        population = load_population(data)
        assert population.instance.groups == ("1", "2")
        assert population.members(1)[0].cells["tags"] == "[0 1 2]"
    with pytest.raises(InputError, match="row 1, column 'group': the value is missing"):
        load_population([{"group": pd.NA, "score": 1}])
    numbered = pd.DataFrame([["A", 0.5]])
    assert load_population(numbered, group="0", score="1").instance.size == 1
    with pytest.raises(InputError, match="with text"):
        load_population(numbered, group=0, score=1)


@pytest.mark.parametrize(
    ("other", "warned"),
    [
        ("Nord 1.", True),
        ("Nord1", True),
        ("\uff2eord 1", True),
        ("Nord 1+", False),
        ("Nord 11", False),
    ],
)
def test_groups_that_look_alike(other, warned):
    population = load_population({"group": ["Nord 1", other], "score": [1, 0]}, exact_labels=True)
    assert len(population.instance.groups) == 2
    assert bool(population.warnings) == warned
