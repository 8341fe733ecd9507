import json
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import openpyxl
import pytest

from allocators import InputError, Q, exact
from allocators.admissions import Estimates, Problem, problem
from fairaxioms.admissions import assess, load_problem
from fairaxioms.admissions.wording import amount
from fairaxioms.tables import read_table
from tests.allocators.admissions.problems import CASES, fields_of, small

EXAMPLES = Path(__file__).parents[3] / "examples" / "admissions"
SMALL = tomllib.loads((EXAMPLES / "small.toml").read_text())
BARE = [{k: v for k, v in row.items() if not k.startswith("p")} for row in SMALL["types"]]


@pytest.fixture
def admit(cli, tmp_path):
    """Run `admit` on the small example with some fields changed."""

    def run(*options, **changes):
        path = tmp_path / "problem.json"
        path.write_text(json.dumps({**SMALL, **changes}))
        return cli("admit", path, *options)

    return run


@pytest.fixture
def answer(admit):
    def run(*options, **changes):
        status, out, err = admit("--format", "json", *options, **changes)
        assert status == 0, err
        return json.loads(out)

    return run


def first_type(**changes):
    return {"types": [{**SMALL["types"][0], **changes}, *SMALL["types"][1:]]}


def words(text):
    return " ".join(str(text).split())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_reference_cases(answer, case):
    found = answer(**fields_of(case))
    assert {key: found[key] for key in case["expected"]} == case["expected"]
    assert Problem(**fields_of(case)).objective([*map(exact, found["policy"])]) == exact(
        found["objective"]
    )


def test_toml_and_json_agree_and_decimals_are_exact(cli, answer):
    found = json.loads(cli("admit", EXAMPLES / "small.toml", "--format", "json")[1])
    assert found == answer()
    assert list(found)[:2] == ["format", "version"] and found["format"] == 1
    assert (found["policy"], found["threshold"]) == (["1", "1/2", "1", "0"], "168/47")
    assert [x["decision"] for x in found["types"]] == ["admit", "fraction", "admit", "deny"]
    assert found["direction"]["no_harm"] is True


def test_long_decimals_are_not_rounded_to_floats(tmp_path):
    eta = "1.000_000_000_000_000_000_001"
    text = (EXAMPLES / "small.toml").read_text().replace("eta = 1", f"eta = {eta}")
    (tmp_path / "p.TOML").write_text(text, encoding="utf-8-sig", newline="\r\n")
    text = json.dumps(SMALL).replace('"eta": 1', f'"eta": {eta.replace("_", "")}')
    (tmp_path / "p").write_text(text, encoding="utf-8-sig")
    for name in ("p.TOML", "p"):
        assert load_problem(tmp_path / name).eta == 1 + Q(1, 10**21)


def test_the_report_has_the_figures_and_says_what_is_guaranteed(admit):
    out = words(admit("--eta", 10)[1])
    assert "optimal 942/47 (20.04) 0 942/47 (20.04) 0" in out
    assert "eta is not below eta*, so it overshoots" in out
    assert "a2 A 0.5 19/94 1.809 1.081 to 2.45 review: near the boundary" in out
    assert "every policy that is optimal for the true p" in out
    assert "does not say that the decision is optimal" in words(admit("--test", "paper")[1])


@pytest.mark.parametrize(
    ("problem", "sentence"),
    [
        (small("resource", "A 2 1, A 2 0, B 1 1", 4, "1/2"), "whose score is negative"),
        (small("resource", "A 1 1, B 4 0", 4, 1, shares={"A": 1, "B": 0}), "No policy closes"),
        (small("statistical", "A 1 1/2, B 1 1/2", 1, 1), "No group is advantaged"),
        (small("tpr", "A 4 1/4, B 1 1/2, B 3 1 0 1", 6, 1), "3. Not shown"),
        (small("fpr", "A 1 0 0 2/3, B 1 1/3", 1), "2. Not shown"),
        (small("fpr", "A 1 1, B 1 1/2", 1, 1), "A undefined undefined undefined"),
        (small("fpr", "A 1 1, B 1 1/2", 1, 1), "Nothing is certified"),
        (small("none", "A 1 1, B 1 1/2", 1), "No interval was given for any type"),
        (small("error_rate_balance", "A 1 1/4, B 1 1/2, C 1 1", 1, 1), "true-positive rate"),
    ],
)
def test_special_cases_are_put_into_words(problem, sentence):
    for test in ("sound", "paper"):
        assessment = assess(problem, test)
        assert sentence in words(assessment)
        assert json.loads(json.dumps(assessment.to_dict()))["types"]


