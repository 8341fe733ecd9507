"""`--eligible EXPR` as the function that `selects` takes."""

from collections.abc import Callable
from typing import Any

from fairaxioms.jobs.expressions import Expression


class Eligibility:
    """The expression is about `people`, or about columns by their bare names. It becomes a function
    at the first table, since only then are the columns known."""

    def __init__(self, text: str, place: str) -> None:
        self._expression, self._place = Expression("--eligible", text), place
        self._function: Callable[[Any], Any] | None = None

    def __call__(self, table: Any) -> Any:
        is_records = isinstance(table, list)
        if self._function is None:
            columns = list(table[0] if is_records else table.columns)
            self._function = self._expression.function(["people"], self._place, columns)
        names = self._expression.names
        if not is_records or "people" in names:
            return self._function(table)
        return [self._of_one(self._function, row) for row in table]

    def _of_one(self, function: Callable[[Any], Any], row: dict[str, Any]) -> Any:
        try:
            return function(row)
        except TypeError:
            if any(row.get(name, 0) is None for name in self._expression.names):
                return False  # As in a frame, a comparison with a gap does not hold.
            raise
