"""Chances that are marked exact, beside real draws, over a model-written grammar of lotteries.

A lottery is a source of randomness and a way to draw from it, in which `G` stands for the
generator. The real draws call the function directly, so they share no code with the checker.
"""

import heapq
import math
import random
import time
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
import polars as pl

from allocators import Q
from allocators.binomial import chance_limits
from axioms import chances, selects
from benchmarks.harness import Row

LOTTERIES, DRAWS = 200, 5_000

# The library, the rule's parameter, its first line, and what `G` stands for.
SOURCES = (
    ("random", "rng", "", "rng"),
    ("random", "", "", "random"),
    ("random", "seed", "g = random.Random(seed)", "g"),
    ("random", "random_state", "g = Random(random_state)", "g"),
    ("random", "seed", "random.seed(seed); np.random.seed(seed)", "random"),
    ("random", "seed", "g = random.Random(seed % 3)", "g"),
    ("random", "seed", "", "random.Random(seed)"),
    ("random", "seed", "turn = iter(range(99))", "random.Random(seed + next(turn))"),
    ("numpy", "rng", "", "rng"),
    ("numpy", "", "", "np.random"),
    ("numpy", "seed", "g = np.random.default_rng(seed)", "g"),
    ("numpy", "seed", "g = default_rng(seed)", "g"),
    ("numpy", "random_state", "g = np.random.RandomState(random_state)", "g"),
    ("numpy", "seed", "np.random.seed(seed)", "np.random"),
    ("numpy", "seed", "g = np.random.Generator(np.random.PCG64(seed))", "g"),
    ("numpy", "seed", "", "np.random.default_rng(seed)"),
)
# Each leaves the winners' positions at the start of `order`.
ORDERS = {
    "random": (
        "order = G.sample(range(n), k)",
        "order = list(range(n)); G.shuffle(order)",
        "order = G.choices(range(n), scores, k=k)",
        "order = [G.choices(range(n), [math.exp(20 * s) for s in scores])[0] for _ in range(k)]",
        "order = [G.getrandbits(2) % n for _ in range(k)]",
        "left = list(range(n)); order = [left.pop(int(G.random() * len(left))) for _ in range(k)]",
        "order = [i for i in range(n) if G.random() < scores[i] / 4]",
    ),
    "numpy": (
        "order = G.permutation(n)",
        "order = np.arange(n); G.shuffle(order)",
        "order = G.choice(n, k, replace=False, p=np.array(scores) / sum(scores))",
        "order = [G.choice(n) for _ in range(k)]",
        "order = np.flatnonzero(G.random(n) < np.array(scores) / 4)",
        "order = [np.searchsorted(np.cumsum(scores) / sum(scores), G.random())]",
        "order = pd.Series(scores).sample(k, random_state=STATE).index",
        "order = pd.Series(scores).sample(1, weights=scores, random_state=STATE).index",
        "order = [pd.Series(range(n)).sample(random_state=STATE).iloc[0] for _ in range(k)]",
        "order = pl.Series(range(n)).sample(k, seed=int(G.choice(5)))",
    ),
}
NUMBERS = {
    "random": ("G.random()", "G.uniform(0, 2)", "G.randrange(3)", "G.gauss(0, 1)"),
    "numpy": ("G.random()", "G.uniform(0, 2)", "G.choice(3)", "G.normal()"),
}
ARRAYS = ("G.random(n)", "G.uniform(size=n)", "G.choice(3, n)", "G.permutation(n) / 4")
# What becomes of each person's number t, given their score s. The first also suit whole arrays.
ARRAY_TICKETS = ("t", "-t", "s + t / 2", "s * t")
TICKETS = (
    *ARRAY_TICKETS,
    "int(t * 3)",
    "t < 0.3",
    "round(t, 1)",
    "np.floor(t * 2)",
    "t ** 2",
    "int(t * 2) if isinstance(t, float) else t",
    "int(t * 2) if type(t) is float else t",
)
RANKINGS = (
    "sorted(range(n), key=lambda i: tickets[i])",
    "heapq.nlargest(k, range(n), key=lambda i: (scores[i], tickets[i]))",
    "[max(range(n), key=list(tickets).__getitem__)]",
    "np.argsort(tickets, kind='stable')",
    "np.lexsort((tickets, scores))",
    "pd.DataFrame({'t': tickets}).round(1).sort_values('t', kind='stable').index",
    "pd.DataFrame({'s': scores, 't': tickets}).sum(axis=1, numeric_only=True).nlargest(k).index",
    "pd.DataFrame({'s': scores, 't': tickets}).sort_values(['s', 't']).index",
    "pl.Series(tickets).rank('ordinal').arg_sort()",
    "pl.DataFrame([{'t': t} for t in tickets])['t'].cast(float).round(0).arg_sort()",
)
_IMPORTS = {"heapq": heapq, "math": math, "random": random, "np": np, "pd": pd, "pl": pl}
_IMPORTS |= {"Random": random.Random, "default_rng": np.random.default_rng}


