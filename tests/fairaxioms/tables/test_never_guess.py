"""A file that could mean two things costs nobody a place: it is read for certain, or refused."""

import json
import re
from pathlib import Path

import openpyxl
import polars as pl
import pytest

import fairaxioms
from allocators import InputError, Instance
from fairaxioms.population.loading import load_population

T = "id,group,score\nann,A,0.9\nbob,A,0.5\ncy,A,0.1\ndi,B,0.9\ned,B,0.5\nflo,B,0.1\n"
ROWS = [line.split(",") for line in T.splitlines()]


@pytest.fixture
def table(save):
    """At k = 2, ann and di win."""
    return save(T, "t.csv")


@pytest.fixture
def sheet(tmp_path):
    """Write rows as xlsx, after `adjust` has had the sheet."""

    def write(rows, name="t.xlsx", adjust=lambda sheet: None):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        adjust(book.active)
        book.save(tmp_path / name)
        return tmp_path / name

    return write


def marked(result, column="declined"):
    return [str(id) for id, mark in zip(result["id"], result[column], strict=True) if int(mark)]


def offer(table, *files):
    flags = [word for file in files for word in ("--declined", file)]
    return "waitlist", table, "-k", 2, "--seed", 1, *flags


@pytest.mark.parametrize(
    "content",
    [
        "id,Declined? / ann,no / di,yes",
        "Replies / Applicant ID;Declined (Y/N) / ann;N / di;Y / bob;",
        "id,has_declined,note / ann,FALSE,rang / di,TRUE,",
        "id,Date declined / ann, / di,01/03/2027",
        "id,status / ann,accepted / di,Declined",
        "id,name,E-mail / di,Di Li,di@example.org",
        "id,group,score / di,B,0.90",
        "Spring round / Applicant ID / DI",
        "declined / di",
    ],
)
def test_a_list_whose_meaning_is_certain_is_read(run, table, save, content):
    result, _ = run(*offer(table, save(content.replace(" / ", "\n"))))
    assert marked(result) == ["di"] and "ann" in marked(result, "selected")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,declined / ann,pending / di,yes", "row 2.*'declined' has 'pending' and 'yes'"),
        ("id,declined / ann,- / di,x", "'declined' has '-' and 'x'"),
        ("id,status / ann,not declined / di,declined", "'status' has 'not declined' and 'decl"),
        ("id,status / ann,accepted", "'status' has 'accepted'"),
        ("id,accepted / ann,yes / di,no", "'accepted' has 'yes' and 'no'"),
        ("id,Not declined / ann,yes", "'Not declined' has 'yes'"),
        ("id,reply / ann, / di,", "'reply' has ''"),
        ("why;id / ill;di / ;ann", "'why' has 'ill' and ''"),
        ("id,group / ann,no", "'group' has 'no'"),
        ("id,declined,Declined? / ann,no,yes", "each say who declined"),
        ("id,declined / ann,yes / ANN,no", "'ann' both has and has not"),
        ("id,declined / ,yes", "row 2, column 'id': the value is missing"),
        ("ann,bob / di,ed", "several rows and columns"),
        ("ann,declined", "'declined', but no such id"),
        ("ann / id / di", "'ann' above its heading"),
        ("ID-9 / di", "'ID-9', but no such id"),
        ("group / ann", "'group', but no such id"),
        (T, "lists everyone"),
    ],
)
def test_any_other_list_is_refused(refused, table, save, content, message):
    assert re.search(message, refused(*offer(table, save(content.replace(" / ", "\n")))))


def test_numbers_that_are_not_the_ids_are_not_taken_for_them():
    people = {"id": [0, 1, 2], "school_id": [2, 2, 1]}
    for declined in ([0, 1, 0], {"school_id": [2]}):
        with pytest.raises(InputError, match=r"no ids|no column 'id'"):
            fairaxioms.waitlist(people, 1, k=1, rule="uniform", declined=declined)


def test_a_filtered_sheet_does_not_say_who_declined(refused, table, sheet):
    def hide(sheet):
        sheet.row_dimensions[2].hidden = True

    assert "row 2 is hidden" in refused(
        *offer(table, sheet([["id"], ["ann"], ["di"]], adjust=hide))
    )


