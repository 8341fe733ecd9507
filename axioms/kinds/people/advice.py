"""What a rule's author may have meant, when the rule raises. Advice never changes a verdict."""

import traceback

from allocators import Instance
from axioms.kinds.calling import LABELS_ADVICE, about_labels, about_rng, quoted
from axioms.kinds.people.table import People

_SHARES = "If it gives shares to buckets, check it without selects or --selects."
_FRAME = "If it expects another kind of table, set frame= or --selects: records, pandas or polars."
_COLUMN_ERRORS = ("ColumnNotFoundError", "UndefinedVariableError")  # Of polars, and of pandas.


def advice(error: BaseException, table: People) -> str:
    return about_labels(error, table) or _about_a_table(error, table) or about_rng(error)


def _about_a_table(error: BaseException, table: People) -> str:
    if isinstance(error, AttributeError) and error.name:
        if error.name in ("buckets", "size", "groups", "columns") or hasattr(Instance, error.name):
            return _SHARES if error.name != "columns" else _FRAME
        if isinstance(error.obj, list | dict):
            return _FRAME
        if hasattr(type(error.obj), "iloc") and not error.name.startswith(("with_", "group_")):
            return "" if _is_called(error) else _missing(error.name, table)
        return _FRAME if type(error.obj).__name__ == "DataFrame" else ""
    if isinstance(error, KeyError) and error.args and isinstance(key := error.args[0], str):
        # pandas names several missing columns in a sentence.
        return _missing(next(iter(quoted(key)), key), table)
    if type(error).__name__ in _COLUMN_ERRORS and (names := quoted(str(error))):
        return _missing(names[0], table)
    return _FRAME if isinstance(error, TypeError) and "indices must be" in str(error) else ""


def _missing(name: str, table: People) -> str:
    columns = list(table.members[0].row)
    if name in columns or name in table.positions:
        return ""
    if table.columns.sample:
        return f"The table has no column {name!r}, only {', '.join(map(repr, columns))}."
    return (
        f"The table has no column {name!r}, only {', '.join(map(repr, columns))}. Give a sample "
        f"with like= or --like, add it with columns={{{name!r}: (low, high)}} or --column, or "
        f"name it in score=, group= or privileges=. {LABELS_ADVICE}"
    )


def _is_called(error: AttributeError) -> bool:
    """Whether the rule wanted a method, such as one that pandas has since dropped."""
    lines = [frame.line or "" for frame in traceback.extract_tb(error.__traceback__)]
    return any(f".{error.name}(" in line for line in lines)
