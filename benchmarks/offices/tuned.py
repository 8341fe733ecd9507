"""The six rules on which the search for samples was tuned."""

from datetime import date

import numpy as np
import pandas as pd
import polars as pl

from benchmarks.offices.planting import Office, planter
from benchmarks.offices.tables import APPLICANTS, CHILDREN, HOUSEHOLDS, PATIENTS

TUNED: list[Office] = []
fault = planter(TUNED)


@fault("blank_never_helps:income", APPLICANTS, lambda people: people.gpa >= 2.5)
def scholarship(people, k, mended=False):
    """A blank income counts as none at all."""
    able = people[people.gpa >= 2.5]
    need = 1 - able.income.fillna(120_000 if mended else 0).clip(upper=120_000) / 120_000
    points = 15 * able.gpa + 30 * need + 5 * (able.first_gen == "yes")
    return able.assign(points=points).sort_values(["points", "applied"], ascending=[0, 1]).head(k)


@fault("hurts:income", APPLICANTS, lambda people: people.income.notna())
def bursary(people, k, mended=False):
    """An income of exactly 28,000 is in no band."""
    able = people.dropna(subset="income")
    middle = able.income >= 28_000 if mended else able.income > 28_000
    band = np.select([able.income < 28_000, middle & (able.income < 55_000)], [20, 10], 0)
    ranked = able.assign(points=band + 10 * able.gpa).sort_values("applicant_id")
    return ranked.nlargest(k, "points").applicant_id.tolist()


@fault("helps:area=rural", APPLICANTS, lambda people: people.applied < "2024-03-15")
def summer_school(people, k, mended=False):
    """Rural applicants have a fifth of the places, and can win no others."""
    ranked = people[people.applied < "2024-03-15"].sort_values(
        ["gpa", "applicant_id"], ascending=[False, True]
    )
    reserved = ranked[ranked.area == "rural"].head(k // 5)
    rest = ranked.drop(reserved.index)
    if len(reserved) and not mended:
        rest = pd.concat([rest[rest.area != "rural"], rest[rest.area == "rural"]])
    return pd.concat([reserved, rest]).head(k)


@fault("hurts:registered", HOUSEHOLDS, lambda people: people.arrears <= 1_500)
def housing(people, k, mended=False):
    """Ties go to the longest wait, but the dates have been formatted for the letters by then."""
    able = people[people.arrears <= 1_500].copy()
    able["points"] = 10 * able.need.cat.codes + 3 * able.children.clip(upper=4)
    able["since"] = able.registered.dt.strftime("%Y-%m-%d" if mended else "%d/%m/%Y")
    return able.sort_values(["points", "since", "case_id"], ascending=[False, True, True]).head(k)


@fault("population_monotonicity", PATIENTS, lambda people: people["fit"])
def surgery(people, k, mended=False):
    """Waiting counts in proportion to the longest wait on the list."""
    waited = (pl.lit(date(2024, 6, 1)) - pl.col("listed")).dt.total_days()
    points = pl.col("severity").fill_null(6) / 40 + waited / (1_600 if mended else waited.max()) / 2
    return people.filter("fit").sort(points, "patient_id", descending=[True, False]).head(k)


def _old_enough(people):
    return [child["born"] < date(2022, 9, 1) for child in people]


@fault("feasibility", CHILDREN, _old_enough)
def nursery(people, k, mended=False):
    """Repeated forms are dropped by family name and birthday, and so is one of two twins."""
    forms = {
        child["id"] if mended else (child["name"].split()[-1], child["born"]): child
        for child in people
        if child["born"] < date(2022, 9, 1)
    }

    def priority(child):
        return not child["sibling"], child["distance"] is None, child["distance"], child["id"]

    return [child["id"] for child in sorted(forms.values(), key=priority)[:k]]
