"""The public names, arguments and flags of an installed fairaxioms, as data.

To pin a release: with it installed, run `python -P surface.py CLONE > release-VERSION.json`,
where CLONE is the folder with that release's manual.
"""

import dataclasses
import enum
import importlib
import inspect
import json
import re
import sys
from pathlib import Path

import typer

MODULES = (
    "allocators",
    "allocators.admissions",
    "allocators.frontier",
    "allocators.lotteries",
    "axioms",
    "axioms.admissions",
    "axioms.constructions",
    "axioms.strategies",
    "axioms.testing",
    "fairaxioms",
    "fairaxioms.admissions",
    "fairaxioms.fico",
    "fairaxioms.plots",
    "fairaxioms.plots.frontier",
    "fairaxioms.plots.geometry",
    "fairaxioms.plots.reordering",
    "proofs",
    "proofs.admissions",
)


def is_ours(thing):
    return getattr(thing, "__module__", "").partition(".")[0] in MODULES


def parameters(function):
    """As in a def: `name`, `name=` if optional, and `*` before those that need their keyword."""
    if isinstance(function, enum.EnumType):
        return []  # Python's own, and different in each version.
    try:
        signature = inspect.signature(function)
    except (TypeError, ValueError):
        return []
    names = []
    for one in signature.parameters.values():
        if one.kind in (one.KEYWORD_ONLY, one.VAR_KEYWORD) and "*" not in names:
            names.append("*")
        if one.kind is one.VAR_KEYWORD:
            (options,) = getattr(one.annotation, "__args__", [None])
            names += [f"{name}=" for name in getattr(options, "__annotations__", ["**"])]
        elif one.kind is one.VAR_POSITIONAL:
            names += [f"*{one.name}=", "*"]
        else:
            names.append(one.name + "=" * (one.default is not one.empty))
    return names


def members(kind):
    bases = [base for base in kind.__mro__ if is_ours(base)]
    names = {name for base in bases for name in (*vars(base), *inspect.get_annotations(base))}
    names |= (
        {one.name for one in dataclasses.fields(kind)} if dataclasses.is_dataclass(kind) else set()
    )
    return sorted(name for name in names if not name.startswith("_"))


def surface():
    from fairaxioms.cli import build_app

    found = {}
    for module in map(importlib.import_module, MODULES):
        for name in module.__all__:
            thing, path = getattr(module, name), f"{module.__name__}.{name}"
            found[path] = parameters(thing) if callable(thing) and is_ours(thing) else []
            for member in members(thing) if inspect.isclass(thing) else ():
                value = getattr(thing, member, None)
                found[f"{path}.{member}"] = parameters(value) if inspect.isroutine(value) else []
    for name, command in typer.main.get_command(build_app()).commands.items():
        for one in command.params:
            takes = [] if getattr(one, "is_flag", False) else ["value"]
            if one.param_type_name == "argument":
                found.setdefault(f"fairaxioms {name}", []).append(
                    "argument" + "=" * (not one.required)
                )
            else:
                found |= {f"fairaxioms {name} {flag}": takes for flag in one.opts}
    return {path: " ".join(names) for path, names in found.items()}


def promised(found, clone):
    """Without what is the checker's own business: the members of a class that the manual does not
    show, and the parameters, given as null, of a class that it never calls."""
    manual = {clone / "README.md", *clone.glob("docs/**/*.md")} - {
        *clone.glob("docs/**/architecture.md")
    }
    pages = (page.read_text("utf-8") for page in manual)
    code = " ".join(re.findall(r"```python.*?```|`[^`\n]+`", "\n".join(pages), re.DOTALL))
    shown, called = set(re.findall(r"\w+", code)), set(re.findall(r"(\w+)\(", code))
    classes = {path.rpartition(".")[0] for path in found} & found.keys()
    kept = {}
    for path, names in found.items():
        owner, _, name = path.rpartition(".")
        if owner not in classes or name in shown:
            kept[path] = None if path in classes and name not in called else names
    return kept


if __name__ == "__main__":
    print(json.dumps(promised(surface(), Path(sys.argv[1])), indent=0))
