"""A rule with its options, as the user gave them."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from allocators import InputError, Rule
from axioms import Domain
from axioms.declarations import refusing, split_command
from axioms.sessions import RuleName
from fairaxioms.jobs import kinds
from fairaxioms.jobs.expressions import Expression
from fairaxioms.jobs.loading import (
    from_home,
    is_users,
    load_axiom,
    load_exception,
    load_object,
    load_rule,
    place_of,
    source_file,
    typed_name,
)
from fairaxioms.options.rules import DomainFlags, RuleFlags, is_own_axiom
from fairaxioms.options.tables import TableOptions

_DOMAIN_FLAGS = DomainFlags.__annotations__.keys()
_OWN_FLAGS = _DOMAIN_FLAGS | RuleFlags.__annotations__.keys() | {"family"}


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
    def call(self) -> str | None:
        """The expression that is the rule. Then `spec` only says whose names it sees."""
        return self.options.get("call")

    @property
    def title(self) -> str:
        return self.call or self.spec or str(self.picking.get("command", ""))

    @property
    def names_a_function(self) -> bool:
        """Whether the rule is to be reported under the name in `file.py:name`."""
        return self.call is None and is_users(self.spec)

    def name(self) -> RuleName:
        if self.call is not None:
            return self._expression().name(self._parameters(kinds.FIRST_PARAMETERS))
        if "command" in self.picking:
            return RuleName(self.title, command=True)
        return typed_name(self.spec)

    def code(self) -> list[str]:
        """The names of the user's own code, which is to run in a child process."""
        if callable(self.rule):
            return []
        # An expression is code that has no name, and perhaps no file.
        rule = self.rule if self.call is None else f"{place_of(self.spec)}:"
        axioms = [*self.options.get("axioms", ()), *self.options.get("expect_violated", ())]
        objects = [self.options.get(name, "") for name in ("domain", "family")]
        specs = rule, *objects, *filter(is_own_axiom, axioms)
        return list(filter(is_users, specs))

    def code_files(self) -> list[Path | None]:
        """The files that no output may overwrite."""
        words = split_command(self.picking.get("command", ""))
        like = self.picking.get("like", "")
        files = [source_file(like), *map(Path, filter(os.path.isfile, [*words, like]))]
        return [*map(source_file, self.code()), *files]

    def require_known_rule(self) -> None:
        """Refuse a misspelt built-in name now, so that it does not wait for the rules before it."""
        if self.call is not None:
            self._expression()
        elif "command" not in self.picking and not is_users(self.spec):
            load_rule(self.spec, methods=True)

    @property
    def narrowed(self) -> bool:
        """Whether the options may put a built-in rule's violations out of reach."""
        others = self.options.keys() & {"domain", "tolerance", "time_limit"}
        return bool(self._flag_domain().restricts or others or "minimum" in self.picking)

    def load_rule(self) -> Rule:
        rule = self.rule
        if self.call is not None:
            name, declare = kinds.for_expression(self.picking)
            if name != "sizes" and {name, "sizes"} & self._expression().names == {"sizes"}:
                raise InputError("--call has sizes, so add --apportions list, dict or array.")
            rule = declare(self._function([name]))
        return refusing(
            kinds.make_rule(rule, self.picking, self.table, place_of(self.spec)), self.refusals()
        )

    def load_for_replay(self) -> Rule | None:
        """The rule, but for what the stored file says of it: its kind, and how it is called."""
        if self.call is None and not self.title:
            return None
        rule = self.rule if self.call is None else self._function(kinds.FIRST_PARAMETERS)
        return kinds.make_rule(rule, self.picking, self.table, place_of(self.spec))

    def refusals(self) -> list[object]:
        names = self.options.get("refuses", ())
        return [load_exception(name, place_of(self.spec)) for name in names]

    def _expression(self) -> Expression:
        if "command" in self.picking:
            raise InputError("Give either --call or --command, not both.")
        if self.spec and not place_of(self.spec):
            raise InputError(
                f"With --call, RULE is a file.py whose names the expression uses, not {self.spec}."
            )
        return Expression("--call", self.call or "")

    def _parameters(self, first: Sequence[str]) -> list[str]:
        used = self._expression().names
        return [next((name for name in first if name in used), first[0]), "k", "seed", "rng"]

    def _function(self, first_parameters: Sequence[str]) -> Rule:
        if is_users(self.spec) and not self.spec.endswith(".py"):
            load_object(self.spec)  # A misspelt name is still a slip.
        return self._expression().function(self._parameters(first_parameters), place_of(self.spec))

    def keywords(self) -> dict[str, Any]:
        """The options as keywords of `axioms.check`, with the code that they name loaded."""
        given = {name: one for name, one in self.options.items() if name not in _OWN_FLAGS}
        if callable(self.rule):
            return given
        if "axioms" in given:
            given["axioms"] = list(map(load_axiom, given["axioms"]))
        if expected := given.get("expect_violated"):
            given["expect_violated"] = [load_axiom(n) if is_own_axiom(n) else n for n in expected]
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
