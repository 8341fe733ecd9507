import shutil
import subprocess

import pytest
import sympy

from axioms import Family, to_latex
from axioms.reporting import Code, Section, TextTable, as_latex

AWKWARD = [r"\input{gone}", "50% & $#_^~", "[a]", "*b", "x--y<<z", "!`'", "Zoë Łukasz", "中"]


@pytest.fixture
def typeset(tmp_path):
    """Compile a file, and give the words of its pages with no spaces between them."""
    if not (shutil.which("pdflatex") and shutil.which("pdftotext")):
        pytest.skip("pdflatex or pdftotext is not installed")

    def run(source):
        (tmp_path / "a.tex").write_text(source, "utf-8")
        options = {"cwd": tmp_path, "capture_output": True, "errors": "replace", "timeout": 60}
        done = subprocess.run(["pdflatex", "-interaction=nonstopmode", "a.tex"], **options)
        assert done.returncode == 0 and "Overfull" not in done.stdout, done.stdout
        text = subprocess.run(["pdftotext", "-raw", "a.pdf", "-"], encoding="utf-8", **options)
        return "".join(text.stdout.split())

    return run


def test_users_text_prints_as_itself_in_every_block(typeset):
    lines = "\n".join(AWKWARD)
    wide = TextTable([["9" * 300, "word " * 60]], headed=False)
    table = TextTable([[one, "1/2"] for one in AWKWARD])
    page = typeset(as_latex([Section(lines, [lines, table, Code(lines + "\n\n  \x1b"), wide])]))
    for text in AWKWARD:
        assert page.count(text.replace(" ", "").replace("中", "[U+4E2D]")) == 4, text
    assert page.count("9") == 300


def test_a_counterexample_is_typeset_with_its_labels(cli, typeset):
    flags = ["--axiom", "equalized_odds", "--label", "R&D", "--label", "Åland", "--effort", "quick"]
    status, out, _ = cli("check", "greedy", *flags, "--format", "latex")
    assert status == 0
    assert "Thetrue-positiverateis1ingroupR&D,but0ingroupÅland." in typeset(out)


def test_a_certificate_and_its_replay_are_set_as_mathematics(cli, typeset, tmp_path):
    question = ["exists", "--axiom", "optimality", "--axiom", "consistency", "--people", 4]
    cli(*question, "--format", "json", "-o", tmp_path / "proof.json")
    status, out, _ = cli("replay", tmp_path / "proof.json", "--format", "latex")
    assert status == 0 and r"_{1}" in out and r"\ge" in out
    assert "Thecertificateholds" in typeset(out)
    assert out.partition("Run 1")[2][:500] in cli(*question, "--format", "latex")[1]


def test_a_family_with_odd_names_and_a_long_formula_is_typeset(typeset):
    x, n = sympy.Symbol("50%}\\gone"), sympy.Symbol("n")
    long = sympy.expand((n + 2) ** 30) / (n + 1)
    page = typeset(to_latex(Family({"R&D": {x: n}}, [x <= 1, long > 2], k=long)))
    assert page.count("50%}\\gone") == 3 and page.count(str(2**30)) == 2
