"""fairaxioms allocate --size"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fairaxioms.cli.output import emit, protect
from fairaxioms.cli.table_options import Destination
from fairaxioms.cli.table_output import Account, deliver
from fairaxioms.options.tables import TableOptions

if TYPE_CHECKING:
    from allocators.apportionment import Method

SizeOption = Annotated[
    str | None,
    typer.Option(
        "--size",
        metavar="COLUMN",
        help="With a --rule that apportions, such as hamilton: divide k whole seats in proportion "
        "to this column. --id names the parties.  [default: size]",
    ),
]


def write_seats(
    file: Path,
    k: str,
    method: "Method",
    table_options: TableOptions,
    destination: Destination,
    summary_file: Path | None,
    **options: object,
) -> None:
    """`options` are the command's others, by the names of their flags."""
    from fairaxioms.decisions.seats import apportion

    protect([file], [destination.output, summary_file])
    result = apportion(file, k, method, {**options, **table_options})

    def beforehand() -> list[str]:
        if summary_file is not None:
            emit({**result.to_dict(), "warnings": result.warnings()}, summary_file)
        return []

    account = Account(str(result), result.warnings(), result.to_dict())
    deliver(result, destination, account, beforehand)