def test_every_declined_file_counts(run, refused, table, save):
    weeks = save("ann\n", "week1.txt"), save("di\n", "week2.txt")
    assert marked(run(*offer(table, *weeks))[0]) == ["ann", "di"]
    assert marked(fairaxioms.waitlist(table, 1, k=2, declined=list(weeks))) == ["ann", "di"]
    assert "would overwrite" in refused(*offer(table, *weeks), "-o", weeks[0])
    with pytest.raises(InputError, match="would overwrite"):
        fairaxioms.waitlist(table, 1, k=2, declined=list(weeks), record=weeks[0])


@pytest.fixture
def record(table, tmp_path):
    fairaxioms.draw(table, 2, 1, record=tmp_path / "r.json")
    return tmp_path / "r.json"


def listed(title, names):
    return pl.DataFrame({title: names.split(), "selected": [1, 0, 0, 1, 0, 0]})


def test_every_published_file_counts(run, refused, table, record, save):
    right, wrong = save("id\nann\ndi\n", "right.csv"), save("id\nann\ned\n", "wrong.csv")
    verify = ("draw", table, "--verify", record, "--published")
    assert run(*verify, right, "--published", right)[1].count("is the recorded result") == 2
    for first, second in [(right, wrong), (wrong, right)]:
        assert "wrong.csv is not" in refused(*verify, first, "--published", second, status=1)
        with pytest.raises(fairaxioms.MismatchError):
            fairaxioms.verify(table, record, published=[first, second])


@pytest.mark.parametrize("title", ["Applicant ID", "Name", "Bewerber", ""])
def test_a_list_that_names_people_is_never_matched_by_position(refused, table, record, save, title):
    published = save(listed(title, "bob ann cy ed di flo").write_csv())
    refused("draw", table, "--verify", record, "--published", published, status=1)


def test_published_ids_may_have_a_fuller_title(table, record):
    fairaxioms.verify(table, record, published=listed("Applicant ID", "di bob cy ann ed flo"))
    with pytest.warns(fairaxioms.TableWarning, match="Not compared.*'won'"):
        fairaxioms.verify(table, record, published={"id": ["ann", "di"], "won": ["no", "no"]})


@pytest.mark.parametrize(
    "content", ["id,selected,selected\nann,1,0\ndi,1,0\n", "bob\nid\nann\ndi\n", "bob\nann\ndi\n"]
)
def test_no_part_of_a_published_list_is_passed_over(table, record, save, content):
    with pytest.raises(InputError):
        fairaxioms.verify(table, record, published=save(content))


def test_the_cells_decide_which_table_a_record_is_of(table, record, save):
    other = save(T.replace("ann", "zoe"), "other.csv")
    fairaxioms.draw(other, 2, 1, record=(second := save("", "second.json")))
    mixed = json.loads(record.read_text())
    mixed["input"]["file_sha256"] = json.loads(second.read_text())["input"]["file_sha256"]
    record.write_text(json.dumps(mixed))
    fairaxioms.verify(table, record)
    with pytest.raises(fairaxioms.MismatchError, match="not the table"):
        fairaxioms.verify(other, record)


def test_a_hidden_column_stays_hidden_and_is_named(run, cli, sheet, tmp_path):
    def hide(sheet):
        sheet.column_dimensions["C"].hidden = True

    path, out = (
        sheet([[None, id, "x", *rest] for id, *rest in ROWS], adjust=hide),
        tmp_path / "o.xlsx",
    )
    message = cli("draw", path, "-k", 2, "--seed", 1, "-o", out)[2]
    assert "'x' is hidden" in message and "still in the file" in message
    columns = openpyxl.load_workbook(out).active.column_dimensions
    assert [letter for letter, one in columns.items() if one.hidden] == ["B"]
    assert "in plain view" in run("draw", path, "-k", 2, "--seed", 1)[1]