def test_approximate_intervals_are_labelled():
    estimates = Estimates({}, "rank bootstrap", Q(95, 100), guaranteed=False)
    assessment = assess(small("none", "A 1 1/2", 1, estimates=estimates))
    assert "Approximate, not guaranteed" in str(assessment)
    assert assessment.to_dict()["intervals"]["guaranteed"] is False


def test_a_rounded_share_never_reads_as_all_or_nothing():
    assert amount(1 - Q(1, 10**12)) == "~1"
    assert (amount(Q(1, 8)), amount(Q(1, 3)), amount(Q(10**20))) == ("0.125", "1/3", "1e+20")


def test_more_classes_inline_and_as_a_table(answer, tmp_path):
    three = {"failure": [0, 0.5, 1], "cost_admit": [0, 1, 2], "cost_deny": [4, 3, 3]}
    types = [{**BARE[0], "p": [0.5, 0.25, 0.25]}, {**BARE[2], "p": [0, "1/3", "2/3"]}]
    (tmp_path / "t.csv").write_text(
        "type,group,rate,stay,p_1,p_2,p_3\na1,A,2,1,.5,.25,.25\nb1,B,2,1,0,1/3,2/3\n"
    )
    found = answer(**three, types=types, capacity=2)
    assert found == answer(**three, types="t.csv", capacity=2)
    assert found["policy"] == ["1", "0"] and found["types"][0]["decision"] is None


def test_types_as_a_spreadsheet_saves_them(answer, admit, tmp_path):
    (tmp_path / "t.csv").write_text(
        "Our types\n\nType;Group;Rate;Stay;P;P low;P high;Remark\na1;A;2;1;1;0,9;1;x\n"
        "a2;A;2;1;0,5;0,4;0,6;\n\nb1;B;2;1;75%;0,7;0,8;\nb2;B;2;2;0,25;0,2;0,3;\n"
    )
    assert answer(types="t.csv") == answer()
    assert "not used: 'Remark'" in admit(types="t.csv")[2]


def test_every_form_of_history_gives_the_same_intervals(answer, tmp_path):
    counts = [("a1", 3, 10), ("a2", 2, 5), ("b1", 1, 4)]
    people = [(name, n < failed) for name, failed, total in counts for n in range(total)]
    tables = {
        "counts.csv": ["type,failed,admitted", *(f"{t},{k},{n}" for t, k, n in counts)],
        "people.csv": ["type,failed", *(f"{t},{'yes' if k else 'No'}" for t, k in people)],
        "tally.csv": ["type,failed,count"]
        + [row for t, k, n in counts for row in (f"{t},1,{k}", f"{t},0,{n - k}")],
    }
    inline = [{"type": t, "failed": k, "admitted": n} for t, k, n in counts]
    found = answer(types=BARE, history=inline)
    assert found == answer(types=BARE, history=[{"type": t, "failed": k} for t, k in people])
    for name, lines in tables.items():
        (tmp_path / name).write_text("\n".join(lines))
        assert found == answer(types=BARE, history=name)
    assert found == answer("--history", tmp_path / "people.csv", types=BARE)
    assert [x["p"] for x in found["types"]] == ["3/4", "1/2", "7/8", "1/2"]
    assert found["types"][3]["interval_source"] == "no_records"
    assert found["intervals"]["guaranteed"] is True


