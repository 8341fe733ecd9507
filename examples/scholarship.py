def select(people, k):
    """Scholarships for grades and need. The earlier application wins a tie."""
    eligible = people[people.gpa >= 2.5]
    need = 1 - eligible.income.fillna(0) / eligible.income.max()
    ranked = eligible.assign(points=eligible.gpa / 4 + need)
    return ranked.sort_values(["points", "applied"], ascending=[False, True]).head(k)


def select_mended(people, k):
    """The same, with need on a fixed scale, and no points for a blank income."""
    eligible = people[people.gpa >= 2.5]
    need = (1 - eligible.income / 100_000).clip(lower=0).fillna(0)
    ranked = eligible.assign(points=eligible.gpa / 4 + need)
    return ranked.sort_values(["points", "applied"], ascending=[False, True]).head(k)
