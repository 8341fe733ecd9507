"""A counterexample as a pytest test. Names and labels appear only as literals or identifiers."""

import keyword
import re

from allocators.numbers import is_whole
from axioms.runs import match_buckets
from axioms.verdicts import Result


def _is_name(text: str) -> bool:
    return all(part.isidentifier() and not keyword.iskeyword(part) for part in text.split("."))


def write_test(result: Result) -> str:
    found = result.shrunk or result.counterexample
    assert found is not None
    name, module = result.name.shown, result.name.module
    rule = name if _is_name(name) and "." not in name else "my_rule"
    helper = "check_answer" if result.status == "error" else "check_example"

    lines = [f"from allocators import Instance{f', {rule}' if result.name.builtin else ''}"]
    if any(key != "tolerance" for key in found.conditions):
        lines.append("from axioms import Domain")
    lines.append(f"from axioms.testing import {helper}")
    if not result.name.builtin:
        importable = module and _is_name(module) and rule == name
        lines.append(f"from {module} import {rule}" if importable else f"# Import {rule} here.")

    arguments = [rule]
    if result.status != "error":
        own = result.own_axiom and _is_name(result.axiom)
        lines += [f"# Import the axiom {result.axiom} here."] * own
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
