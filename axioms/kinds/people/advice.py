"""What a rule's author may have meant, when the rule raises. Advice never changes a verdict."""

import linecache
import random
import re
import traceback

from allocators import Instance
from allocators.errors import UnknownGroupError
from axioms.core.ownership import is_checkers_file
from axioms.core.people import People

_LABELS = "If it looks groups up by name, give it Domain(labels=[...]) or --label."
_PICKS = "If it picks people from a table, say so with @selects or --selects (records or pandas)."
_SHARES = "If it gives shares to buckets, check it without selects or --selects."
_FRAME = "If it expects another kind of table, set frame= or --selects: records, pandas or polars."
_COLUMN_ERRORS = ("ColumnNotFoundError", "UndefinedVariableError")  # Of polars, and of pandas.
_QUOTED = re.compile(r"""['"]([^'"]+)['"]""")


def advice(error: BaseException, instance: Instance) -> str:
    known_group = isinstance(error, KeyError) and any(k in instance.groups for k in error.args[:1])
    if known_group or isinstance(error, UnknownGroupError):
        return _LABELS
    if isinstance(instance, People):
        return _about_a_table(error, instance) or _about_rng(error)
    if isinstance(error, AttributeError) and isinstance(error.obj, Instance):
        return _PICKS
    # Python's own TypeErrors name the offending type only in their text.
    named = _QUOTED.findall(str(error)) if isinstance(error, TypeError) else []
    if "Instance" in named:
        return _PICKS
    if any("mpq" in name for name in named) and "integer" in str(error):
        return "Sizes and k are rationals: use int(k), with Domain(whole_budgets=True)."
    return ""


def _about_a_table(error: BaseException, people: People) -> str:
    if isinstance(error, AttributeError) and error.name:
        if error.name in ("buckets", "size") or hasattr(people, error.name):
            return _SHARES if error.name != "columns" else _FRAME
        if isinstance(error.obj, list | dict):
            return _FRAME
        if hasattr(type(error.obj), "iloc") and not error.name.startswith(("with_", "group_")):
            return _missing(error.name, people)
        return _FRAME if type(error.obj).__name__ == "DataFrame" else ""
    if isinstance(error, KeyError) and error.args and isinstance(key := error.args[0], str):
        # pandas names several missing columns in a sentence.
        return _missing(next(iter(_QUOTED.findall(key)), key), people)
    if type(error).__name__ in _COLUMN_ERRORS and (names := _QUOTED.findall(str(error))):
        return _missing(names[0], people)
    return _FRAME if isinstance(error, TypeError) and "indices must be" in str(error) else ""


def _about_rng(error: BaseException) -> str:
    """If the line that failed uses `rng`, it may be written for the other kind of generator."""
    if not isinstance(error, TypeError | AttributeError) and "random_state" not in str(error):
        return ""
    for frame, line in traceback.walk_tb(error.__traceback__):
        file, rng = frame.f_code.co_filename, frame.f_locals.get("rng")
        if is_checkers_file(file) or not re.search(r"\brng\b", linecache.getline(file, line)):
            continue
        if isinstance(rng, random.Random):
            return 'If rng should be a NumPy generator, set rng="numpy" or --rng numpy.'
        if hasattr(rng, "integers"):
            return 'If rng should be a random.Random, set rng="random" or --rng random.'
    return ""


def _missing(name: str, people: People) -> str:
    columns = list(people.buckets[0].row)
    if name in columns or name in people.positions:
        return ""
    return (
        f"The table has no column {name!r}, only {', '.join(map(repr, columns))}. Add it with "
        f"columns={{{name!r}: (low, high)}} or --column, or name it in score=, group= or "
        f"privileges=. {_LABELS}"
    )
