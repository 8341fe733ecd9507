"""What a rule that picks people gets from a file."""

import pytest

from allocators import InputError
from axioms import selects
from fairaxioms.population.people import load_people


@pytest.fixture
def load(tmp_path):
    def read(text, **options):
        (tmp_path / "t.csv").write_text(text)
        return load_people(tmp_path / "t.csv", selects(max, **options).declared)

    return read


def test_numbers_are_numbers_and_codes_stay_text(load):
    text = (
        "id,group,score,age,zip,paid,note,veteran\n"
        "007,1,70,31,01234,TRUE,yes,yes\n"
        "8,2,9,NA,99999,false,,no\n"
    )
    first, second = load(text, privileges=["veteran"]).instance.rows
    assert repr(list(first.values())) == repr(["007", 1, 70, 31, "01234", True, "yes", "yes"])
    assert repr(list(second.values())) == repr(["8", 2, 9, None, "99999", False, None, "no"])


def test_a_file_as_people_save_it_gives_the_same_table(load):
    clean = load("group,score,income\nA,0.5,1200.5\nA,1,7\n")
    messy = load("Group; SCORE ;income\nA;50%;1.200,5\nA;1;7\n")
    assert repr(messy.instance.rows) == repr(clean.instance.rows)
    assert [row["id"] for row in clean.instance.rows] == ["p2", "p3"]


@pytest.mark.parametrize(("title", "id"), [("ID", None), ("student_id", None), ("name", "name")])
def test_a_column_of_ids_keeps_its_name_and_does_not_tell_people_apart(load, title, id):
    people = load(f"{title},group,score\nann,A,1\nbo,A,1\n", id=id).instance
    assert people.rows[0] == {title: "ann", "group": "A", "score": 1}
    assert people.table.alike() == [[0, 1]]


def test_a_column_of_numbers_with_a_slip_is_pointed_out(load):
    (typo,) = load("name,group,score,age\nann,A,1,30\nbo,A,0,3O\ncy,A,0,30\n").warnings
    assert "row 3, column 'age'" in typo and "as text" in typo


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        ("score\n1\n", {"group": "sex"}, "or say --no-groups"),
        ("group,points\nA,1\n", {"score": "rank"}, "with --score"),
        ("group,score\nA,1\n", {"columns": {"age": (0, 9)}}, "Unknown column 'age'"),
        ("group,score\nA,1\nA,x\nA,2\n", {}, "row 3, column 'score'"),
        ("id,group,score\nx,A,1\nx,B,0\n", {}, "rows 2 and 3"),
        ("group,score,poor\nA,1,maybe\n", {"privileges": "poor"}, "'poor' must be .* has 'maybe'"),
    ],
)
def test_bad_tables_name_the_place(load, text, options, words):
    with pytest.raises(InputError, match=words):
        load(text, **options)
