import csv
import hashlib
import html
import os
import re
import shutil
import subprocess
from datetime import date
from pathlib import Path

import pytest

HOSTILE = "<script>document.title='run'</script>"
TABLE = f"id,group,score\n<b>1</b>,{HOSTILE},0.5\nx2,{HOSTILE},0\nx3,$x$ [bold],0\n"
RULES = """
import axioms

def best(people, k):
    return sorted(people, key=lambda one: (-one["score"], one["id"]))[:k]

def worst(people, k):
    return sorted(people, key=lambda one: (one["score"], one["id"]))[:k]

def crash(people, k):
    raise KeyError(people[0]["id"] + "<i>")

def twice(people, k):
    return [people[0]] * k

def miscounted(people, k, rng):
    return people[: k + rng.randrange(2)]

@axioms.axiom()
def last_wins(run):
    "The last row wins."
    last = run.population.members[-1]
    yield axioms.at_least(run.shares[-1], 1, f"{last.id} gets {{0}}.", who=last)
"""


@pytest.fixture
def report(cli, tmp_path, monkeypatch):
    """Runs a command, and gives the text of its page's summary and of its details."""
    monkeypatch.chdir(tmp_path)
    Path("paged.py").write_text(RULES)
    rows = (f"SECRET{n},{'AB'[n % 2]},0.{n},{int(n > 5)}\n" for n in range(1, 10))
    Path("secret.csv").write_text("id,group,score,won\n" + "".join(rows))

    def run(command):
        status, _, err = cli(*command.split(), "--report", "page.html")
        assert status in (0, 1, 3), err
        parts = Path("page.html").read_text().split("</head>")[1].split('<section id="details">')
        return [" ".join(html.unescape(re.sub("<.*?>", " ", part)).split()) for part in parts]

    return run


@pytest.fixture(autouse=True)
def few_pixels(monkeypatch):
    monkeypatch.setattr("fairaxioms.plots.saving.DOTS_PER_INCH", 20)


PICKS = "--selects records --data secret.csv -k 3 --effort quick"


@pytest.mark.parametrize(
    "command",
    [
        "allocate secret.csv -k 3",
        "draw secret.csv -k 3 --seed 1",
        "waitlist secret.csv --seed 1",
        "measure --data secret.csv --decided won",
        f"measure paged.py:worst {PICKS} --axiom score_monotonicity",
        f"check paged.py:worst {PICKS} --axiom paged.py:last_wins",
        f"check paged.py:crash {PICKS} --axiom feasibility",
    ],
)
def test_a_summary_has_one_picture_the_date_and_the_hashes_but_no_id(report, command):
    summary, _ = report(command)
    content = Path("page.html").read_text()
    assert content.split('<section id="details">')[0].count("<figure>") == 1
    assert re.search(r"\? .* Written on (\S+)", summary)[1] <= str(date.today())
    for name in {"secret.csv", *re.findall(r"paged\.py", command)}:
        assert f"{name} {hashlib.sha256(Path(name).read_bytes()).hexdigest()}" in summary
    assert not re.search(r"SECRET|row \d|--\w|Theorem|bucket", summary)
    assert "<details>" in content and not re.search("<details open|<i>|<script|href=", content)
    assert all(link == "data:image/png" for link in re.findall('src="([^;"]*)', content))


def test_withdrawals_are_counted_by_people_and_the_picture_is_of_the_worst(report):
    # By hand: at k = 1, one of A with 0 leaves, and the one with 1/2 falls from 75% to 50%.
    Path("t.csv").write_text(TABLE)
    flags = "--axiom population_monotonicity --effort quick"
    summary, details = report(f"check eo_ranked --data t.csv -k 1 {flags}")
    assert "One withdrawal in 3 (1 of 3) would lower someone's chance, by at most 25 p" in summary
    assert "with score 0.5 falls from 75% to 50%" in summary
    assert "score 0.5 (1 person) 75% 50%" in summary
    assert "share 3/4, then 1/2: row 2 (<b>1</b>)" in details and HOSTILE in details
    assert not re.search("<b>|<script", Path("page.html").read_text())

    Path("t.csv").write_text("group,score,count\nA,0.5,10\nA,0,10\nB,0,30\n")
    summary, _ = report(f"measure eo_ranked --data t.csv -k 10 {flags}")
    assert "withdrawal in 5 (10 of 50)" in summary


def test_a_rule_that_apportions_is_told_in_parties_and_seats(report):
    # Hamilton's method gives 1, 0, 1, and only the departure of b costs a party its seat.
    Path("t.csv").write_text("name,size\na,11\nb,10\nc,34\n")
    summary, _ = report("measure hamilton --data t.csv -k 2 --axiom population_monotonicity")
    assert "with 2 seats for the 3 parties in t.csv? No." in summary
    assert "One withdrawal in 3 (1 of 3) would lower another party's seats, by at most 1" in summary
    assert "a (size 11) 1 0" in summary and not re.search("chance|people|point|place", summary)


