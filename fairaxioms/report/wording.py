"""Numbers, and the user's table, as a summary speaks of them."""

from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Any

from allocators import Bucket, Q
from allocators.labels import Group, group_name
from axioms.reporting import Estimate, bounds, count, decimal, people
from fairaxioms.jobs.audits import Audited, of_people
from fairaxioms.report.page import Bar, label

if TYPE_CHECKING:
    from fairaxioms.population.loading import TablePopulation

_DIGITS = 3


def percent(value: Any, digits: int = _DIGITS) -> str:
    """So many digits, except that what is not 0 or 1 never looks like it."""
    if value is None:
        return "undefined"
    if isinstance(value, Estimate):
        return f"about {_percent(value.rate, digits)}"
    low, high = (_percent(end, digits) for end in bounds(value))
    return low if low == high else f"{low} to {high}"


def _percent(share: Q, digits: int) -> str:
    text = f"{float(share) * 100:.{digits}g}"
    return "almost 100%" if text == "100" and share < 1 else f"{Decimal(text):f}%"


def telling_digits(old: Any, new: Any) -> int:
    """The fewest digits that show a change, if any do."""
    showing = (n for n in range(_DIGITS, 16) if percent(old, n) != percent(new, n))
    return next(showing, _DIGITS)


def chance_bar(chance: Any, digits: int = _DIGITS) -> Bar:
    """The bar of an interval ends in its middle. A bet tests a gap, and not each chance's range."""
    if isinstance(chance, Estimate):
        return Bar(chance.rate, percent(chance, digits))
    low, high = bounds(Q(0) if chance is None else chance)
    return Bar((low + high) / 2, percent(chance, digits), (low, high) if low < high else None)


def figure(value: Q) -> str:
    """A decimal. A large number keeps its fraction, which may be all that a change is."""
    return f"{float(value):,.2f}" if value > 100 and value != int(value) else decimal(value)


def amount(value: Q, one: str = "place") -> str:
    return f"{figure(value)} {one}{'s' * (value != 1)}"


def gap_words(gap: Q | None) -> str:
    return "undefined" if gap is None else amount(100 * gap, "point")


def group_label(group: Group) -> str:
    return label(group_name(group))


def everyone(table: "Audited") -> str:
    parties = count(len(table.instance.members), "party", "parties")
    who = people(table.instance.size) if of_people(table) else parties
    source = Path(table.table.source).name if table.table.file_sha256 else "the table"
    return f"the {who} in {label(source)}"


def own_score(bucket: Bucket, population: "TablePopulation | None") -> str:
    """A bucket's scores as the table has them, before any calibration or pooling."""
    if population is None or (column := population.columns.score) is None:
        return f"score {decimal(bucket.probability)}"
    if ends := population.score_ranges.get(bucket[:2]):
        return f"{label(column, 20)} {' to '.join(dict.fromkeys(f'{end:.10g}' for end in ends))}"
    if population.calibration is not None:
        return f"a score at which {percent(bucket.probability)} are positives"
    flipped = population.columns.lower_is_better
    return f"{label(column, 20)} {decimal(1 - bucket.probability if flipped else bucket[1])}"
