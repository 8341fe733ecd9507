"""fairaxioms draw"""

from typing import Annotated

import typer

from fairaxioms.cli import table_options as table
from fairaxioms.cli.table_lottery import LotteryCommand
from fairaxioms.options.tables import TableOptions


def draw(
    file: table.TableArgument,
    k: Annotated[str | None, typer.Option("-k", metavar="K", help="The number of places.")] = None,
    rule: table.RuleOption = None,
    *,
    guarantee: table.GuaranteeOptions,
    options: table.LotteryOptions,
    table_options: TableOptions,
    destination: table.Destination,
    timeout: table.TimeoutOption = None,
) -> None:
    """Pick exactly k people, each with their share as probability.

    If k may change or winners may decline, use waitlist -k instead.
    """
    LotteryCommand(
        "draw", file, k, rule, guarantee, table_options, options, destination, timeout
    ).run()
