import html
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
HOSTILE = "<script>document.title='run'</script>"
TABLE = f"id,group,score\n<b>1</b>,{HOSTILE},0.5\nx2,{HOSTILE},0\nx3,$x$ [bold],0\n"

# The page forbids scripts, so a wrapper page measures it inside a frame.
MEASURE = """<iframe src="page.html" width="900" height="600"></iframe><pre id="out"></pre><script>
onload = () => {
  const page = frames[0].document, all = (selector) => [...page.querySelectorAll(selector)];
  const bars = all(".case:last-of-type .affected .bar").map((bar) => bar.offsetWidth);
  out.textContent = [
    "title=" + page.title,
    "images=" + all("img").filter((image) => image.naturalWidth > 500).length,
    "markup=" + all("script, b").length,
    "overflow=" + (page.documentElement.scrollWidth > page.documentElement.clientWidth),
    "shrinks=" + (bars[0] > bars[1] && bars[1] > 0),
    page.body.innerText,
  ].join("\\n");
};
</script>"""


@pytest.fixture
def page(cli, tmp_path):
    (tmp_path / "people.csv").write_text(TABLE)
    arguments = ("--data", tmp_path / "people.csv", "-k", "1", "--report", tmp_path / "page.html")
    assert cli("check", "eo_ranked", "--effort", "quick", *arguments)[0] == 0
    return tmp_path / "page.html"


def test_the_page_needs_nothing_outside_itself(page):
    links = re.findall(r'(?:src|href)="([^"]{0,20})', page.read_text())
    assert len(links) >= 4
    assert all(link.startswith(("data:image/", "#")) for link in links)


def test_the_page_in_a_browser(page, tmp_path):
    if (browser := shutil.which("chromium") or shutil.which("chromium-browser")) is None:
        pytest.skip("chromium is not on the PATH")
    (tmp_path / "measure.html").write_text(MEASURE)
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync allow-file-access-from-files dump-dom"
    flags += " no-sandbox" if hasattr(os, "geteuid") and os.geteuid() == 0 else ""
    command = [browser, *(f"--{flag}" for flag in flags.split())]
    command += [f"--user-data-dir={tmp_path / 'profile'}", (tmp_path / "measure.html").as_uri()]
    dom = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
    seen = html.unescape(re.search(r'<pre id="out">(.*?)</pre>', dom, re.DOTALL)[1])
    assert seen.splitlines()[:5] == [
        "title=Fairness report: eo_ranked",
        "images=2",
        "markup=0",
        "overflow=false",
        "shrinks=true",
    ]
    assert "If rivals withdraw, does everyone keep their chance? No." in seen
    assert "A chance of 75%, then 50%: row 2 (<b>1</b>)." in seen
    assert HOSTILE in seen


def test_allocate_writes_the_summary_and_the_verdicts(cli, tmp_path):
    table, page = EXAMPLES / "applicants.csv", tmp_path / "page.html"
    status, out, _ = cli("allocate", table, "-k", "20", "--report", page)
    assert (status, len(out.splitlines())) == (0, 61)
    for part in ("Who gets what", "43.79%", "Yes, for these people", "What each promise costs"):
        assert part in page.read_text()
    assert cli("allocate", table, "-k", "20", "--report", table)[0] == 2


@pytest.mark.parametrize(
    "body", ["return [1, 0][: len(instance.buckets)]", "raise ValueError('<i>')"]
)
def test_a_search_without_data_has_a_page_too(cli, tmp_path, body):
    (tmp_path / "mine.py").write_text(f"def rule(instance, k):\n    {body}\n")
    arguments = ("--axiom", "feasibility", "--report", tmp_path / "page.html")
    assert cli("check", f"{tmp_path / 'mine.py'}:rule", *arguments)[0] == 1
    content = (tmp_path / "page.html").read_text()
    assert "see the example" in content
    assert "<i>" not in content


def test_a_small_change_is_shown_with_the_digits_that_it_needs(cli, tmp_path):
    rows = "A,0.9,300007\nA,0.2,500009\nB,0.8,200003\nB,0.5,300017\nB,0.1,400009\n"
    (tmp_path / "people.csv").write_text(f"group,score,count\n{rows}")
    arguments = ("--data", tmp_path / "people.csv", "-k", 300_000, "--report", tmp_path / "p.html")
    status, _, _ = cli("check", "eo_ranked", "--axiom", "consistency", *arguments)
    text = re.sub(r'src="[^"]*"', "", (tmp_path / "p.html").read_text())
    changes = re.findall(r"A chance of ([\d.]+)%, then ([\d.]+)%", text)
    assert status == 0 and changes
    assert all(0 < abs(float(old) - float(new)) < 0.001 for old, new in changes)
    assert not re.search(r"\d{7}/\d{7}", text)


@pytest.mark.parametrize(
    ("body", "sentence"),
    [
        ("[people[0]] * k", "is picked 2 times"),
        ("people[: k + rng.randrange(2)]", "picks 1 instead of 0 different people"),
    ],
)
def test_a_count_of_winners_is_not_shown_as_a_chance(cli, tmp_path, body, sentence):
    (tmp_path / "mine.py").write_text(f"def pick(people, k, rng):\n    return {body}\n")
    flags = ("--selects", "records", "--axiom", "feasibility", "--report", tmp_path / "page.html")
    assert cli("check", f"{tmp_path / 'mine.py'}:pick", *flags)[0] == 1
    assert sentence in (tmp_path / "page.html").read_text()


def test_allocate_asks_about_a_better_score_and_about_a_rise_in_ones_own(cli, tmp_path):
    (tmp_path / "people.csv").write_text("id,group,score\nann,A,0\nbob,B,0.5\ncy,B,0\n")
    assert (
        cli("allocate", tmp_path / "people.csv", "-k", 2, "--report", tmp_path / "p.html")[0] == 0
    )
    text = " ".join(html.unescape(re.sub("<.*?>", " ", (tmp_path / "p.html").read_text())).split())
    assert re.search(r"two people who differ only in score[^?]*\? score_order Yes", text)
    assert re.search(r"one person's score rises[^?]*\? score_monotonicity No ", text)
    # The person whose score rises is named as the one who loses, and has not left.
    case = text[text.rindex("one person's score rises") :]
    assert re.search(r"A chance of 40%, then [0-9.]+%: row 4 \(cy\)", case)
    assert "Leaving" not in case
