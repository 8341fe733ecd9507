"""The flags that `check`, `measure`, `prove` and `replay` share, as a request about one rule."""

import os
import re
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Unpack

import typer

from allocators import InputError, Instance
from fairaxioms.cli.picking import Picking

if TYPE_CHECKING:
    from axioms import Axiom, Domain
    from axioms.results.naming import RuleName
    from axioms.running.options import CheckOptions, Options

RULE_HELP = "A built-in name, file.py:name or module:name."

ToleranceOption = Annotated[
    list[str] | None,
    typer.Option(
        "--tolerance",
        metavar="[AXIOM=]GAP",
        help="The gap to allow in one axiom, or in all; repeatable.  [default: 0; floats 1e-9]",
    ),
]
ExpectOption = Annotated[
    list[str] | None,
    typer.Option(
        "--expect-violated", metavar="AXIOM", help="Require this axiom to fail; repeatable."
    ),
]
TimeoutOption = Annotated[
    float | None,
    typer.Option("--timeout", metavar="SECONDS", help="For one call of the rule.  [default: 6]"),
]


class EffortName(StrEnum):
    QUICK = "quick"
    NORMAL = "normal"
    THOROUGH = "thorough"


@dataclass(frozen=True)
class Request:
    """The command line's words for one rule. They become code only in `options`, in the
    process that runs it."""

    rule: str = ""
    axioms: Annotated[
        list[str] | None,
        typer.Option(
            "--axiom",
            metavar="AXIOM",
            help="A built-in name, or file.py:name for your own; repeatable.",
        ),
    ] = None
    all_axioms: Annotated[
        bool,
        typer.Option(
            "--all", help="The twelve axioms; for a rule that picks people, all that apply."
        ),
    ] = False
    expect_violated: ExpectOption = None
    labels: Annotated[
        list[str] | None,
        typer.Option("--label", metavar="GROUP", help="Use only these group labels; repeatable."),
    ] = None
    whole_budgets: Annotated[bool, typer.Option("--whole-budgets", help="Try only whole k.")] = (
        False
    )
    budgets: Annotated[
        str | None,
        typer.Option(
            "--budgets", metavar="LEAST..MOST", help="Try only these k, as in 1..5 or 2.."
        ),
    ] = None
    at_most: Annotated[
        bool, typer.Option("--at-most", help="The rule may leave part of k idle.")
    ] = False
    domain: Annotated[
        str | None,
        typer.Option("--domain", metavar="FILE.py:NAME", help="A Domain, for other restrictions."),
    ] = None
    seed: Annotated[
        int, typer.Option("--seed", metavar="N", help="The same seed gives the same report.")
    ] = 0
    saved: Annotated[
        Path | None,
        typer.Option("--saved", metavar="FILE", help="Counterexamples to try first and to add to."),
    ] = None
    tolerance: ToleranceOption = None
    timeout: TimeoutOption = None
    picking: Picking = Picking()  # noqa: RUF009 (it is frozen)

    def options(
        self, instance: Instance | None = None, **more: "Unpack[CheckOptions]"
    ) -> "Options":
        """`instance` is the population to audit, on which --all depends if it is a table."""
        from axioms.catalogue import all_axioms
        from axioms.core.domain import domain_for
        from axioms.core.people import People
        from axioms.judging.picking.selector import as_selector
        from axioms.running.options import Options
        from fairaxioms.user_code.loading import load_axiom

        rule, keywords = self.picking.rule(self.rule), self._keywords()
        chosen = list(map(load_axiom, self.axioms or ()))
        if self.all_axioms:
            columns = instance.columns if isinstance(instance, People) else None
            if columns is None and (selector := as_selector(rule)):
                columns = domain_for(rule, keywords["domain"]).for_people(selector.columns).columns
            chosen[:0] = all_axioms(columns)
        keywords["axioms"] = chosen or None
        return Options.read(rule, **(keywords | more))

    def _keywords(self) -> "CheckOptions":
        from axioms import Domain
        from fairaxioms.user_code.loading import from_home, load_object

        base = Domain() if self.domain is None else load_object(self.domain)
        if not isinstance(base, Domain):
            raise InputError(f"--domain {self.domain} is {base!r}, not a Domain.")
        return {
            "expect_violated": self.expected(),
            "domain": self.flag_domain().over(base),
            "seed": self.seed,
            "tolerance": self.tolerances(),
            "timeout": self.timeout,
            "saved": self.saved and from_home(self.saved).absolute(),
        }

    def expected(self) -> "list[str | Axiom]":
        from fairaxioms.user_code.loading import is_users, load_axiom

        return [load_axiom(name) if is_users(name) else name for name in self.expect_violated or ()]

    def tolerances(self) -> dict[str, str]:
        """By axiom; a bare gap is for the others. An axiom of one's own may be named as loaded."""
        pairs = (text.rpartition("=") for text in self.tolerance or ())
        return {name.rpartition(":")[2].strip() or "*": gap for name, _, gap in pairs}

    def flag_domain(self) -> "Domain":
        from axioms import Domain

        return Domain(
            labels=self.labels or None,
            whole_budgets=self.whole_budgets or None,
            budgets=None if self.budgets is None else _read_budgets(self.budgets),
            budget="at_most" if self.at_most else None,
        )

    def code(self) -> list[str]:
        """Everything named that may be the user's own code."""
        return [self.rule, self.domain or "", *(self.axioms or ()), *(self.expect_violated or ())]

    def name(self) -> "RuleName":
        from axioms.results.naming import RuleName
        from fairaxioms.user_code.loading import typed_name

        if (line := self.picking.command) is not None:
            return RuleName(line, command=True)
        return typed_name(self.rule)

    @property
    def title(self) -> str:
        return self.rule or self.picking.command or ""

    def code_files(self) -> list[Path | None]:
        """The files that no output may overwrite."""
        from axioms.judging.picking.command import split_command
        from fairaxioms.user_code.loading import source_file

        words = split_command(self.picking.command or "")
        return [*map(source_file, self.code()), *map(Path, filter(os.path.isfile, words))]

    @property
    def narrowed(self) -> bool:
        """Whether the options may put a built-in rule's violations out of reach."""
        return bool(self.flag_domain().restricts or self.domain or self.tolerance)


def _read_budgets(text: str) -> tuple[int, int | None]:
    found = re.fullmatch(r"\s*(\d{0,18})\s*(?:(\.\.|:|-)\s*(\d{0,18}))?\s*", text, re.ASCII)
    if not found or not (found[1] or found[3]):
        raise InputError(f"--budgets is a whole number or a range, as in 1..5, not {text!r}.")
    most = found[3] if found[2] else found[1]
    return int(found[1] or 0), int(most) if most else None