def test_a_quota_is_shown_as_places_and_with_no_bystander(report):
    summary, _ = report(f"check paged.py:worst {PICKS} --axiom floor:won=1:2/3")
    assert "Places that they get 0 The least that they are due 2" in summary
    assert "Person" not in summary


def test_a_sample_gives_neither_a_rate_nor_an_upper_bound(report):
    rows = (f"{'AB'[n % 3 == 0]},0.{n * 37 % 1000:03}\n" for n in range(60))
    Path("t.csv").write_text("group,score\n" + "".join(rows))
    flags = "--axiom population_monotonicity --effort quick"
    summary, details = report(f"measure eo_ranked --data t.csv {flags}")
    assert "The steps were sampled" in details
    assert "Not every withdrawal" in summary and "among them is at least" in summary
    assert "at most" not in summary


def test_scores_are_the_tables_own_and_not_the_calibrated_ones(report):
    rows = "A,700,1\nA,710,0\nA,300,0\nB,500,0\n"
    Path("t.csv").write_text("group,points,good\n" + rows)
    flags = "--score points --outcome good --axiom population_monotonicity --effort quick"
    summary, _ = report(f"check eo_ranked --data t.csv -k 1 {flags}")
    assert "A with points 300 leaves" in summary and "A with points 700 to 710 falls" in summary


def test_a_small_change_is_shown_with_the_digits_that_it_needs(report):
    rows = "A,0.9,300007\nA,0.2,500009\nB,0.8,200003\nB,0.5,300017\nB,0.1,400009\n"
    Path("t.csv").write_text(f"group,score,count\n{rows}")
    summary, _ = report("check eo_ranked --axiom consistency --data t.csv -k 300000 --effort quick")
    old, new = re.search(r"changes from ([\d.]+)% to ([\d.]+)%", summary).groups()
    assert 0 < abs(float(old) - float(new)) < 0.001 and f"{old}% {new}%" in summary
    assert not re.search(r"\d/\d", summary)


@pytest.mark.parametrize(
    "command",
    [
        "check uniform --time-limit 0.000001",
        "check paged.py:best --selects records --data two.csv -k 1 --axiom score_order",
        "measure uniform --data two.csv -k 2 --axiom resource_monotonicity",
        "measure --data one.csv --decided won",
        "allocate one.csv -k 1",
    ],
)
def test_what_was_not_decided_does_not_read_as_a_pass(report, command):
    Path("two.csv").write_text("id,group,score\na,A,0.5\nb,B,0.2\n")
    Path("one.csv").write_text("id,group,score,won\na,A,0.5,1\nb,A,0.2,0\n")
    summary, details = report(command)
    assert "? Not decided." in summary and "Yes" not in summary + details


@pytest.mark.parametrize(
    ("rule", "sentence"),
    [("twice", "is picked 2 times"), ("miscounted", "picks 1 instead of 0 different people")],
)
def test_a_count_of_winners_is_not_shown_as_a_chance(report, rule, sentence):
    assert (
        sentence
        in report(f"check paged.py:{rule} --selects records --axiom feasibility --effort quick")[0]
    )


def test_allocate_asks_about_a_better_score_and_about_a_rise_in_ones_own(cli, report):
    Path("t.csv").write_text("id,group,score\nann,A,0\nbob,B,0.5\ncy,B,0\n")
    _, details = report("allocate t.csv -k 2")
    assert re.search(r"two people who differ only in score[^?]*\? No exception found", details)
    # The person whose score rises is named as the one who loses, and has not left.
    case = details[details.index("one person's score improves") :]
    assert re.search(r"\? No\. .*goes from score 0 to score.*row 4 \(cy\)", case)
    assert "leav" not in case
    assert cli("allocate", "t.csv", "-k", 2, "--report", "t.csv")[0] == 2


def test_the_longest_names_still_print_on_one_sheet(report, tmp_path):
    if (browser := shutil.which("chromium") or shutil.which("chromium-browser")) is None:
        pytest.skip("chromium is not on the PATH")
    wide = "W" * 200
    with Path(f"{wide}.csv").open("w", newline="") as file:
        rows = [(f"{wide}{n % 8}", (n * n % 9 + 1) / 10) for n in range(40)]
        csv.writer(file).writerows([("group", wide), *rows])
    report(f"check eo_ranked --data {wide}.csv --score {wide} -k 12 --effort quick")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync print-to-pdf=page.pdf user-data-dir=profile"
    flags += " no-sandbox" if hasattr(os, "geteuid") and os.geteuid() == 0 else ""
    command = [browser, *(f"--{flag}" for flag in flags.split()), (tmp_path / "page.html").as_uri()]
    subprocess.run(command, capture_output=True, timeout=120, check=True)
    assert len(re.findall(rb"/Type /Page\b", Path("page.pdf").read_bytes())) == 1
