"""A fair rule under which nobody loses when one person leaves must give everybody a floor."""

from allocators import Instance, Q
from allocators.frontier import Frontier
from proofs.framework import Proof, Theorem, reals, symbolic
from proofs.model import (
    OURS,
    PAIR,
    Population,
    SymbolicBucket,
    equalized_odds,
    everyone,
    in_range,
    negatives,
    positives,
    with_shares,
)
from proofs.results import Summary
from proofs.solver import Formula, sympy

k, p, s, x, y, u, v = reals("k p s x y u v")
later_x, later_y = reals("x' y'")
P, N, own_P, own_N = reals("P N P_g N_g")
q = 1 - p

EXAMPLES = (
    (PAIR, 3),
    (Instance({"A": {1: 3, "3/4": 2}, "B": {"1/2": 1, "1/4": 1, 0: 1}}), 4),
    (Instance({"A": {"9/10": 5, "1/5": 5}, "B": {0: 2}}), 7),
)


def stayers(shares: tuple[Formula, ...]) -> Population:
    """The leaver's group and all the others, each as its positives and its negatives."""
    kinds = [(0, 1, own_P - p), (0, 0, own_N - q), (1, 1, P - own_P), (1, 0, N - own_N)]
    return [SymbolicBucket(*kind, share) for kind, share in zip(kinds, shares, strict=True)]


def leverage(symbol: Formula, part: Formula, own: Formula, total: Formula) -> list[Formula]:
    """The symbol is part * (total - part) / (own - part), or 0 if the divisor is 0."""
    return [
        sympy.Implies(own > part, sympy.Eq(symbol * (own - part), part * (total - part))),
        sympy.Implies(sympy.Eq(own, part), sympy.Eq(symbol, 0)),
    ]


def row(for_positives: Formula, for_negatives: Formula) -> Formula:
    return for_positives * (x - s) + for_negatives * (y - s) <= p * x + q * y


ROWS = row(u, v), (own_N < N) >> row(u, 0), (own_P < P) >> row(0, v)


def derive(proof: Proof) -> None:
    staying, after = stayers(reals("a1:5")), stayers(reals("b1:5"))
    before = [SymbolicBucket(0, p, 1, s), *staying]
    sizes = [b.size >= 0 for b in staying]
    spent = [sympy.Eq(everyone(before).amount, k), everyone(after).amount <= k]
    fair_before, fair_after = equalized_odds(before, x, y), equalized_odds(after, later_x, later_y)
    nobody_loses = [old.share <= new.share for old, new in zip(staying, after, strict=True)]
    definitions = leverage(u, p, own_P, P), leverage(v, q, own_N, N)
    with (
        proof.assuming(
            "P positives and N negatives share k with the signature (x, y). One person, with "
            "probability p and share s, is to leave a group of P_g positives and N_g negatives. "
            "The mean shares of the rest are a1 and a2 for that group's positives and negatives, "
            "and a3 and a4 for those of all other groups.",
            *(*sizes, spent[0], *fair_before),
            such_as="P = 8, N = 6, P_g = 4, N_g = 4, p = 1/4, s = 1/3, x = 1/2, y = 2/5",
            edges="p = 0; p = 1; P_g = p; P_g = P; N_g = N",
        ),
        proof.assuming(
            "After the departure those means are b1 to b4, with the signature (x', y'). None has "
            "fallen, and at most k is spent. (If k no longer fits, let everyone have 1.)",
            *(*nobody_loses, spent[1], *fair_after),
            such_as="x' = 13/25, y' = 21/50",
            edges="a1 = b1, a2 = b2; k = 1, b1 = 1/2, b2 = 1/2, b3 = 1/2, b4 = 1/2, P = 2, N = 1",
        ),
        proof.assuming(
            "Put u = p(P - p)/(P_g - p) and v = (1 - p)(N - 1 + p)/(N_g - 1 + p). Either is 0 if "
            "its divisor is.",
            *(*definitions[0], *definitions[1]),
            edges="P_g = 1/2, p = 1/2, P = 2; N_g = 1/2, p = 1/2, N = 2",
        ),
    ):
        extra = (P - p) * (later_x - x), (N - q) * (later_y - y)
        known = [sum(extra) <= p * x + q * y]
        proof.holds(
            "The rise in both rates is paid from what the departure frees.",
            known[0],
            using=[*spent, *fair_before, *fair_after],
        )
        costs, elsewhere = (u * (x - s), v * (y - s)), (own_P < P, own_N < N)
        for i, kind in enumerate(("positives", "negatives")):
            facts = [*sizes[i::2], *nobody_loses[i::2], *fair_before[i::2], *fair_after[i::2]]
            for text, claim in (
                (f"The rate of {kind} keeps up with the leaver's group.", extra[i] >= costs[i]),
                (f"With {kind} in other groups, it cannot fall.", elsewhere[i] >> (extra[i] >= 0)),
            ):
                proof.holds(text, claim, using=[*facts, *definitions[i]])
                known.append(claim)
        texts = (
            "Together, they put a floor under the share s.",
            "So does u alone, if another group has negatives.",
            "So does v alone, if another group has positives.",
        )
        for text, claim in zip(texts, ROWS, strict=True):
            proof.holds(text, claim, using=known)
    proof.prose(
        "Any person could be the one who leaves. So no such rule is more efficient than the best "
        "fair allocation that meets these inequalities in every bucket: a linear program."
    )
    for instance, budget in EXAMPLES:
        _the_frontier_solves_it(proof, instance, Q(budget))


def _the_frontier_solves_it(proof: Proof, instance: Instance, budget: Q) -> None:
    shares = with_shares(instance, reals(f"s1:{len(instance.buckets) + 1}"))
    bound = symbolic(Frontier(instance).one_leaver.at(budget))
    efficiency = positives(shares).amount
    with (
        proof.bounded("this example"),
        proof.assuming(
            f"Take any fair shares s for {instance!r} at k = {budget} that meet them.",
            sympy.Eq(everyone(shares).amount, symbolic(budget)),
            *in_range(shares),
            *equalized_odds(shares, x, y),
            *(floor for bucket in shares for floor in floors(shares, bucket)),
            edges=", ".join(f"{symbol} = x" for symbol in (y, *(b.share for b in shares))),
        ),
    ):
        proof.holds(f"The frontier's value, {bound}, is an upper bound.", efficiency <= bound)
        proof.rejects("It is reached.", efficiency < bound)


def floors(population: Population, leaver: SymbolicBucket) -> list[Formula]:
    """The inequalities above, with this bucket's numbers put in."""
    own = [b for b in population if b.group == leaver.group]
    values = {p: leaver.probability, s: leaver.share}
    for symbol, part, mine, total, kind in (
        (u, p, own_P, P, positives),
        (v, q, own_N, N, negatives),
    ):
        values |= {mine: kind(own).people, total: kind(population).people}
        divisor = (mine - part).xreplace(values)
        values[symbol] = divisor and (part * (total - part)).xreplace(values) / divisor
    return [claim.xreplace(values) for claim in ROWS]


THEOREM = Theorem(
    name="one_leaver_bound",
    statement="Fair, and nobody loses if one person leaves: every share has a floor.",
    source=OURS,
    summary=Summary(
        all_parameters="the three inequalities, for any population and any leaver",
        bounded_shapes="the frontier's value is the optimum of their linear program",
        prose="from the inequalities to that program",
    ),
    derive=derive,
)
