"""Made-up spreadsheets, each with the Hypothesis strategy that its owner might write for a row."""

from collections.abc import Callable
from datetime import date, datetime, timedelta
from random import Random
from typing import Any, NamedTuple

import pandas as pd
import polars as pl
from hypothesis import strategies as st

_FIRST = "Ada Bilal Chen Dara Emeka Farah Goran Hana Ines Jomo Kiri Lena Mateo Noor Oren Priya"
_LAST = "Abara Berg Costa Diallo Eze Fujii Grant Haddad Ito Jansen Kaya Lund Moreau Novak Okoye"
AREAS, NEEDS = ["city", "town", "rural"], ["low", "medium", "high", "urgent"]
BLOOD, WARDS = ["O", "A", "B", "AB"], ["north", "south", "east", "west"]


class Sheet(NamedTuple):
    id: str
    row: Callable[[Random, int], dict[str, Any]]
    cells: dict[str, st.SearchStrategy]
    frame: Callable[[list[dict[str, Any]]], Any]

    def rows(self, count: int = 300) -> list[dict[str, Any]]:
        rng = Random(self.id)
        return [self.row(rng, number) for number in range(count)]

    def sample(self, count: int = 300) -> Any:
        return self.frame(self.rows(count))


def _name(rng):
    return f"{rng.choice(_FIRST.split())} {rng.choice(_LAST.split())}"


def _or_gap(rng, value, part=0.08):
    return None if rng.random() < part else value


def _applicant(rng, number):
    name = _name(rng)
    return {
        "applicant_id": 240_001 + 3 * number,
        "name": name,
        "email": f"{name.lower().replace(' ', '.')}{number}@example.org",
        "applied": datetime(2024, 1, 8) + timedelta(minutes=rng.randrange(75 * 24 * 60)),
        "gpa": round(min(4, max(1.5, rng.gauss(3.05, 0.5))), 2),
        "income": _or_gap(rng, int(rng.lognormvariate(10.5, 0.6))),
        "area": rng.choices(AREAS, (6, 3, 2))[0],
        "first_gen": rng.choices(("yes", "no"), (1, 3))[0],
    }


def _household(rng, number):
    return {
        "case_id": f"H-{7_000 + number}",
        "name": _name(rng),
        "registered": datetime(2016, 1, 1) + timedelta(days=rng.randrange(3_000)),
        "need": rng.choices(NEEDS, (5, 4, 2, 1))[0],
        "children": rng.choices(range(7), (30, 25, 22, 12, 6, 3, 2))[0],
        "rent": _or_gap(rng, 5 * rng.randint(60, 400)),
        "arrears": rng.choice((0, 0, 0, rng.randint(1, 3_000))),
        "ward": rng.choice(WARDS),
    }


def _patient(rng, number):
    return {
        "patient_id": 51_000 + 7 * number,
        "name": _name(rng),
        "born": date(1945, 1, 1) + timedelta(days=rng.randrange(26_000)),
        "listed": date(2020, 1, 1) + timedelta(days=rng.randrange(1_600)),
        "severity": _or_gap(rng, rng.randint(6, 40), 0.04),
        "blood": rng.choices(BLOOD, (45, 40, 11, 4))[0],
        "fit": rng.random() < 0.85,
    }


def _child(rng, number):
    return {
        "id": f"N{3_100 + number}",
        "name": _name(rng),
        "born": date(2020, 6, 1) + timedelta(days=rng.randrange(1_000)),
        "distance": _or_gap(rng, round(rng.expovariate(1 / 2.5) + 0.05, 1), 0.05),
        "sibling": rng.random() < 0.25,
        "hours": rng.choice((15, 20, 30, 40)),
    }


def _applicants(rows):
    return pd.DataFrame(rows).astype({"income": float})


def _households(rows):
    need = pd.CategoricalDtype(NEEDS, ordered=True)
    return pd.DataFrame(rows).astype({"rent": float, "need": need})


def _patients(rows):
    return pl.DataFrame(rows, schema_overrides={"severity": pl.Int64})


_NAMES = st.text("abcdefghijklmnopqrstuvwxyz", min_size=1, max_size=8)

APPLICANTS = Sheet(
    "applicant_id",
    _applicant,
    {
        "name": _NAMES,
        "email": _NAMES.map("{}@example.org".format),
        "applied": st.datetimes(datetime(2024, 1, 8), datetime(2024, 3, 23)),
        "gpa": st.integers(150, 400).map(lambda points: points / 100),
        "income": st.none() | st.integers(5_000, 200_000),
        "area": st.sampled_from(AREAS),
        "first_gen": st.sampled_from(["no", "yes"]),
    },
    _applicants,
)
HOUSEHOLDS = Sheet(
    "case_id",
    _household,
    {
        "name": _NAMES,
        "registered": st.dates(date(2016, 1, 1), date(2024, 3, 18)).map(pd.Timestamp),
        "need": st.sampled_from(NEEDS),
        "children": st.integers(0, 6),
        "rent": st.none() | st.integers(300, 2_000),
        "arrears": st.integers(0, 3_000),
        "ward": st.sampled_from(WARDS),
    },
    _households,
)
PATIENTS = Sheet(
    "patient_id",
    _patient,
    {
        "name": _NAMES,
        "born": st.dates(date(1945, 1, 1), date(2016, 3, 1)),
        "listed": st.dates(date(2020, 1, 1), date(2024, 5, 18)),
        "severity": st.none() | st.integers(6, 40),
        "blood": st.sampled_from(BLOOD),
        "fit": st.booleans(),
    },
    _patients,
)
CHILDREN = Sheet(
    "id",
    _child,
    {
        "name": _NAMES,
        "born": st.dates(date(2020, 6, 1), date(2023, 2, 25)),
        "distance": st.none() | st.integers(1, 150).map(lambda tenths: tenths / 10),
        "sibling": st.booleans(),
        "hours": st.sampled_from([15, 20, 30, 40]),
    },
    list,
)
