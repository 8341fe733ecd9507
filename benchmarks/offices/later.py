"""Six rules that were written once the search for samples was final."""

from datetime import date

import pandas as pd
import polars as pl

from benchmarks.offices.planting import Office, planter
from benchmarks.offices.tables import APPLICANTS, CHILDREN, HOUSEHOLDS, PATIENTS

LATER: list[Office] = []
fault = planter(LATER)


@fault("floor:first_gen=yes:30%", APPLICANTS, lambda people: people.gpa >= 2)
def mentoring(people, k, mended=False):
    """The reserved places are filled from the shortlist, which may hold too few who qualify."""
    ranked = people[people.gpa >= 2].sort_values(["gpa", "applied"], ascending=[False, True])
    shortlist = ranked if mended else ranked.head(3 * k)
    reserved = shortlist[shortlist.first_gen == "yes"].head(3 * k // 10)
    return pd.concat([reserved, ranked.drop(reserved.index)]).head(k)


@fault("resource_monotonicity", HOUSEHOLDS, lambda people: people.need >= "medium")
def repairs(people, k, mended=False):
    """Wards get places by largest remainders. The twin takes them in turn, as Webster would."""
    able = people[people.need >= "medium"].sort_values(["registered", "case_id"])
    place, size = able.groupby("ward").cumcount(), able.groupby("ward").ward.transform("size")
    claim = size / (2 * place + 1) if mended else size * k - place * len(able)
    return able.loc[claim.sort_values(ascending=False, kind="stable").index[:k]]


@fault("helps:children", HOUSEHOLDS, lambda people: people.rent.notna())
def rent_relief(people, k, mended=False):
    """The table of allowances ends at five children, and a larger family gets none."""
    able = people[people.rent.notna()]
    children = able.children.clip(upper=5) if mended else able.children
    allowance = children.map({1: 120, 2: 220, 3: 300, 4: 360, 5: 400}).fillna(0)
    able = able.assign(burden=able.rent + allowance + able.arrears / 12)
    return able.sort_values(["burden", "registered", "case_id"], ascending=[0, 1, 1]).head(k)


@fault("hurts:applied", APPLICANTS, lambda people: people.gpa >= 3)
def exchange(people, k, mended=False):
    """Early birds are counted by the hour on a clock with twelve of them."""
    able = people[people.gpa >= 3]
    stamp = able.applied.dt.strftime("%Y-%m-%d %H:%M" if mended else "%Y-%m-%d %I:%M")
    able = able.assign(grade=able.gpa.round(1), stamp=stamp)
    return able.sort_values(["grade", "stamp", "applicant_id"], ascending=[0, 1, 1]).head(k)


@fault("blank_never_helps:severity", PATIENTS, lambda people: people["fit"])
def clinic(people, k, mended=False):
    """Children come first. Among them, a blank severity sorts to the top."""
    able = people.filter("fit").sort("listed", "patient_id")
    is_child = pl.col("born") > date(2006, 6, 1)
    order = {"by": "severity", "descending": True, "maintain_order": True}
    children = able.filter(is_child).sort(**order, nulls_last=mended)
    adults = able.filter(~is_child).sort(**order, nulls_last=True)
    return pl.concat([children, adults]).head(k)


def _within_reach(people):
    return [child["distance"] is not None and child["distance"] <= 12 for child in people]


@fault("hurts:distance", CHILDREN, _within_reach)
def school_bus(people, k, mended=False):
    """The key that is sorted is text, in which 10.0 km come before 2.0 km."""

    def key(child):
        distance = f"{child['distance']:04.1f}" if mended else f"{child['distance']:.1f}"
        return f"{'A' if child['sibling'] else 'B'}-{distance}-{child['born']}-{child['id']}"

    able = [child for child, near in zip(people, _within_reach(people), strict=True) if near]
    return [child["id"] for child in sorted(able, key=key)[:k]]
