"""Tables in and out. These modules need the `tables` extra."""

from allocators.errors import require

for _library in ("polars", "narwhals"):
    require(_library, "tables")

from fairaxioms.tables.numbers import exact_column  # noqa: E402
from fairaxioms.tables.reading import read_table  # noqa: E402
from fairaxioms.tables.table import Table  # noqa: E402

__all__ = ["Table", "exact_column", "read_table"]
