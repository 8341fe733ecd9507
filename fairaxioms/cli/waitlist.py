"""fairaxioms waitlist"""

from pathlib import Path
from typing import Annotated

import typer

from fairaxioms.cli import table_options as table
from fairaxioms.cli.table_lottery import LotteryCommand
from fairaxioms.options.tables import TableOptions


def waitlist(
    file: table.TableArgument,
    k: Annotated[
        str | None, typer.Option("-k", metavar="K", help="Add `selected` for the first K.")
    ] = None,
    declined: Annotated[
        list[Path] | None,
        typer.Option(
            "--declined",
            metavar="FILE",
            help="Ids of people to pass over, on the same list; repeatable.",
        ),
    ] = None,
    rule: Annotated[
        str | None,
        typer.Option(
            "--rule", metavar="RULE", help="A built-in rule but eo_mixture.  [default: eo_ranked]"
        ),
    ] = None,
    *,
    guarantee: table.GuaranteeOptions,
    options: table.LotteryOptions,
    table_options: TableOptions,
    destination: table.Destination,
    sort: Annotated[
        bool, typer.Option("--sort", help="List people by rank, not in the table's order.")
    ] = False,
) -> None:
    """Rank everyone, so that for every k the first k are a draw for k places."""
    LotteryCommand(
        "waitlist",
        file,
        k,
        rule,
        guarantee,
        table_options,
        options,
        destination,
        declined=declined,
        sort=sort,
    ).run()
