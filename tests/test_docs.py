"""Every example in the README and the manual runs, and prints what the page shows."""

import os
import re
import shlex
import shutil
import sys
import types
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
MANUAL = sorted((ROOT / "docs").glob("*.md"))
INTERNALS = sorted((ROOT / "docs" / "internals").glob("*.md"))
PAGES = [ROOT / "README.md", *MANUAL, *INTERNALS]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
RUNNABLE = [page for page in PAGES if re.search("^```(python|console)$", page.read_text(), re.M)]


def page_id(page):
    return page.relative_to(ROOT).as_posix().removeprefix("docs/")


def prose(page):
    return re.sub(r"^```.*?^```$", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def links(page):
    """Each link into the repository, as a path and an anchor, which may be empty."""
    for target in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        path, _, anchor = target.partition("#")
        yield (page.parent / path if path else page).resolve(), anchor


def anchors(page):
    """The anchors that GitHub makes of the page's headings."""
    headings = re.findall(r"^#+ (.*)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def squeezed(text):
    return " ".join(text.split())


def run_session(session, cli):
    for example in re.split(r"^\$ ", session.replace("\\\n", " "), flags=re.MULTILINE)[1:]:
        command, *shown = example.splitlines()
        assert command.startswith("fairaxioms "), f"only fairaxioms runs here: {command}"
        if "$FAIRAXIOMS_DATA" in command and not os.environ.get("FAIRAXIOMS_DATA"):
            continue
        expected = re.search(r"# exits (\d)$", command)
        words = [os.path.expandvars(word) for word in shlex.split(command, comments=True)]
        status, out, err = cli(*words[1:])
        assert status == (int(expected[1]) if expected else 0), f"{command}\n{out}\n{err}"
        for line in shown:
            if line.strip() != "...":
                assert f" {squeezed(line)}" in f" {squeezed(out + err)}", (
                    f"{command}\n{line}\n{out}\n{err}"
                )


@pytest.mark.parametrize("page", RUNNABLE, ids=page_id)
def test_the_examples_run(page, cli, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    module = types.ModuleType("example")
    monkeypatch.setitem(sys.modules, "example", module)
    for number, (language, code) in enumerate(BLOCK.findall(page.read_text())):
        if language == "python":
            # A real file, so that tracebacks and the prover can show the lines.
            script = tmp_path / f"block_{number}.py"
            script.write_text(code)
            exec(compile(code, script, "exec"), vars(module))
        elif language == "console":
            run_session(code, cli)


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=page_id)
def test_links_lead_somewhere(page):
    assert [path for path, _ in links(page) if not path.exists()] == []
    into_pages = [(path, anchor) for path, anchor in links(page) if anchor and path.suffix == ".md"]
    assert [(path.name, anchor) for path, anchor in into_pages if anchor not in anchors(path)] == []


def test_another_page_links_to_each_page_of_internals():
    linked = {path for page in PAGES for path, _ in links(page) if path != page.resolve()}
    assert [page.name for page in INTERNALS if page.resolve() not in linked] == []


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in MANUAL if f"docs/{page.name}" not in readme] == []


def test_the_help_and_the_readme_put_each_command_under_the_same_question(cli):
    readme = (ROOT / "README.md").read_text()
    sections = re.findall(r"^(\w.*\?)\n((?:  .*\n)+)", cli("--help")[1], re.MULTILINE)
    assert [question for question, _ in sections] == re.findall(r"\*\*(.*\?)\*\*", readme)
    for question, listing in sections:
        commands = ", ".join(f"`{name}`" for name in re.findall(r"^  (\w+)", listing, re.MULTILINE))
        assert f"| **{question}** | {commands}" in readme
