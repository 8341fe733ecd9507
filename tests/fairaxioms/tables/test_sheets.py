"""What a spreadsheet hides, and cells on their way through to another one."""

import datetime

import openpyxl
import polars as pl
import pytest
from openpyxl.utils.datetime import CALENDAR_MAC_1904

import fairaxioms
from allocators import InputError
from axioms import selects
from fairaxioms.population.loading import load_population

PEOPLE = [("A", 0.9), ("A", 0.2), ("B", 0.8), ("B", 0.1)]


@pytest.fixture
def book():
    book = openpyxl.Workbook()
    for row in [("group", "score", "note"), *PEOPLE]:
        book.active.append(row)
    return book


@pytest.fixture
def saved(book, tmp_path):
    def save(*notes):
        for row, note in enumerate(notes, 2):
            book.active.cell(row, 3, note)
        book.save(tmp_path / "in.xlsx")
        return tmp_path / "in.xlsx"

    return save


@pytest.fixture
def through(run, tmp_path):
    """The third column of a result written as xlsx, and what was said."""

    def write(path, *command):
        message = run(*(command or ("allocate", "-k", 1)), path, "-o", tmp_path / "out.xlsx")[1]
        return openpyxl.load_workbook(tmp_path / "out.xlsx").active["C"][1:], message

    return write


def test_hidden_rows_count_and_are_announced(book, saved):
    for row in (3, 5, 9):
        book.active.row_dimensions[row].hidden = True
    book.create_sheet("other", 0).row_dimensions[2].hidden = True
    population = load_population(saved())
    assert population.instance.size == 4
    assert "2 hidden or filtered rows, which still count: rows 3 and 5" in population.warnings[0]


def test_formatted_empty_cells_do_not_make_a_sheet_large(book, saved):
    book.active["XFD3"].number_format = book.active["XFD1048576"].number_format = "0.00"
    assert load_population(saved()).table.header == ("group", "score", "note")


@pytest.mark.parametrize("from_1904", [False, True])
def test_cells_of_mixed_kinds_come_back_as_they_were(book, saved, through, from_1904):
    if from_1904:
        book.epoch = CALENDAR_MAC_1904
    notes = [datetime.datetime(2024, 3, 1), datetime.timedelta(hours=30), True, 7]
    book.active["C5"].number_format = "000"
    cells, message = through(saved(*notes))
    assert [cell.value for cell in cells] == notes and "column 'note'" not in message
    assert [cells[0].number_format, cells[3].number_format] == ["yyyy-mm-dd h:mm:ss", "000"]


def test_cells_follow_their_rows_in_a_sorted_list(saved, through, run):
    path, command = saved(1, "two", 3.5, "four"), ("waitlist", "--seed", 3, "--sort")
    assert [str(cell.value) for cell in through(path, *command)[0]] == run(*command, path)[0][
        "note"
    ]


def test_errors_are_handed_back_and_named(book, saved, through, run, refused):
    path = saved("#N/A", 2, "=1+1")
    cells, message = through(path)
    assert [cell.value for cell in cells] == ["#N/A", 2, None, None]
    assert "written as text: C2 " in message and "left empty: C4 " in message
    assert run("allocate", path, "-k", 1)[0]["note"] == ["#N/A", "2", "", ""]
    book.active.append(["#REF!"] * 3)
    assert "nothing but errors such as #N/A: row 6" in load_population(saved()).warnings[0]
    book.active["B3"] = "#DIV/0!"
    assert "row 3, column 'score'" in (message := refused("allocate", saved(), "-k", 1))
    assert "#DIV/0!" in message


@pytest.mark.parametrize(
    ("note", "back"),
    [
        (0.1 + 0.2, 0.30000000000000004),
        (datetime.datetime(2024, 3, 1), datetime.datetime(2024, 3, 1)),
        (datetime.datetime(2024, 3, 1, 0, 0, 0, 7), "2024-03-01 00:00:00.000007"),
    ],
)
def test_typed_values_lose_nothing(through, tmp_path, note, back):
    pl.DataFrame({"group": "A", "score": 1, "note": [note]}).write_parquet(tmp_path / "t.parquet")
    assert through(tmp_path / "t.parquet")[0][0].value == back