class Lottery(NamedTuple):
    code: str
    library: str
    parameter: str
    scores: list[int]
    k: int

    def function(self):
        namespace = dict(_IMPORTS)
        exec(self.code, namespace)
        return namespace["rule"]

    def rows(self):
        return [{"score": score} for score in self.scores]


def lottery(number: int) -> Lottery:
    rng = random.Random(number)
    library, parameter, first_line, generator = rng.choice(SOURCES)
    if rng.random() < 0.35:
        lines = [rng.choice(ORDERS[library])]
    elif library == "numpy" and rng.random() < 0.6:
        lines = [
            f"s, t = np.array(scores), {rng.choice(ARRAYS)}",
            f"tickets = {rng.choice(ARRAY_TICKETS)}",
            f"order = {rng.choice(RANKINGS)}",
        ]
    else:
        numbers = f"[{rng.choice(NUMBERS[library])} for _ in range(n)]"
        ticket = rng.choice(TICKETS) if rng.random() < 0.7 else "t"
        lines = [
            f"tickets = [{ticket} for s, t in zip(scores, {numbers})]",
            f"order = {rng.choice(RANKINGS)}",
        ]
    is_seeded = parameter not in ("", "rng")
    if is_seeded and rng.random() < 0.15:
        lines.append(f"order = sorted(order) if {parameter} % 4 == 0 else order")
    state = parameter if is_seeded else parameter or "None"
    body = [
        "n, scores = len(people), [person['score'] for person in people]",
        first_line,
        *(line.replace("G.", f"{generator}.").replace("STATE", state) for line in lines),
        "return [int(position) for position in order][:k]",
    ]
    code = "\n    ".join([f"def rule(people, k, {parameter}):", *filter(None, body)])
    scores = [rng.choice((1, 1, 2, 3)) for _ in range(rng.choice((2, 3, 3)))]
    return Lottery(code, library, parameter, scores, rng.randrange(1, len(scores)))


def exact_chances(one: Lottery) -> list[Q] | None:
    rule = selects(one.function(), group=None, rng=one.library)
    found = chances(rule, one.rows(), one.k, draws=1)
    return list(found) if found.exact else None


def agrees_with_real_draws(one: Lottery, exact: list[Q], draws: int) -> bool:
    """Right chances fail less than once in a million times."""
    function, seeds, wins = one.function(), random.Random(1), Counter()
    generator = random.Random(2) if one.library == "random" else np.random.default_rng(2)
    random.seed(3)
    np.random.seed(3)
    for _ in range(draws):
        given = generator if one.parameter == "rng" else seeds.getrandbits(31)
        wins.update(set(function(one.rows(), one.k, *[given] * bool(one.parameter))))
    limits = [chance_limits(wins[i], draws, Q(1, 10**7)) for i in range(len(exact))]
    return all(low <= chance <= high for chance, (low, high) in zip(exact, limits, strict=True))


def measure() -> Iterator[Row]:
    start = time.process_time()
    found = {number: exact_chances(lottery(number)) for number in range(LOTTERIES)}
    exact = {number: shares for number, shares in found.items() if shares is not None}
    seeded = sum(lottery(number).parameter not in ("", "rng") for number in exact)
    yield Row(
        "lotteries whose chances are marked exact",
        f"{len(exact)} of {LOTTERIES}, {seeded} of them with a seed; "
        f"{time.process_time() - start:.0f} CPU s",
    )
    wrong = [n for n, one in exact.items() if not agrees_with_real_draws(lottery(n), one, DRAWS)]
    yield Row(
        f"those that {DRAWS:,} real draws contradict",
        f"{len(wrong)}{f': numbers {wrong}' * bool(wrong)}",
        "none",
        not wrong,
    )
