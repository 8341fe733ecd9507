"""The Swiss National Science Foundation's lottery, in which a larger budget can lower a chance.

After the description by Goldberg, Fanti and Shah, 2025. Each proposal has a score and, around it,
an interval of uncertainty.
"""

from axioms import selects


@selects(group=None, scores=(1, 9), columns={"margin": (0, 3)})
def funding_line(people, k, rng):
    """Fund what lies wholly above the k-th best score, and draw among intervals that span it."""
    if k == 0:
        return []
    line = sorted((p["score"] for p in people), reverse=True)[k - 1]
    above = [p for p in people if p["score"] - p["margin"] > line]
    spanning = [p for p in people if abs(p["score"] - line) <= p["margin"]]
    return above + rng.sample(spanning, k - len(above))
