"""The largest inputs that are accepted. docs/internals/table-files.md lists them."""

from allocators import InputError

MAX_BYTES = 1_000_000_000
MAX_STREAMED_RECORD_BYTES = 50_000_000
MAX_ROWS = 10_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 200_000_000
MAX_GROUPS = 10_000
MAX_TIERS = 1_000
MAX_LISTED_SCORES = 200_000
MAX_NUMBER_LENGTH = 400
MAX_DENOMINATOR_DIGITS = 10_000
MAX_PEOPLE = 2_000_000_000  # so that a product of two counts fits in 64 bits
MAX_PICKS = 10_000_000


def within(limit: int, found: int, what: str, source: str) -> None:
    if found > limit:
        raise InputError(f"{source} has more than {limit:,} {what}, which is the limit.")


def within_shape(rows: int, columns: int, source: str) -> None:
    within(MAX_ROWS, rows, "rows", source)
    within(MAX_COLUMNS, columns, "columns", source)
    within(MAX_CELLS, rows * columns, "cells", source)
