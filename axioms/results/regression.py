"""A counterexample as a pytest test. Names and labels appear only as literals or identifiers."""

import keyword
import re

from allocators.numbers import is_whole
from axioms.core.counterexample import Notation
from axioms.core.runs import Problem
from axioms.results.verdicts import Verdict

_OPTIONS = ("tolerance", "seed")


def _is_name(text: str) -> bool:
    return all(part.isidentifier() and not keyword.iskeyword(part) for part in text.split("."))


def _import(name: str, module: str | None) -> str:
    found = module and _is_name(module)
    return f"from {module} import {name}" if found else f"# Import {name} here."


def _literal(problem: Problem, kind: type[Notation]) -> str:
    k = repr(int(problem.k) if is_whole(problem.k) else str(problem.k))
    return "({}, {})".format("\n        ".join(kind.literal(problem.population)), k)


def write_test(result: Verdict) -> str:
    found = result.shrunk or result.counterexample
    assert found is not None
    name, module, borrowed = result.name.shown, result.name.module, result.name.borrowed
    rule = name if _is_name(name) and not borrowed else "my_rule"
    imported = f", {rule}" if result.name.builtin and module == "allocators" else ""
    if within := re.fullmatch(r"eo_within\(([0-9/]+)\)", name):
        rule, imported, borrowed = f"eo_within({within[1]!r})", ", eo_within", False
    program = result.name.command
    helper = "check_answer" if result.status == "error" else "check_example"

    declaring = found.kind.declared_by or ""
    restricted = {k: v for k, v in found.conditions.items() if k not in (*_OPTIONS, declaring)}
    wrapped = bool(declaring) and not result.name.decorated
    lines = [f"from allocators import Instance{imported}"]
    lines *= not declaring
    if needed := ["Domain"] * bool(restricted) + ["command"] * program + [declaring] * wrapped:
        lines.append(f"from axioms import {', '.join(sorted(needed))}")
    lines.append(f"from axioms.testing import {helper}")
    if source := result.name.source:
        lines += result.name.imports
    elif borrowed:
        lines.append(f"# Define my_rule here as it was checked: it is made from {name!r}.")
    elif not (imported or program):
        lines.append(_import(rule.partition(".")[0], module if rule == name else None))

    options = [f", {k}={v!r}" for k, v in found.conditions.get(declaring, {}).items()]
    function = f"command({name!r})" if program else source or rule
    arguments = [f"{declaring}({function}{''.join(options)})" if wrapped else rule]
    if result.status != "error":
        own = result.own_axiom and _is_name(result.axiom)
        lines += [_import(result.axiom, result.axiom_module)] * own
        arguments.append(result.axiom if own else repr(result.axiom))
    arguments += (_literal(problem, found.kind) for problem in found.problems)
    first, last = found.problems[0], found.problems[-1]
    if last.origins and list(last.origins) != last.population.origins(first.population):
        arguments.append(f"origins={list(last.origins)}")
    if domain := [f"{k}={v!r}" for k, v in restricted.items()]:
        arguments.append(f"domain=Domain({', '.join(domain)})")
    arguments += [f"{k}={v!r}" for k, v in found.conditions.items() if k in _OPTIONS]

    subject = "answers" if result.status == "error" else result.axiom
    title = re.sub(r"\W", "_", f"test_{rule}_{subject}", flags=re.ASCII)
    lines += ["", "", f"def {title}():", f"    {helper}("]
    return "\n".join([*lines, *(f"        {argument}," for argument in arguments), "    )"])
