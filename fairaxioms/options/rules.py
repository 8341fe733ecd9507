"""The options of `check`, `measure`, `prove` and `replay`.

An option with the name of a keyword of `axioms.check` reaches the engine as it is.
"""

import re
from enum import StrEnum
from pathlib import Path
from typing import Annotated, TypedDict

from allocators import InputError
from fairaxioms.options import Flag


class EffortName(StrEnum):
    QUICK = "quick"
    NORMAL = "normal"
    THOROUGH = "thorough"


_ABOUT_COLUMNS = ("helps:", "hurts:", "ignores:", "blank_never_helps:", "floor:", "cap:")


def is_own_axiom(spec: str) -> bool:
    """Whether the spec names code to load, and not a built-in axiom such as helps:gpa."""
    built_in = spec.lower().replace("-", "_").startswith(_ABOUT_COLUMNS)
    return not built_in and (":" in spec or spec.endswith(".py"))


def _read_tolerances(texts: list[str]) -> dict[str, str]:
    """A gap without a name is for all other axioms. A user's axiom may be named as file.py:name."""
    pairs = (text.rpartition("=") for text in texts)
    named = ((name.strip(), gap) for name, _, gap in pairs)
    return {(n.rpartition(":")[2] if is_own_axiom(n) else n) or "*": gap for n, gap in named}


def _read_budgets(text: str) -> tuple[int, int | None]:
    found = re.fullmatch(r"\s*(\d{0,18})\s*(?:(\.\.|:|-)\s*(\d{0,18}))?\s*", text, re.ASCII)
    if not found or not (found[1] or found[3]):
        raise InputError(f"--budgets is a whole number or a range, as in 1..5, not {text!r}.")
    most = found[3] if found[2] else found[1]
    return int(found[1] or 0), int(most) if most else None


class AxiomFlags(TypedDict, total=False):
    axioms: Annotated[
        list[str],
        Flag(
            "AXIOM",
            "A built-in name; helps:COLUMN, hurts:COLUMN, ignores:COLUMN, "
            "blank_never_helps:COLUMN, floor:COLUMN=VALUE:SHARE or cap:COLUMN=VALUE:SHARE; or "
            "file.py:name for your own; repeatable.",
            names=("--axiom",),
        ),
    ]
    all_axioms: Annotated[
        bool,
        Flag(
            None,
            "Check all built-in axioms that apply to the rule.",
            names=("--all",),
        ),
    ]


class DomainFlags(TypedDict, total=False):
    """Each of these is the keyword of `Domain` with the same name."""

    labels: Annotated[
        list[str], Flag("GROUP", "Use only these group labels; repeatable.", names=("--label",))
    ]
    max_people: Annotated[int, Flag("N", "Try only populations of up to so many people.")]
    whole_budgets: Annotated[bool, Flag(None, "Try only whole k.")]
    budgets: Annotated[
        tuple[int, int | None],
        Flag("LEAST..MOST", "Try only these k, as in 1..5 or 2..", typed=str, read=_read_budgets),
    ]
    budget: Annotated[
        str,
        Flag(
            None,
            "The rule may leave part of k idle.",
            names=("--at-most",),
            typed=bool,
            read=lambda _: "at_most",
        ),
    ]


class RuleFlags(TypedDict, total=False):
    """These make the rule, whatever its kind, and do not reach the engine."""

    call: Annotated[
        str,
        Flag(
            "EXPR",
            "The rule as a Python expression in people (or sizes), k, and seed or rng if it draws "
            "lots. It imports the modules that it names, and sees the names in RULE's file.",
        ),
    ]
    refuses: Annotated[
        list[str],
        Flag(
            "EXCEPTION",
            "The rule raises this to turn a problem down, so such cases are skipped and counted: "
            "a builtin, a name in RULE's file, or a dotted name; repeatable.",
        ),
    ]


class JudgingFlags(TypedDict, total=False):
    tolerance: Annotated[
        dict[str, str],
        Flag(
            "[AXIOM=]GAP",
            "The gap to allow in one axiom, or in all; repeatable.  [default: 0; floats 1e-9]",
            typed=list[str],
            read=_read_tolerances,
        ),
    ]
    timeout: Annotated[float, Flag("SECONDS", "For one call of the rule.  [default: 6]")]


class ExpectingFlags(TypedDict, total=False):
    expect_violated: Annotated[list[str], Flag("AXIOM", "Require this axiom to fail; repeatable.")]


class ReplayFlags(RuleFlags, ExpectingFlags, JudgingFlags, total=False):
    axioms: Annotated[
        list[str],
        Flag("FILE.py:NAME", "An axiom of your own that the file names.", names=("--axiom",)),
    ]


class MeasureFlags(RuleFlags, AxiomFlags, DomainFlags, JudgingFlags, total=False):
    domain: Annotated[str, Flag("FILE.py:NAME", "A Domain, for other restrictions.")]
    seed: Annotated[int, Flag("N", "The same seed gives the same report.  [default: 0]")]
    effort: Annotated[
        str,
        Flag(
            None,
            "How much work to do.  [default: normal; quick for check with no RULE]",
            typed=EffortName,
            read=str,
        ),
    ]


class ProveFlags(MeasureFlags, ExpectingFlags, total=False):
    saved: Annotated[Path, Flag("FILE", "Counterexamples to try first and to add to.")]
    time_limit: Annotated[
        float,
        Flag(
            "SECONDS",
            "For each axiom; the command then ends with what it has.  "
            "[default: none; for prove 10, 60 or 600, by --effort]",
        ),
    ]


class FamilyFlags(ProveFlags, total=False):
    family: Annotated[str, Flag("FILE.py:NAME", "A Family, in place of a shape.")]


class CheckFlags(ProveFlags, total=False):
    jobs: Annotated[
        int, Flag("N", "Workers; -1 for all cores.  [default: all, once the check proves long]")
    ]