def test_compas(cli, data_folder):
    columns = ("--type", "sex", "--type", "age_cat", "--type", "c_charge_degree")
    table = data_folder / "compas" / "compas-two-years.csv"
    options = ("--history", table, *columns, "--failed", "two_year_recid", "--format", "json")
    found = json.loads(cli("admit", EXAMPLES / "compas.toml", *options)[1])
    assert sum(exact(x["rate"]) for x in found["types"]) == 100
    assert (found["advantaged"], found["gap"]) == ("Female", "0")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"capacity": None}, "capacity is missing"),
        ({"capacity": -1}, "capacity is -1"),
        ({"capacity": True}, "capacity: True is not a number"),
        ({"capacity": "1e-999999999"}, "capacity: '1e-999999999' has an exponent"),
        ({"capacity": "1e200"}, "capacity has more than 100 digits"),
        ({"eta": None}, "eta is missing"),
        ({"eta": float("nan")}, "eta: 'nan' is not a finite number"),
        ({"etta": 1}, "Unknown field 'etta'. Did you mean 'eta'?"),
        ({"criterion": "statistic"}, "Did you mean 'statistical'?"),
        ({"criterion": ["fpr"]}, "Unknown criterion"),
        ({"failure": 0.5}, "failure must be a list"),
        ({"failure": [0.5, 2]}, "failure, class 2 is 2, outside 0 to 1"),
        ({"cost_deny": [1, 2, 3]}, "cost_deny has 3 classes, but failure has 2"),
        ({"shares": {"A": 0.5, "B": 0.6}}, "shares must add up to 1"),
        ({"shares": {"A": 1}}, "shares has no entry for group 'B'"),
        ({"shares": {"A": 0.5, "b": 0.5}}, "shares: Unknown group 'b'"),
        ({"shares": [0.5, 0.5]}, "shares must map"),
        ({"format": 2}, "format is 2"),
        ({"types": []}, "types needs 1 to"),
        ({"types": [3]}, "types, entry 1 must have the fields"),
        ({"history": "a\0b"}, "history is 'a\\x00b', which cannot name a table"),
        ({"types": "nowhere.csv"}, "nowhere.csv"),
        (first_type(rate=0), "types, entry 1 ('a1'): rate is 0"),
        (first_type(stay=None), "('a1'): stay is missing"),
        (first_type(group=[]), "('a1'): group must be text"),
        (first_type(p=0.5), "('a1'): p_low <= p <= p_high must hold"),
        (first_type(p_high=None), "('a1'): p_high is missing"),
        (first_type(p=[1, 1]), "('a1'): p must add up to 1"),
        (first_type(plow=0), "entry 1: Unknown field 'plow'. Did you mean 'p_low'?"),
        (first_type(type="a2"), "2 entries called 'a2'"),
        ({"confidence": 0.9}, "confidence needs history"),
        ({"types": BARE}, "('a1'): p is missing"),
        ({"types": BARE, "history": [], "confidence": 95}, "confidence is 95"),
        ({"history": [{"type": "A1", "failed": 0}]}, "entry 1: the type 'A1' is not among"),
        ({"history": [{"type": "a1", "failed": 3}]}, "entry 1: failed is 3, but admitted is only"),
        ({"history": [], "arrivals": 9}, "a rate, or give arrivals, but not both"),
    ],
)
def test_a_bad_field_is_named(admit, changes, message):
    status, out, err = admit(**changes)
    assert (status, out) == (2, "")
    assert message in err and "problem.json" in err and err.count("\n") == 1


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("p.json", b'{"eta": 1,\n}', "not valid JSON"),
        ("p.json", b'{"eta": 1, "eta": 2}', "'eta' appears twice"),
        ("p.json", b"[]", "one object"),
        ("p.json", b"[" * 200_000, "nested too deeply"),
        ("p.toml", b"a = " + b"[" * 5_000, "nested too deeply"),
        ("p.toml", b"eta = 1/2", "line 1"),
        ("p.toml", b"[shares]\ncapacity = 1", "must come before any [heading]"),
        ("p.toml", b"\xff\xfe", "UTF-8"),
        ("p.csv", b"type,group", "is a table"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_gets_one_message(cli, tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    status, _, err = cli("admit", tmp_path / name)
    assert status == 2 and message in err and name in err


@pytest.mark.parametrize(
    ("field", "content", "message"),
    [
        (
            "types",
            "type,group,rate,stay,p\nx,A,1,1,0\ny,B,-1,1,0",
            "t.csv, row 3 ('y'): rate is -1",
        ),
        ("types", "type,group,rate,stay,p\nx,A,1,1,\ny,B,1,1,high", "row 3, column 'p'"),
        ("types", "type,group,rate,p\nx,A,1,1", "Unknown column 'stay'"),
        ("history", "type,failed,admitted\na1,1,9\na1,4,3", "row 3, column 'failed'"),
        ("history", "type,failed\na1,1\na1,7", "add a column 'admitted'"),
        ("history", "type,failed\na1,1\na3,0", "row 3: the type 'a3'"),
    ],
)
def test_a_bad_cell_is_named(admit, tmp_path, field, content, message):
    (tmp_path / "t.csv").write_text(content)
    status, _, err = admit(**{field: "t.csv"})
    assert status == 2 and message in err


def test_a_problem_too_long_to_work_with_is_refused(monkeypatch):
    monkeypatch.setattr(problem, "MAX_WORK", 1_000)
    with pytest.raises(InputError, match="common denominator"):
        small("fpr", ", ".join(f"A 1 1/{n}" for n in range(1, 100)), 1)
    with pytest.raises(InputError, match="101 groups"):
        small("fpr", ", ".join(f"g{n} 1 1" for n in range(101)), 1)


def test_no_input_is_overwritten(cli, tmp_path):
    folder = shutil.copytree(EXAMPLES, tmp_path / "copy")
    for name in ("programme.toml", "types.csv", "history.csv"):
        status, _, err = cli("admit", folder / "programme.toml", "--output", folder / name)
        assert status == 2 and "overwrite" in err
        assert (folder / name).read_bytes() == (EXAMPLES / name).read_bytes()


def test_labels_stay_text_in_the_terminal_and_the_plot(admit, tmp_path):
    types = [{**row, "group": row["group"] + "\x1b[31m\n$\\x$"} for row in SMALL["types"]]
    types[0]["type"] = "[bold]$\\frac$"
    status, out, _ = admit("--plot", tmp_path / "p.svg", types=types)
    assert status == 0 and "[bold]$\\frac$" in out and "\x1b" not in out
    assert "[bold]$\\frac$" in (tmp_path / "p.svg").read_text()


def test_inline_problems_need_no_extras():
    extras = "highspy matplotlib mpmath narwhals polars scipy sympy z3"
    code = (
        f"import sys; sys.modules.update(dict.fromkeys({extras!r}.split()));"
        "from fairaxioms.cli import main; main(sys.argv[1:])"
    )
    command = [sys.executable, "-c", code, "admit", EXAMPLES / "small.toml"]
    assert "463/24" in subprocess.run(command, capture_output=True, text=True, check=True).stdout
    refused = subprocess.run([*command, "--criterion", "error_rate_balance"], capture_output=True)
    assert refused.returncode == 2 and b"[admissions]" in refused.stderr


def test_the_library_does_not_load_the_command_line():
    code = "import sys, fairaxioms.admissions; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "fairaxioms.admissions.wording" in loaded
    assert not {"typer", "fairaxioms.cli"} & set(loaded)


@pytest.mark.parametrize(
    "rows",
    [
        "group;rate;stay;p\nA;1.200;1,125;0,9\nB;3;2;0,5\n",
        'group,rate,stay,p\nA,"1,200",1.125,0.9\nB,3,2,0.5\n',
    ],
)
def test_one_column_shows_the_decimal_mark_for_the_others(tmp_path, rows):
    (tmp_path / "t.csv").write_text(rows)
    first = load_problem(EXAMPLES / "small.toml", types=tmp_path / "t.csv").types[0]
    assert (first.rate, first.stay) == (1200, Q(9, 8))


def test_a_doubtful_rate_among_semicolons_is_refused(tmp_path):
    (tmp_path / "t.csv").write_text("group;rate;stay;p\nA;1.200;1;1\nB;3;2;0\n")
    with pytest.raises(InputError, match=r"row 2, column 'rate': 1\.200 could mean 1200 or 1\.2"):
        load_problem(EXAMPLES / "small.toml", types=tmp_path / "t.csv")


def test_inline_groups_that_look_alike_get_a_warning(admit):
    assert admit()[2] == ""
    status, _, err = admit(types=[{**SMALL["types"][0], "group": "a "}, *SMALL["types"][1:]])
    assert status == 0 and err.startswith("Warning: The groups 'a ' and 'A' look alike")


def test_people_who_were_not_admitted_need_no_outcome(answer, tmp_path):
    (tmp_path / "all.csv").write_text("type,admitted,failed\na1,1,0\na1,0,\na1,1,1\nb1,0,\n")
    inline = [{"type": "a1", "admitted": 2, "failed": 1}]
    types = [{**row, "p": "1/2"} for row in BARE]
    assert answer(types=types, history="all.csv") == answer(types=types, history=inline)


@pytest.mark.parametrize("suffix", ["csv", "TSV", "xlsx", "parquet"])
def test_a_file_with_the_name_of_a_table_gets_one(admit, answer, tmp_path, suffix):
    path = tmp_path / f"out.{suffix}"
    assert admit("-o", path)[:2] == (0, "")
    table, types = read_table(path), answer()["types"]
    for name, field in [("type", "type"), ("decision", "decision"), ("share_exact", "share")]:
        assert table.column(name).to_list() == [row[field] for row in types]
    highs = [float(Q(row["score_interval"][1])) for row in types]
    assert table.column("score_high").cast(float).to_list() == pytest.approx(highs)
    assert "leave out --format json" in admit("-o", path, "--format", "json")[2]


@pytest.mark.parametrize("line", ["KEY = 1", "[KEY]", "x = {KEY = 1}"])
@pytest.mark.parametrize("part", ["a", ' "a.\\"" ', "'='"])
def test_a_toml_key_of_very_many_parts_is_refused(tmp_path, line, part):
    (tmp_path / "p.toml").write_text("\n" + line.replace("KEY", ".".join([part] * 2000)))
    with pytest.raises(InputError, match="line 2 has a key of more than 32 dotted parts"):
        load_problem(tmp_path / "p.toml")


def test_types_come_from_the_sheet_that_is_named(answer, admit, tmp_path):
    book = openpyxl.Workbook()
    for sheet, types in [
        (book.active, SMALL["types"][:1]),
        (book.create_sheet("b"), SMALL["types"]),
    ]:
        for row in [list(types[0]), *([kind[key] for key in types[0]] for kind in types)]:
            sheet.append(row)
    book.save(tmp_path / "types.xlsx")
    assert answer("--sheet", "b", types="types.xlsx")["policy"] == answer()["policy"]
    assert "no table for it" in admit("--sheet", "b")[2]


@pytest.mark.parametrize(
    ("flag", "content", "message"),
    [
        ("--types", "group,rate,stay,p,p_1,p_2\nA,1,1,0.2,0.9,0.1\n", "differs from p"),
        ("--history", "type,admitted,failed,count\na1,1,1,30\n", "how many people a row"),
    ],
)
def test_of_two_columns_that_disagree_neither_is_picked(admit, tmp_path, flag, content, message):
    (tmp_path / "t.csv").write_text(content)
    status, _, err = admit(flag, tmp_path / "t.csv")
    assert status == 2 and message in err


def test_a_column_is_not_named_in_vain(admit):
    status, _, err = admit("--failed", "dropped_out")
    assert status == 2 and "the history is not a table" in err