@pytest.mark.parametrize(("code", "shown"), [("00000", "00001"), (r'"A"00\-00', "A00-01")])
def test_ids_are_found_as_a_sheet_shows_them(run, sheet, save, tmp_path, code, shown):
    def pad(sheet):
        for cell in sheet["A"]:
            cell.number_format = code

    rows = [ROWS[0], *([n, *row[1:]] for n, row in enumerate(ROWS[1:], 1))]
    path, record = sheet(rows, adjust=pad), tmp_path / "r.json"
    in_a_sheet = sheet([[1]], "d.xlsx", pad)
    for declined in (save(shown, "shown.txt"), save("1", "stored.txt"), in_a_sheet):
        assert marked(run(*offer(path, declined), "--record", record)[0]) == ["1"]
        assert marked(fairaxioms.verify(path, record)) == ["1"]
    assert marked(run(*offer(save(T.replace("ann", shown)), in_a_sheet))[0]) == [shown]
    fairaxioms.draw(path, 2, 1, record=record)
    fairaxioms.verify(path, record, published={"id": [shown, shown[:-1] + "4"]})
    rows[2][0] = shown
    with pytest.raises(InputError, match="Several rows"):
        fairaxioms.waitlist(sheet(rows, adjust=pad), 1, k=2, declined=[shown])


@pytest.mark.parametrize("id", ["1.23457E+16", "1234567890123450"])
def test_ids_that_a_spreadsheet_rounded_may_be_two_people(run, refused, save, id):
    path = save(T.replace("ann", id).replace("bob", id))
    draw = ("draw", path, "-k", 2, "--seed", 1)
    declining = offer(path, save(id, "d.txt"))
    for message in (run(*draw)[1], refused(*draw, "--id", "id"), refused(*declining)):
        assert "spreadsheet rounded" in message and "Delete" not in message


def test_someone_sorted_above_the_header_is_not_dropped(refused, save):
    path = save("\n".join(sorted(T.replace("flo", "zoe").splitlines())))
    assert "row 5 looks like data" in refused("allocate", path, "-k", 1)
    assert load_population(save(f"Round:,2,3\n{T}")).instance.size == 6


def test_of_two_sheets_with_the_columns_neither_is_picked(refused, sheet):
    path = sheet(ROWS, adjust=lambda sheet: sheet.parent.copy_worksheet(sheet))
    assert "'Sheet Copy'. Name one with --sheet" in refused("allocate", path, "-k", 1)


@pytest.mark.filterwarnings("ignore::fairaxioms.TableWarning")
def test_a_record_of_a_file_that_is_now_refused_still_verifies(sheet, save, record):
    doubled = sheet(ROWS, adjust=lambda sheet: sheet.parent.copy_worksheet(sheet))
    for path in (doubled, save(f"al,A,0.3\n{T}")):
        assert marked(fairaxioms.verify(path, record), "selected") == ["ann", "di"]


@pytest.mark.filterwarnings("error")
def test_reading_a_workbook_uses_nothing_deprecated(sheet):
    assert load_population(sheet(ROWS)).instance.size == 6


def test_too_many_scores_are_refused_before_any_exact_work(monkeypatch):
    monkeypatch.setattr(Instance, "_of", None)
    people = pl.DataFrame({"score": pl.arange(200_001, eager=True) / 200_001, "group": "A"})
    with pytest.raises(InputError, match=r"200,001 is over the limit.*--bands 200"):
        fairaxioms.waitlist(people, 1)


@pytest.mark.parametrize("places", [(), ("-k", 20)])
def test_the_page_of_a_calibrated_list_has_its_history(run, applicants, history, tmp_path, places):
    page, options = tmp_path / "p.html", ("--history", history, "--score", "points")
    run("waitlist", applicants, "--seed", 1, *places, *options, "--report", page)
    text = " ".join(re.sub("<[^>]*>", " ", page.read_text()).split())
    assert f"the history {Path(history).name}" in text and "RECORD --history HISTORY" in text
    k = 20 if places else 30
    held = fairaxioms.summarize(applicants, k, history=history, score="points").held_out
    row = re.search(rf" {k} {held.people:,} ([\d.]+) points ([\d.]+) points", text)
    gaps = [100 * float(held.true_positive_gap), 100 * float(held.false_positive_gap)]
    assert list(map(float, row.groups())) == pytest.approx(gaps, abs=0.06)
