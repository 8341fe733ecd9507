"""Tables in and out. These modules need the `tables` extra."""

from importlib import import_module

from allocators.errors import require

for _library in ("polars", "narwhals"):
    require(_library, "tables")

from fairaxioms.tables.numbers import exact_column  # noqa: E402
from fairaxioms.tables.reading import read_table  # noqa: E402
from fairaxioms.tables.table import Table  # noqa: E402

__all__ = ["Table", "TablePopulation", "exact_column", "load_population", "read_table"]


def __getattr__(name: str) -> object:
    # Release 0.1 listed these two here; they now live a layer up.
    if name in ("TablePopulation", "load_population"):
        return getattr(import_module("fairaxioms.population.loading"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
