"""A user's table with columns added to it, ready to write or to hand back."""

from abc import ABC, abstractmethod
from typing import Any

import polars as pl

from fairaxioms.tables.arrays import Integers
from fairaxioms.tables.frames import as_frame, series_like
from fairaxioms.tables.sheet_writing import Origin
from fairaxioms.tables.table import Table, distinct_names


class ResultTable(ABC):
    added: dict[str, pl.Series]
    rows: Integers | None  # the table's row for each row of the result, unless they match
    notes: tuple[str, ...]

    @property
    @abstractmethod
    def table(self) -> Table: ...

    def renamed(self) -> dict[str, str]:
        """New names for the table's own columns that the added ones would replace."""
        header, names = self.table.header, {}
        for title in header:
            if title in self.added:
                names[title] = title
                while names[title] in header:
                    names[title] = f"input_{names[title]}"
        return names

    def warnings(self) -> list[str]:
        renamed = self.renamed().items()
        return [
            *(f"The table's own column {old!r} is now called {new!r}." for old, new in renamed),
            *self.notes,
        ]

    def header(self) -> list[str]:
        renamed = self.renamed()
        return [*(renamed.get(title, title) for title in self.table.header), *self.added]

    def columns(self) -> list[pl.Series]:
        table = self.table
        own = map(table.returned, range(len(table.header)))
        kept = own if self.rows is None else (column.gather(self.rows) for column in own)
        return [*kept, *self.added.values()]

    def origin(self) -> Origin | None:
        table = self.table
        numbers = table.row_numbers if self.rows is None else table.row_numbers[self.rows]
        return table.sheet and Origin(table.sheet, numbers)

    def as_frame_like(self, data: object) -> Any:
        """The result as the kind of frame that `data` is, or else as a polars frame."""
        frame = as_frame(data)
        if frame is None:
            names = distinct_names(self.header())
            return pl.DataFrame(dict(zip(names, self.columns(), strict=True)))
        frame = frame.rename(self.renamed())
        if self.rows is not None:
            frame = frame[self.rows]
        added = [series_like(frame, name, column) for name, column in self.added.items()]
        return frame.with_columns(added).to_native()
