"""A problem file as plain data, with every decimal kept as it was typed."""

import codecs
import json
import re
import tomllib
from collections import Counter
from pathlib import Path

from allocators import InputError

MAX_BYTES = 50_000_000
_BLANK = codecs.BOM_UTF8 + b" \t\r\n"
# The TOML reader's memory grows with the square of the parts in a dotted key.
_MOST_KEY_PARTS = 32
_KEY_PART = r"""[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+"""
_LONG_KEY = re.compile(rf"(?:\.{_KEY_PART}){{{_MOST_KEY_PARTS}}}".encode())


def read_document(path: Path) -> dict[str, object]:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if len(content) > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES:,} bytes. Give long history as a table.")
    suffix = path.suffix.lower()
    if suffix in (".csv", ".tsv", ".xlsx", ".parquet"):
        raise InputError(
            f"{path} is a table, but a problem is a JSON or TOML file. "
            "Name the table in its field types or history."
        )
    is_json = suffix == ".json" or (suffix != ".toml" and content.lstrip(_BLANK).startswith(b"{"))
    if not is_json and (key := _LONG_KEY.search(content)):
        line = content.count(b"\n", 0, key.start()) + 1
        raise InputError(
            f"{path}, line {line} has a key of more than {_MOST_KEY_PARTS} dotted parts, "
            "which is the limit."
        )
    try:
        if is_json:
            document = json.loads(content, parse_float=str, object_pairs_hook=_without_repeats)
        else:
            text = content.decode("utf-8-sig")
            document = tomllib.loads(text, parse_float=lambda number: number.replace("_", ""))
    except RecursionError:
        raise InputError(f"{path} is nested too deeply to be a problem.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except ValueError as error:
        raise InputError(f"{path} is not valid {'JSON' if is_json else 'TOML'}: {error}") from None
    if not isinstance(document, dict):
        raise InputError(f"{path} must hold one object, with the fields of one problem.")
    return document


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        repeated = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise ValueError(f"the field {repeated!r} appears twice in one object.")
    return fields
