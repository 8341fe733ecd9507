"""Check a saved answer of `fairaxioms exists` on built-in axioms: check_certificate.py FILE"""

import json
import sys
from collections import Counter
from fractions import Fraction as F
from pathlib import Path

MASS = {"tpr": lambda p: p, "fpr": lambda p: 1 - p, "parity": lambda p: 1}
ALWAYS, FAIR = {"budget", "lower", "upper", "ratio"}, {"equalized_odds", "optimality"}
FROM = {"tpr": FAIR | {"equal_opportunity"}, "fpr": FAIR, "parity": {"demographic_parity"}}
EQUALITIES = {"budget", *MASS, "envy_freeness", "anonymity", "scale_invariance"}


def need(condition, flaw):
    if not condition:
        sys.exit(f"The certificate FAILS: {flaw}.")


def population(rows):  # {(group, probability): people}
    people = Counter({(repr(group), F(p)): F(size) for group, p, size in rows})
    whole = all(0 <= p <= 1 <= n and n % 1 == 0 for (_, p), n in people.items())
    mixed = 0 < sum(p * n for (_, p), n in people.items()) < people.total()
    need(whole and mixed and len(rows) == len(people) >= len(groups(people)) > 1, "a bad run")
    return people


def groups(people):  # {group: its buckets}, in order
    return {name: sorted((p, n) for (g, p), n in people.items() if g == name) for name, _ in people}


def rate(people, name, group):  # {bucket: coefficient}, and empty where the rate is undefined
    mass = {(g, p): MASS[name](p) * n for (g, p), n in people.items() if g == group}
    return {bucket: part / sum(mass.values()) for bucket, part in mass.items() if part}


def compared(name, one, k, two, k2, b, c):  # May the share of b in one be held against c in two?
    old, new, times = groups(one), groups(two), two.total() / one.total()
    if name == "anonymity" and (old[b[0]], b[1], k) == (new[c[0]], c[1], k2):
        return sorted(old.values()) == sorted(new.values())
    rises, scaled = b[0] == c[0] and b[1] < c[1], {x: n * times for x, n in one.items()}
    return [group for group in old if group in new] == list(new) and {
        "resource_monotonicity": one == two and k < k2 and b == c,
        "population_monotonicity": two < one and k == k2 and b == c,
        "scale_invariance": times % 1 == 0 and scaled == dict(two) and k2 == k * times and b == c,
        "score_monotonicity": one - two == {b: 1} and two - one == {c: 1} and k == k2 and rises,
        "score_order": one == two and k == k2 and rises,
        "envy_freeness": one == two and k == k2,
    }.get(name)


def row(step, runs, axioms):  # [(share or "t" or 1, coefficient)]: their sum is 0, or at least 0
    name, at, (people, k) = step["row"], step["run"], runs[step["run"]]
    need(FROM.get(name, {name}) & axioms and "obligation" not in step, f"no built-in gives {name}")
    if "stay" in step:  # By consistency, these shares are also the answer for those who stay.
        everyone, people = people, population(step["stay"])
        need("consistency" in axioms and people < everyone and name in MASS, "a bad departure")
    if name == "budget":
        return [((at, b), n) for b, n in people.items()] + [(1, -k)]
    if name in MASS:
        one, two = (rate(people, name, repr(group)) for group in step["groups"])
        need(one and two, "an undefined rate")
        return [((at, b), x) for b, x in one.items()] + [((at, b), -x) for b, x in two.items()]
    if name in ("optimality", "ratio"):  # The fair optimum is at least any fair allocation.
        s = dict(zip(people, map(F, step["witness"]), strict=True))
        need(all(0 <= s[b] <= 1 for b in s) and sum(s[b] * people[b] for b in s) == k, "bad shares")
        for rates in ([rate(people, r, g) for g in groups(people)] for r in ("tpr", "fpr")):
            need(len({sum(r[b] * s[b] for b in r) for r in rates if r}) == 1, "an unfair witness")
        best = ("t" if name == "ratio" else 1, -sum(b[1] * people[b] * s[b] for b in s))
        return [((at, b), b[1] * n) for b, n in people.items()] + [best]
    b, c = ((repr(g), F(p)) for g, p in (step["bucket"], step.get("other", step["bucket"])))
    need(b in people and c in runs[step.get("to", at)][0], "a bucket that is not in its run")
    if name in ("lower", "upper"):
        return [((at, b), 1)] if name == "lower" else [((at, b), -1), (1, 1)]
    need(compared(name, people, k, *runs[step["to"]], b, c), f"{name} does not apply")
    return [((step["to"], c), 1), ((at, b), -1)]


def check(answer):
    need(answer.get("certificate"), "there is none")
    runs, total, axioms = [], Counter(), set(answer["axioms"]) - set(answer["own_axioms"]) | ALWAYS
    for run in answer["certificate"]["runs"]:
        people = population([(b["group"], b["probability"], b["size"]) for b in run["buckets"]])
        need(0 <= F(run["k"]) <= people.total(), "a bad budget")
        runs.append((people, F(run["k"])))
    for step in answer["certificate"]["steps"]:
        need((weight := F(step["weight"])) and (weight > 0 or step["row"] in EQUALITIES), "a sign")
        for key, coefficient in row(step, runs, axioms):
            total[key] += weight * coefficient
    constant, slope, ratio = total.pop(1, 0), -total.pop("t", 0), answer["ratio"]
    need(not any(total.values()), "the shares do not cancel")
    need((answer["status"] == "impossible") == (ratio is None) == (not slope), "another claim")
    need(constant / slope == F(ratio) if slope else constant < 0, "the sum is not as claimed")
    return f"no rule keeps {answer['axioms']}" + (f" with a ratio above {ratio}" if slope else "")


if __name__ == "__main__":
    for answer in (saved := json.loads(Path(sys.argv[1]).read_bytes())).get("impossible", [saved]):
        print(f"The certificate holds: {check(answer)}.")
