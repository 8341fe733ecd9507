"""fairaxioms measure --decided"""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from allocators import InputError
from fairaxioms.cli.output import tell_warnings
from fairaxioms.options.tables import TableOptions

if TYPE_CHECKING:
    from fairaxioms.decisions.decided import Decided
    from fairaxioms.population.loading import TablePopulation


@dataclass(frozen=True)
class DecidedOptions:
    """The options of an audit of decisions that were already made."""

    decided: Annotated[
        str | None,
        typer.Option(
            "--decided", metavar="COLUMN", help="Audit the decisions in this column of --data."
        ),
    ] = None
    reference: Annotated[
        str | None,
        typer.Option(
            "--reference",
            metavar="GROUP",
            help="With --decided: compare each group's selection rate with this one's.  "
            "[default: the most chosen group of a fair size]",
        ),
    ] = None

    def audit(
        self, data: Path | None, table: TableOptions, seed: int, read: "TablePopulation | None"
    ) -> "Decided | None":
        """None without --decided. `read` is the table as a rule got it, whose warnings are told."""
        if self.decided is None:
            if self.reference is not None:
                raise InputError("--reference is for past decisions, so it needs --decided COLUMN.")
            return None
        if data is None:
            raise InputError("--decided is a column of a table, so it needs --data FILE.")
        from fairaxioms.decisions.decided import measure_decisions

        decided = measure_decisions(data, self.decided, dict(table), self.reference, seed)
        told = read.warnings if read else ()
        tell_warnings([warning for warning in decided.warnings if warning not in told])
        return decided
