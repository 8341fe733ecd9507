"""Whole seats for the parties in a table."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl

from allocators import InputError
from allocators.apportionment import METHODS, Method
from allocators.errors import unknown_name
from axioms.reporting import count, listing
from fairaxioms.jobs.apportioning import TABLE_OPTIONS
from fairaxioms.population.parties import PartyTable, load_parties, read_house
from fairaxioms.tables.arrays import Integers
from fairaxioms.tables.result import ResultTable
from fairaxioms.tables.table import Table


@dataclass(frozen=True, eq=False)
class Apportionment(ResultTable):
    parties: PartyTable
    added: dict[str, pl.Series]
    rows: Integers
    notes: tuple[str, ...]
    method: Method
    k: int

    @property
    def table(self) -> Table:
        return self.parties.table

    def __str__(self) -> str:
        parties = count(len(self.rows), "party", "parties")
        return f"{self.method.__name__} divided {count(self.k, 'seat')} among {parties}."

    def to_dict(self) -> dict[str, object]:
        return {"rule": self.method.__name__, "k": str(self.k), "parties": len(self.rows)}


def asked_method(rule: object, size: str | None) -> Method | None:
    """The method that `rule` is or names. With a column of sizes, it has to be one."""
    if isinstance(rule, Method):
        return rule
    name = rule.lower().replace("-", "_") if isinstance(rule, str) else ""
    if name in METHODS or size is None:
        return METHODS.get(name)
    if name and ":" not in name:
        raise unknown_name("apportionment method", rule, METHODS)
    raise InputError(f"--size needs --rule with a built-in method: {', '.join(METHODS)}.")


def apportion(data: object, k: object, method: Method, options: Mapping[str, Any]) -> Apportionment:
    """Add `seats`. `options` has all of the caller's, and those that are not set are None."""
    given = {name: value for name, value in options.items() if value is not None}
    _refuse_unused(method, (name for name in given if name not in TABLE_OPTIONS))
    house = read_house(k)
    parties = load_parties(data, **given)
    seats = method(parties.sizes, house)
    notes = (*parties.warnings, *_tie_warnings(parties.sizes, seats))
    added = {"seats": pl.Series(list(seats.values()), dtype=pl.Int64)}
    return Apportionment(parties, added, parties.rows, notes, method, house)


def _refuse_unused(method: Method, names: Iterable[str]) -> None:
    if flags := [f"--{name.replace('_', '-')}" for name in names]:
        raise InputError(
            f"{method.__name__} divides seats by --size, so leave out {listing(flags)}."
        )


def _tie_warnings(sizes: Mapping[str, int], seats: Mapping[str, int]) -> Iterator[str]:
    """The order of the rows decides a seat only between parties of equal size."""
    alike: dict[int, list[str]] = {}
    for name, size in sizes.items():
        alike.setdefault(size, []).append(name)
    split = [names for names in alike.values() if seats[names[0]] != seats[names[-1]]]
    if tied := [repr(name) for names in split for name in names]:
        yield f"Among parties of equal size, the earlier rows won a tie: {listing(tied)}."
