"""fairaxioms measure --decided"""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from allocators import InputError
from allocators.labels import columns
from fairaxioms.cli.output import tell_table_warnings
from fairaxioms.cli.table_options import TableOptions

if TYPE_CHECKING:
    from fairaxioms.decisions.decided import Decided
    from fairaxioms.population.loading import Population


@dataclass(frozen=True)
class DecidedOptions:
    """The options of an audit of decisions that were already made."""

    decided: Annotated[
        str | None,
        typer.Option(
            "--decided", metavar="COLUMN", help="Measure the decisions in this column of --data."
        ),
    ] = None

    def audit(
        self, data: Path | None, table: TableOptions, seed: int, read: "Population | None"
    ) -> "Decided | None":
        """None without --decided. `read` is the table as a rule got it, whose warnings are told."""
        if self.decided is None:
            return None
        if data is None:
            raise InputError("--decided is a column of a table, so it needs --data FILE.")
        from fairaxioms.decisions.decided import measure_decisions

        population = table.load(data)
        if read is None:
            tell_table_warnings(population)
        return measure_decisions(population, self.decided, seed)


def describe(decided: "Decided") -> str:
    from fairaxioms.decisions import decided_words

    pairs = [f"  {pair}" for pair in decided_words.inverted_pairs(decided)]
    parts = [
        decided_words.headline(decided),
        columns(decided_words.rates_table(decided)),
        "\n".join([*decided_words.gaps(decided), decided_words.lottery(decided)]),
        decided_words.efficiency(decided),
        "\n".join([decided_words.inversions(decided), *pairs]),
    ]
    return "\n\n".join(parts)
