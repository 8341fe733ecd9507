"""The flags for a rule that picks people: one for each option of `selects`, and --command."""

import re
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated, Self

import typer

from allocators import InputError, Rule
from fairaxioms.cli.table_options import TableOptions

if TYPE_CHECKING:
    from axioms.core.columns import Cell
    from axioms.judging.picking.selector import SelectOptions

_WHOLE = r"[+-]?(?:0|[1-9]\d{0,99})"
_NUMBER = rf"(?:{_WHOLE}(?:\.\d+)?|[+-]?\.\d+)(?:e[+-]?\d{{1,2}})?"
_RANGE = re.compile(rf"\s*({_NUMBER})\s*(?:\.\.|:|-)\s*({_NUMBER})\s*", re.ASCII | re.IGNORECASE)

FrameOption = Annotated[
    str | None,
    typer.Option(
        "--selects",
        metavar="FRAME",
        help="The rule picks people from a table, which it gets as records, pandas or polars.",
    ),
]
CommandOption = Annotated[
    str | None,
    typer.Option(
        "--command",
        metavar="'PROGRAM ...'",
        help="In place of RULE: a program that answers each line of JSON with a line of ids.",
    ),
]

_TABLE_FLAGS = ("--group", "--score", "--lower-is-better", "--id", "--exact-labels", "--sheet")


@dataclass(frozen=True)
class Picking:
    frame: FrameOption = None
    command: CommandOption = None
    no_groups: Annotated[
        bool,
        typer.Option("--no-groups", "--no-group", help="The rule's table has no column of groups."),
    ] = False
    scores: Annotated[
        str | None,
        typer.Option(
            "--scores",
            metavar="VALUES",
            help="The rule's scores: a range 0..100, or a list 1,2,3.  [default: probabilities]",
        ),
    ] = None
    columns: Annotated[
        list[str] | None,
        typer.Option(
            "--column",
            metavar="NAME=VALUES",
            help="A further column, as income=0..90000 or region=north,south; repeatable.",
        ),
    ] = None
    privileges: Annotated[
        list[str] | None,
        typer.Option(
            "--privilege",
            metavar="COLUMN",
            help="A true-or-false column that is meant only to help; repeatable.",
        ),
    ] = None
    rng: Annotated[
        str | None,
        typer.Option(
            "--rng", metavar="KIND", help="What a parameter named rng gets: random or numpy."
        ),
    ] = None
    table: TableOptions = TableOptions()  # noqa: RUF009 (it is frozen)
    """--group, --score and --lower-is-better serve both kinds of rule."""

    def with_table(self, table: TableOptions) -> Self:
        return replace(self, table=table)

    @property
    def asked(self) -> bool:
        """Whether a flag says that the rule picks people."""
        return self != Picking(table=self.table)

    def rule(self, spec: str) -> Rule:
        """The rule that `spec` or --command names, with the flags laid over its own options."""
        from axioms.judging.picking.command import command
        from axioms.judging.picking.selector import as_selector, selects
        from fairaxioms.user_code.loading import at_home, load_rule

        if self.command is not None:
            if spec:
                raise InputError(f"Give either the rule {spec} or --command, not both.")
            with at_home():
                return command(self.command, **self._options())
        rule = load_rule(spec)
        if (selector := as_selector(rule)) is None and not self.asked:
            return rule
        options = self._options()
        if selector and self.columns:
            options["columns"] = {
                **(selector.given.get("columns") or {}),
                **dict(map(_column, self.columns)),
            }
        if selector and self.privileges:
            options["privileges"] = dict.fromkeys([*selector.columns.privileges, *self.privileges])
        return selects(selector or rule, **options) if options else rule

    def _options(self) -> "SelectOptions":
        table = self.table
        options: SelectOptions = {}
        for flag in table.given():
            if flag not in _TABLE_FLAGS:
                raise InputError(
                    f"{flag} is for rules that give shares to buckets. A rule that picks people "
                    "gets the table as it is, with one row for each person."
                )
        if len(table.group or ()) + self.no_groups > 1:
            raise InputError(
                "A rule that picks people has one --group, or --no-groups. "
                "Name further columns with --column."
            )
        if table.group or self.no_groups:
            options["group"] = table.group[0] if table.group else None
        if "--score" in table.given():
            options["score"] = table.score
        if table.lower_is_better:
            options["lower_is_better"] = True
        if self.frame is not None:
            options["frame"] = self.frame
        if self.scores is not None:
            options["scores"] = read_values(self.scores)
        if self.columns:
            options["columns"] = dict(map(_column, self.columns))
        if self.privileges:
            options["privileges"] = self.privileges
        if self.rng is not None:
            options["rng"] = self.rng
        return options


def _column(text: str) -> "tuple[str, tuple[Cell, ...] | list[Cell]]":
    name, _, values = text.partition("=")
    if not values.strip():
        raise InputError(
            f"--column {text} needs its values, as in {name}=0..100 or {name}=north,south."
        )
    return name.strip(), read_values(values)


def read_values(text: str) -> "tuple[Cell, ...] | list[Cell]":
    """A range as a tuple, or a list. It holds numbers or bools only if every item is one."""
    if ends := _RANGE.fullmatch(text):
        return tuple(map(_number, ends.groups()))
    if ".." in text:
        raise InputError(f"Write the range {text!r} with a number at each end, as in 0..100.")
    items = [item.strip() for item in text.split(",")]
    if all(re.fullmatch(_NUMBER, item, re.ASCII | re.IGNORECASE) for item in items):
        return list(map(_number, items))
    if all(item.lower() in ("true", "false") for item in items):
        return [item.lower() == "true" for item in items]
    return list(items)


def _number(text: str) -> int | float:
    return int(text) if re.fullmatch(_WHOLE, text) else float(text)
