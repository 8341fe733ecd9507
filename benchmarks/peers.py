"""What people would use instead: an LP solver, and a plain Hypothesis test."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from hypothesis import HealthCheck, Phase, assume, given, seed, settings
from hypothesis import strategies as st
from scipy.optimize import linprog
from scipy.sparse import csr_array

from allocators import Instance, Q, Rule


def fair_lp(instance: Instance) -> Callable[[object], float]:
    """`solve(k)`: the best efficiency under equalized odds."""
    solve, (scores, sizes) = fair_lp_shares(instance), instance.to_numpy()
    return lambda k: solve(k) @ (scores * sizes)


def fair_lp_shares(instance: Instance) -> Callable[[object], np.ndarray]:
    """`solve(k)`: the best shares under equalized odds, by HiGHS. The matrix is built once.

    The variables are the buckets' shares, then the common rates x and y.
    """
    scores, sizes = instance.to_numpy()
    rows = [np.append(sizes, [0, 0]), *(row for _, row in _rate_rows(instance))]
    matrix, gains = csr_array(np.array(rows)), np.append(scores * sizes, [0, 0])

    def solve(k: object) -> np.ndarray:
        targets = np.append(float(k), np.zeros(len(rows) - 1))
        solution = linprog(-gains, A_eq=matrix, b_eq=targets, bounds=(0, 1), method="highs")
        if not solution.success:
            raise RuntimeError(solution.message)
        return solution.x[:-2]

    return solve


def _rate_rows(instance: Instance) -> Iterator[tuple[int, np.ndarray]]:
    """For each defined rate of a group: 0 for x or 1 for y, and that rate less the common one."""
    scores, sizes = instance.to_numpy()
    for group in instance.groups:
        for rate, weights in enumerate((scores * sizes, (1 - scores) * sizes)):
            span = instance.span(group)
            if total := weights[span].sum():
                row = np.zeros(len(sizes) + 2)
                row[span], row[len(sizes) + rate] = weights[span] / total, -1
                yield rate, row


def gap_constraints(instance: Instance, *gaps: float | Q) -> tuple[np.ndarray, list[float]]:
    """rows @ (shares, x, y) <= limits: each rate is from 0 to its gap above the common one."""
    rates, rows = zip(*_rate_rows(instance), strict=True)
    limits = [float(gaps[rate]) for rate in rates] + [0.0] * len(rates)
    return np.vstack([rows, np.negative(rows)]), limits


def gap_lp(instance: Instance, *gaps: float | Q) -> Callable[[object], float]:
    """`solve(k)`: the best efficiency within a true-positive and a false-positive gap, by HiGHS."""
    (scores, sizes), (rows, limits) = instance.to_numpy(), gap_constraints(instance, *gaps)
    matrix, spending = csr_array(rows), csr_array([np.append(sizes, [0, 0])])
    losses = np.append(-scores * sizes, [0, 0])
    return lambda k: -linprog(losses, matrix, limits, spending, [float(k)], bounds=(0, 1)).fun


_GROUP = st.dictionaries(
    st.integers(1, 100).flatmap(lambda n: st.integers(0, n).map(lambda m: Q(m, n))),
    st.integers(1, 100),
    min_size=1,
    max_size=5,
)
_PART = st.integers(0, 100).map(lambda percent: Q(percent, 100))


def plain_hypothesis(rule: Rule, axioms: Sequence[str], examples: int) -> tuple[int, int | None]:
    """The test that one would write by hand, once per axiom: 2 to 4 groups of up to 5 buckets,
    sizes and denominators up to 100, and a flat tolerance of 1e-9 for floats.

    Returns the cases tried, and the people in the shrunk counterexample if there is one.
    """
    cases, witness = 0, None

    def run(instance, k):
        shares = rule(instance, k)
        shares = [shares[b] for b in instance.buckets] if isinstance(shares, dict) else list(shares)
        if all(type(share) in (Q, int) for share in shares):
            return shares, 0
        return [Q(float(getattr(share, "mid", share))) for share in shares], Q(1, 10**9)

    for axiom in axioms:

        @seed(0)
        @settings(
            max_examples=examples,
            database=None,
            deadline=None,
            phases=[Phase.generate, Phase.shrink],
            report_multiple_bugs=False,
            suppress_health_check=list(HealthCheck),
        )
        @given(st.just(axiom), st.lists(_GROUP, min_size=2, max_size=4), _PART, st.data())
        def test(axiom, groups, part, data):
            nonlocal cases, witness
            instance = Instance(dict(zip("ABCD", groups, strict=False)))
            assume(instance.positives and instance.negatives)
            holds = _holds(axiom, run, instance, instance.size * part, data)
            cases += 1
            witness = witness if holds else int(instance.size)
            assert holds

        try:
            test()
        except AssertionError:
            break
    return cases, witness


def _holds(axiom, run, instance, k, data) -> bool:
    shares, slack = run(instance, k)
    served = list(zip(instance.buckets, shares, strict=True))
    if axiom == "feasibility":
        spent = sum(bucket.size * share for bucket, share in served)
        return abs(spent - k) <= slack * max(1, k) and all(-slack <= s <= 1 + slack for s in shares)
    if axiom == "equalized_odds":
        for kind in (lambda b: b.probability * b.size, lambda b: (1 - b.probability) * b.size):
            parts = [[(kind(b), s) for b, s in served if b.group == g] for g in instance.groups]
            parts = [part for part in parts if any(weight for weight, _ in part)]
            rates = [sum(w * s for w, s in part) / sum(w for w, _ in part) for part in parts]
            if max(rates) - min(rates) > slack:
                return False
        return True
    if axiom == "resource_monotonicity":
        later, _ = run(instance, k + (instance.size - k) * data.draw(_PART))
        return all(new >= old - slack for old, new in zip(shares, later, strict=True))
    stay = [(b._replace(size=data.draw(st.integers(0, int(b.size)))), s) for b, s in served]
    stay = [(bucket, share) for bucket, share in stay if bucket.size]
    assume(len({bucket.group for bucket, _ in stay}) > 1)
    rest = Instance.from_rows(bucket for bucket, _ in stay)
    k = sum(bucket.size * share for bucket, share in stay) if axiom == "consistency" else k
    assume(0 <= k <= rest.size and rest.positives and rest.negatives)
    changes = [new - old for (_, old), new in zip(stay, run(rest, k)[0], strict=True)]
    return min(changes) >= -slack and (axiom != "consistency" or max(changes) <= slack)