def test_text_that_a_cell_cannot_hold_is_named(through, refused, save, tmp_path):
    assert "was cut" not in through(save("group,score,note\nA,1," + "\U0001f600" * 16_000))[1]
    assert "C2 (row 2" in through(save("group,score,note\nA,1," + "\U0001f600" * 17_000))[1]
    path = save("group,score,note\nA,1," + "x" * 33_000)
    assert "Row 2 of the column 'note'" in refused(
        "allocate", path, "-k", 1, "-o", tmp_path / "o.xlsx"
    )


@pytest.fixture
def workbook(book, saved):
    """After the first sheet come a hidden one, other people, their history and who declined."""
    book.create_sheet("old").sheet_state = "hidden"
    for name, rows in {
        "2024": [("id", "group", "score"), *((i, *row) for i, row in enumerate(PEOPLE[:2] * 3))],
        "Past": [("group", "score", "outcome"), ("A", 0.2, 0), ("A", 0.9, 1)],
        "Declined": [(0,)],
    }.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return saved()


def test_a_sheet_is_chosen_by_name_or_number(workbook, refused, t):
    for sheet in ("2024", 2024, "2", 2):
        population = load_population(workbook, sheet=sheet)
        assert (population.instance.size, population.warnings) == (6, ())
    assert "Did you mean 'Past'" in refused("frontier", workbook, "--sheet", "pas")
    assert "from 1 to 4" in refused("allocate", workbook, "-k", 1, "--sheet", 0)
    assert "not a workbook" in refused("allocate", t, "-k", 1, "--sheet", 1)
    assert "needs --history" in refused("allocate", t, "-k", 1, "--history-sheet", 1)


def test_a_record_keeps_its_sheets(workbook, run, refused, save):
    record, past = save("", "r.json"), ("--history", workbook)
    options = ("--sheet", 2, "--history-sheet", "past", "--declined", workbook, "--record", record)
    table, _ = run("waitlist", workbook, "--seed", 1, "-k", 2, *past, *options)
    assert table["declined"] == [*"100000"]
    alone = save(pl.DataFrame(table)[:, :3].write_csv())
    for path in (workbook, alone):
        assert run("waitlist", path, "--verify", record, *past)[0] == table
    other = refused("waitlist", workbook, "--verify", record, *past, "--sheet", 1, status=1)
    assert "not the table in the record" in other


@pytest.fixture
def office(book, saved):
    """Notes, then the applicants, then their history."""
    book.active.title = "Now"
    book.create_sheet("Read me", 0).append(["Housing lottery"])
    past = book.create_sheet("Past")
    for row in [("group", "score", "housed"), *((*one, int(one[1] > 0.5)) for one in PEOPLE)]:
        past.append(row)
    book["Now"]["C1"] = "id"
    return saved(1, 2, 3, 4)


def test_messages_name_the_sheet_and_the_flag_that_changes_it(office, run, refused):
    allocate = ("allocate", office, "-k", 1)
    message = refused(*allocate, "--group", "area", "--score", "points")
    assert "(sheet 'Now')" in message and "group, score, id. Name it with --group." in message
    message = refused(*allocate, "--history", office)
    assert "Name it with --outcome." in message and "'Past': --history-sheet" in message
    message = run(*allocate, "--history", office, "--outcome", "housed")[1]
    assert "'Past': --sheet picks" in message and "'Now': --history-sheet picks" in message
    waitlist = ("waitlist", *allocate[1:], "--sheet", "now", "--seed", 1)
    assert "Call the one" in refused(*waitlist, "--declined", office)


def best_two(rows, k):
    return [row["id"] for row in sorted(rows, key=lambda row: -row["score"])[:k]]


def test_a_rule_that_picks_people_takes_the_same_options(office, cli):
    rule = selects(best_two, score="score")
    with pytest.raises(InputError, match=r"sheet 'Read me'"):
        fairaxioms.measure(office, 2, rule=rule, sheet=1)
    with pytest.raises(InputError, match="Unknown column 'area'"):
        fairaxioms.measure(office, 2, rule=rule, sheet="now", group="area")
    with pytest.raises(InputError, match="outcome is for rules that give shares"):
        fairaxioms.measure(office, 2, rule=rule, outcome="housed")
    command = ("check", f"{__file__}:best_two", "--selects", "records", "-k", 2)
    status, _, err = cli(*command, "--axiom", "feasibility", "--data", office, "--sheet", "past")
    assert status == 0 and "several sheets" not in err, err
