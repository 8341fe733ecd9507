"""A counterexample as a pytest test. Names and labels appear only as literals or identifiers."""

import keyword
import re

from allocators.numbers import is_whole
from axioms.core.runs import match_buckets
from axioms.results.verdicts import Verdict


def _is_name(text: str) -> bool:
    return all(part.isidentifier() and not keyword.iskeyword(part) for part in text.split("."))


def _import(name: str, module: str | None) -> str:
    found = module and _is_name(module)
    return f"from {module} import {name}" if found else f"# Import {name} here."


def write_test(result: Verdict) -> str:
    found = result.shrunk or result.counterexample
    assert found is not None
    name, module, _, borrowed = result.name
    rule = name if _is_name(name) and not borrowed else "my_rule"
    helper = "check_answer" if result.status == "error" else "check_example"

    lines = [f"from allocators import Instance{f', {rule}' if result.name.builtin else ''}"]
    if any(key != "tolerance" for key in found.conditions):
        lines.append("from axioms import Domain")
    lines.append(f"from axioms.testing import {helper}")
    if borrowed:
        lines.append(f"# Define my_rule here as it was checked: it is made from {name!r}.")
    elif not result.name.builtin:
        lines.append(_import(rule.partition(".")[0], module if rule == name else None))

    arguments = [rule]
    if result.status != "error":
        own = result.own_axiom and _is_name(result.axiom)
        lines += [_import(result.axiom, result.axiom_module)] * own
        arguments.append(result.axiom if own else repr(result.axiom))
    for instance, k, _ in found.problems:
        arguments.append(f"({instance!r}, {int(k) if is_whole(k) else str(k)!r})")
    first, last = found.problems[0], found.problems[-1]
    if last.origins and list(last.origins) != match_buckets(first.instance, last.instance):
        arguments.append(f"origins={list(last.origins)}")
    if domain := [f"{k}={v!r}" for k, v in found.conditions.items() if k != "tolerance"]:
        arguments.append(f"domain=Domain({', '.join(domain)})")
    if "tolerance" in found.conditions:
        arguments.append(f"tolerance={found.conditions['tolerance']!r}")

    subject = "answers" if result.status == "error" else result.axiom
    title = re.sub(r"\W", "_", f"test_{rule}_{subject}", flags=re.ASCII)
    lines += ["", "", f"def {title}():", f"    {helper}("]
    return "\n".join([*lines, *(f"        {argument}," for argument in arguments), "    )"])
