"""The TransRisk (FICO) population of the paper's Section 5, from its three published files."""

import csv
import logging
import math
import os
from pathlib import Path

from allocators import InputError, Instance, Q, exact
from allocators.errors import at, require

__all__ = ["download_fico", "load_fico"]

TOTALS = "totals.csv"
CUMULATIVE = "transrisk_cdf_by_race_ssa.csv"
DEFAULTS = "transrisk_performance_by_race_ssa.csv"

SOURCE = "https://raw.githubusercontent.com/fairmlbook/fairmlbook.github.io/master/code/creditscore/data/"
SHA256 = {
    TOTALS: "60ba4af53f9e61dedad3a5c4246390e666760e7552c98b08084dd3abf6b73f13",
    CUMULATIVE: "04c9691aa4b9fad43cc9722bc35a7d3f3f02ae1d724d49ae9d3bbe153f5b4f67",
    DEFAULTS: "77af654ac4173978c3cdb3a9186becb12ec35666d9e34e5b666a6a3972692ff9",
}
TIMEOUT_SECONDS = 15

_GROUPS = {
    "Asian": "Asian",
    "Black": "Black",
    "Hispanic": "Hispanic",
    "White": "Non- Hispanic white",
}


def download_fico() -> Path:
    """The folder that holds the three files. Any that is missing or altered is downloaded.

    FAIRAXIOMS_CACHE names another place to keep them, and FAIRAXIOMS_FICO_URL a mirror.
    """
    pooch = require("pooch", "plots")
    requests = require("requests", "plots")
    source = (os.environ.get("FAIRAXIOMS_FICO_URL") or SOURCE).rstrip("/") + "/"
    cache = os.environ.get("FAIRAXIOMS_CACHE") or pooch.os_cache("fairaxioms")
    folder = Path(cache).expanduser() / "fico"
    downloader = pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS)
    logger = pooch.get_logger()
    level = logger.level
    logger.setLevel(logging.WARNING)
    try:
        for name, digest in SHA256.items():
            pooch.retrieve(source + name, f"sha256:{digest}", name, folder, downloader=downloader)
    except requests.HTTPError as error:
        cause = f"the server answered with status {error.response.status_code}"
    except (requests.ConnectionError, requests.Timeout):
        cause = "the server cannot be reached. Is this computer offline?"
    except requests.RequestException as error:
        cause = str(error)
    except ValueError:
        cause = "what arrived does not have the expected SHA-256 hash, so it was discarded"
    except OSError as error:
        cause = f"{folder} cannot be written ({error.strerror}). FAIRAXIOMS_CACHE names another"
    else:
        return folder
    finally:
        logger.setLevel(level)
    raise InputError(
        f"Cannot download the FICO file {name}: {cause}{'' if cause[-1] in '.?' else '.'}\n"
        "Save these three files in one folder, and give that folder as --fico DIR:\n"
        + "\n".join(f"  {source}{wanted}" for wanted in SHA256)
    )


def load_fico(folder: str | Path) -> Instance:
    """Read the three files in `folder`.

    In each group, the people up to a score are floor(cumulative percent * total / 100), and the
    probability is 1 - default percent / 100.
    """
    if not Path(folder).is_dir():
        raise InputError(f"{folder} is not a folder. It should hold {', '.join(SHA256)}.")
    totals, cumulative, defaults = (
        _read(Path(folder) / name) for name in (TOTALS, CUMULATIVE, DEFAULTS)
    )
    if list(cumulative) != list(defaults):
        raise InputError(f"{CUMULATIVE} and {DEFAULTS} in {folder} list different scores.")
    rows = []
    for group, total in next(iter(totals.values())).items():
        below = 0
        for score, percents in cumulative.items():
            up_to = int(math.floor(percents[group] * total / 100))
            rows.append((group, 1 - defaults[score][group] / 100, up_to - below))
            below = up_to
        if below != total:
            raise InputError(f"{CUMULATIVE} in {folder} does not end at 100% for {group}.")
    with at(folder):
        return Instance.from_rows(rows)


def _read(path: Path) -> dict[str, dict[str, Q]]:
    """First cell of each row -> group -> value."""
    try:
        reader = csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines(), restval="")
        rows = [(reader.line_num, row) for row in reader]
    except (OSError, UnicodeDecodeError, csv.Error) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise InputError(f"Cannot read the FICO file {path}: {cause}.") from None
    table = {}
    for line, row in rows:
        try:
            values = {group: exact(row[column]) for group, column in _GROUPS.items()}
        except KeyError as error:
            raise InputError(f"{path} has no column {error}.") from None
        except InputError as error:
            raise InputError(f"{path}, line {line}: {error}") from None
        table[next(iter(row.values()))] = values
    if not table:
        raise InputError(f"{path} has no rows.")
    return table
