"""A rule with its options, as the user gave them."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from allocators import InputError, Rule
from axioms import Domain
from axioms.declarations import split_command
from axioms.sessions import RuleName
from fairaxioms.jobs import kinds
from fairaxioms.jobs.loading import (
    from_home,
    is_users,
    load_axiom,
    load_object,
    load_rule,
    source_file,
    typed_name,
)
from fairaxioms.options.rules import DomainFlags
from fairaxioms.options.tables import TableOptions

_DOMAIN_FLAGS = DomainFlags.__annotations__.keys()


@dataclass(frozen=True)
class Request:
    """The command line gives names, which become code only in the process that runs the rule.

    A Python function gives the objects themselves, and then the rule runs in the caller's process.
    """

    rule: str | Rule
    options: Mapping[str, Any]
    """See `CheckFlags`."""
    picking: Mapping[str, Any] = field(default_factory=dict)
    """See `PickingFlags`."""
    table: TableOptions = field(default_factory=lambda: TableOptions())

    @property
    def spec(self) -> str:
        """The rule as it was typed. It is empty for a function and for --command."""
        return self.rule if isinstance(self.rule, str) else ""

    @property
    def title(self) -> str:
        return self.spec or str(self.picking.get("command", ""))

    def name(self) -> RuleName:
        if "command" in self.picking:
            return RuleName(self.title, command=True)
        return typed_name(self.spec)

    def code(self) -> list[str]:
        """The names of the user's own code, which is to run in a child process."""
        if callable(self.rule):
            return []
        axioms = [*self.options.get("axioms", ()), *self.options.get("expect_violated", ())]
        return [s for s in (self.rule, self.options.get("domain", ""), *axioms) if is_users(s)]

    def code_files(self) -> list[Path | None]:
        """The files that no output may overwrite."""
        words = split_command(self.picking.get("command", ""))
        return [*map(source_file, self.code()), *map(Path, filter(os.path.isfile, words))]

    def require_known_rule(self) -> None:
        """Refuse a misspelt built-in name now, so that it does not wait for the rules before it."""
        if "command" not in self.picking and not is_users(self.spec):
            load_rule(self.spec)

    @property
    def narrowed(self) -> bool:
        """Whether the options may put a built-in rule's violations out of reach."""
        others = self.options.keys() & {"domain", "tolerance", "time_limit"}
        return bool(self._flag_domain().restricts or others)

    def load_rule(self) -> Rule:
        return kinds.make_rule(self.rule, self.picking, self.table)

    def keywords(self) -> dict[str, Any]:
        """The options as keywords of `axioms.check`, with the code that they name loaded."""
        given = {name: one for name, one in self.options.items() if name not in _DOMAIN_FLAGS}
        if callable(self.rule):
            return given
        if "axioms" in given:
            given["axioms"] = list(map(load_axiom, given["axioms"]))
        if expected := given.get("expect_violated"):
            given["expect_violated"] = [load_axiom(n) if is_users(n) else n for n in expected]
        if "saved" in given:
            given["saved"] = from_home(given["saved"]).absolute()
        given["domain"] = self._flag_domain().over(self._named_domain())
        given.pop("all_axioms", None)
        return given

    def _flag_domain(self) -> Domain:
        return Domain(**{name: self.options[name] for name in _DOMAIN_FLAGS & self.options.keys()})

    def _named_domain(self) -> Domain:
        spec = self.options.get("domain")
        domain = Domain() if spec is None else load_object(spec)
        if not isinstance(domain, Domain):
            raise InputError(f"--domain {spec} is {domain!r}, not a Domain.")
        return domain
