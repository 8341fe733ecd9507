"""An admissions problem as a user gives it: checked, exact and immutable."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NoReturn, Self

from gmpy2 import lcm, mpz, num_digits

from allocators.admissions import fields
from allocators.admissions.applicants import ApplicantType, read_type
from allocators.admissions.estimates import Estimates
from allocators.admissions.metrics import criterion_name
from allocators.admissions.model import Model
from allocators.errors import InputError, unknown_name
from allocators.numbers import ZERO, Q

MAX_TYPES = 100_000
MAX_GROUPS = 100
MAX_CLASSES = 100
MAX_WORK = 10_000_000
"""The most that (types) x (digits in the common denominator of their numbers) may be."""


class Problem(Model):
    """An immutable admissions problem. The arguments are the fields of a problem file.

    Each entry of `types` maps type, group, rate, stay and p, and optionally p_low and p_high.
    `estimates` supplies the interval, and p if it is left out, of each type that has no interval.
    """

    estimates: Estimates | None

    def __init__(
        self,
        *,
        capacity: object,
        failure: Iterable[object],
        cost_admit: Iterable[object],
        cost_deny: Iterable[object],
        types: Iterable[object],
        criterion: str,
        eta: object = None,
        shares: Mapping[Any, object] | None = None,
        estimates: Estimates | None = None,
    ) -> None:
        criterion = criterion_name(criterion)
        classes = read_classes(failure, cost_admit, cost_deny)
        if estimates is not None and len(classes["failure"]) != 2:
            raise InputError("history gives intervals for two classes only, but failure has more.")
        checked = _read_types(types, classes["failure"], estimates)
        self.__dict__.update(
            classes,
            capacity=fields.non_negative(capacity, "capacity"),
            eta=ZERO if eta is None and criterion == "none" else fields.non_negative(eta, "eta"),
            criterion=criterion,
            types=checked,
            shares=read_shares(shares, list(dict.fromkeys(x.group for x in checked))),
            estimates=estimates,
        )

    def replace(self, **changes: Any) -> Self:
        """A copy with some arguments changed."""
        names = ("capacity", "eta", "criterion", "failure", "cost_admit", "cost_deny", "types")
        kept = {name: getattr(self, name) for name in (*names, "shares", "estimates")}
        from_history = self.estimates is not None or changes.get("estimates") is not None
        if from_history and "types" not in changes and {"failure", "estimates"} & set(changes):
            raise InputError("The types' p depends on failure and estimates: pass types as well.")
        return type(self)(**{**kept, **changes})

    def __repr__(self) -> str:
        return (
            f"<Problem: {len(self.types)} types, capacity {self.capacity}, "
            f"criterion {self.criterion}, eta {self.eta}>"
        )

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("A Problem is immutable. Use its replace method.")


def read_classes(
    failure: object, cost_admit: object, cost_deny: object
) -> dict[str, tuple[Q, ...]]:
    classes: dict[str, tuple[Q, ...]] = {}
    for field, given, read in (
        ("failure", failure, fields.chance),
        ("cost_admit", cost_admit, fields.number),
        ("cost_deny", cost_deny, fields.number),
    ):
        entries = fields.listed(given, field, "numbers, one for each class")
        if not 2 <= len(entries) <= MAX_CLASSES:
            raise InputError(f"{field} needs 2 to {MAX_CLASSES} classes, but has {len(entries)}.")
        classes[field] = tuple(read(v, f"{field}, class {j}") for j, v in enumerate(entries, 1))
        if len(entries) != len(classes["failure"]):
            raise InputError(
                f"{field} has {len(entries)} classes, but failure has {len(classes['failure'])}."
            )
    return classes


def read_shares(shares: object, groups: Sequence[str]) -> dict[str, Q]:
    if len(groups) > MAX_GROUPS:
        raise InputError(f"types has {len(groups):,} groups. The limit is {MAX_GROUPS}.")
    if shares is None:
        return dict.fromkeys(groups, Q(1, len(groups)))
    if not isinstance(shares, Mapping):
        raise InputError("shares must map each group to its share of the capacity.")
    read = {
        fields.label(group, "shares: a group"): fields.chance(share, f"shares, group {group!r}")
        for group, share in shares.items()
    }
    for group in read:
        if group not in groups:
            raise InputError(f"shares: {unknown_name('group', group, groups)}")
    for group in groups:
        if group not in read:
            raise InputError(f"shares has no entry for group {group!r}.")
    fields.require_total_one(read.values(), "shares")
    return {group: read[group] for group in groups}


def _read_types(
    types: object, failure: Sequence[Q], estimates: Estimates | None
) -> tuple[ApplicantType, ...]:
    rows = fields.listed(types, "types", "types")
    if not 1 <= len(rows) <= MAX_TYPES:
        raise InputError(f"types needs 1 to {MAX_TYPES:,} entries, but has {len(rows):,}.")
    checked = tuple(read_type(row, n, failure, estimates) for n, row in enumerate(rows, 1))
    names = Counter(x.name for x in checked)
    name, times = names.most_common(1)[0]
    if times > 1:
        raise InputError(f"types has {times} entries called {name!r}. Names must differ.")
    for name in estimates.failure_rates if estimates else ():
        if name not in names:
            raise InputError(f"estimates has the type {name!r}, which is not among the types.")

    common, most = mpz(1), MAX_WORK // len(checked)
    numbers = (v for x in checked for v in (x.rate, x.stay, x.p_low, x.p_high, *x.chances))
    for denominator in {value.denominator for value in numbers}:
        common = lcm(common, denominator)
        if num_digits(common) > most:
            raise InputError(
                f"types: the common denominator of the numbers has more than {most:,} digits, the "
                f"limit for {len(checked):,} types. Write them as decimals, not as fractions."
            )
    return checked
