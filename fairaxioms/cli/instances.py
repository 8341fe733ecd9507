"""`FILE | --fico [DIR]`: the population that `frontier` and `geometry` work on."""

from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from allocators import InputError, Instance
from fairaxioms.cli.output import protect, tell_table_warnings
from fairaxioms.cli.table_options import history_file, load_table
from fairaxioms.options import flag_name
from fairaxioms.options.tables import TableOptions

SourceArgument = Annotated[
    Path | None,
    typer.Argument(
        metavar="FILE | DIR",
        help="A CSV, TSV, xlsx or Parquet table of people; after --fico, the folder of its files.",
        show_default=False,
    ),
]
FicoOption = Annotated[
    bool,
    typer.Option(
        "--fico", help="Use the paper's FICO data: from DIR, or else downloaded once and kept."
    ),
]


def split_fico(arguments: list[str]) -> list[str]:
    """Read `--fico=DIR` as `--fico DIR`. Typer has no option whose value may be left out."""
    split = (word.split("=", 1) if word.startswith("--fico=") else [word] for word in arguments)
    return list(chain.from_iterable(split))


def load_instance(
    source: Path | None, fico: bool, outputs: list[Path | None], table_options: TableOptions
) -> Instance:
    """Read the population, once it is known that no output would overwrite an input."""
    if fico:
        from fairaxioms.fico import SHA256, download_fico, load_fico

        if table_options:
            raise InputError(
                f"{flag_name(next(iter(table_options)))} is for a table, not for --fico."
            )
        protect([], outputs)
        folder = download_fico() if source is None else source
        protect([folder / name for name in SHA256], outputs)
        return load_fico(folder)
    if source is None:
        raise InputError("Give a table as FILE, or --fico for the paper's data.")
    if source.is_dir():
        raise InputError(f"{source} is a folder. If it holds the FICO files, add --fico.")
    protect([source, history_file(table_options)], outputs)

    population = load_table(source, table_options)
    tell_table_warnings(population)
    return population.instance
