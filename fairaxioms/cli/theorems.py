"""`fairaxioms theorems`: check the papers' results."""

import re
from typing import TYPE_CHECKING, Annotated

import typer

from allocators.errors import unknown_name
from fairaxioms.cli.options import Format, FormatOption, OutputOption
from fairaxioms.cli.output import UNDECIDED, UNEXPECTED, columns, emit, progress_bar, protect

if TYPE_CHECKING:
    from proofs import Derivation


def theorems(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="NAME", help="Show these derivations step by step."),
    ] = None,
    style: FormatOption = Format.TEXT,
    output: OutputOption = None,
) -> None:
    """Check the papers' theorems, and say how far each check goes."""
    protect([], [output])

    from axioms import __version__
    from proofs import THEOREMS

    known = {_loosely(name): theorem for name, theorem in THEOREMS.items()}
    for theorem in THEOREMS.values():
        for cited in re.findall(r"(?:Lemma|Proposition|Table) \d+", theorem.source):
            known.setdefault(_loosely(cited), theorem)
    for name in names or ():
        if _loosely(name) not in known:
            raise unknown_name("theorem", name, THEOREMS)
    chosen = [known[_loosely(name)] for name in names or THEOREMS]
    results: list[Derivation] = []
    with progress_bar() as update:
        for theorem in chosen:
            update(theorem.name, len(results), len(chosen))
            results.append(theorem.check())

    statuses = {result.status for result in results} - {"checked"}
    if style is Format.JSON:
        listed = [result.to_dict() for result in results]
        emit({"format": 1, "version": __version__, "ok": not statuses, "theorems": listed}, output)
    else:
        emit("\n\n".join(map(str, results)) if names else _overview(results), output)
    if statuses:
        raise typer.Exit(UNEXPECTED if "failed" in statuses else UNDECIDED)


def _loosely(name: str) -> str:
    """So that Theorem 3, theorem-3 and theorem3 all name theorem_3."""
    return re.sub(r"[\s_-]", "", name.lower())


def _overview(results: "list[Derivation]") -> str:
    from proofs import Scope
    from proofs.model import OURS

    rows = [
        [
            result.name,
            result.status,
            *(str(result.count(scope)) for scope in Scope),
            result.statement + f" ({OURS})" * result.source.lower().startswith(OURS),
        ]
        for result in results
    ]
    failures = [f"{r.name}: {r.failed.text} {r.failed.failure}" for r in results if r.failed]
    key = (
        "The numbers count steps: checked for all parameters, checked for bounded shapes, and\n"
        "argued in prose, which no machine checks. To see them, run: fairaxioms theorems NAME"
    )
    table = columns([["name", "status", "all", "bounded", "prose", "statement"], *rows])
    return "\n\n".join([table, *failures, key])
