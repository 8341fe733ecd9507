"""The TransRisk (FICO) population of the paper's Section 5, from its three published files."""

import csv
import math
from pathlib import Path

from allocators import InputError, Instance, Q, exact

TOTALS = "totals.csv"
CUMULATIVE = "transrisk_cdf_by_race_ssa.csv"
DEFAULTS = "transrisk_performance_by_race_ssa.csv"

_GROUPS = {
    "Asian": "Asian",
    "Black": "Black",
    "Hispanic": "Hispanic",
    "White": "Non- Hispanic white",
}


def load_fico(folder: str | Path) -> Instance:
    """Read the three files in `folder`.

    In each group, the people up to a score are floor(cumulative percent * total / 100), and the
    probability is 1 - default percent / 100.
    """
    totals, cumulative, defaults = (
        _read(Path(folder) / name) for name in (TOTALS, CUMULATIVE, DEFAULTS)
    )
    if list(cumulative) != list(defaults):
        raise InputError(f"{CUMULATIVE} and {DEFAULTS} in {folder} list different scores.")
    rows = []
    for group, total in next(iter(totals.values())).items():
        below = 0
        for score, percents in cumulative.items():
            up_to = math.floor(percents[group] * total / 100)
            rows.append((group, 1 - defaults[score][group] / 100, up_to - below))
            below = up_to
    try:
        return Instance.from_rows(rows)
    except InputError as error:
        raise InputError(f"{folder}: {error}") from None


def _read(path: Path) -> dict[str, dict[str, Q]]:
    """First cell of each row -> group -> value."""
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except (OSError, UnicodeDecodeError) as error:
        raise InputError(f"Cannot read the FICO file {path}: {error}") from None
    reader, table = csv.DictReader(lines), {}
    for row in reader:
        try:
            values = {group: exact(row[column]) for group, column in _GROUPS.items()}
        except KeyError as error:
            raise InputError(f"{path} has no column {error}.") from None
        except InputError as error:
            raise InputError(f"{path}, line {reader.line_num}: {error}") from None
        table[next(iter(row.values()))] = values
    if not table:
        raise InputError(f"{path} has no rows.")
    return table
