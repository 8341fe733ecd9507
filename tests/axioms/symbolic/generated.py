"""Seeded rules, as source text: a sound rule, changed under a random condition."""

from itertools import combinations, product
from random import Random

import allocators
from allocators import Instance, Q

_TERMS = ("k", "k", "D", "D - k", "b.size", "b.probability", "P", "first.size", "k * b.probability")
_CONSTANTS = ("0", "1", "2", "3", "Q(1, 2)", "Q(3, 2)")
_BASES = ("uniform", "uniform", "greedy", "demographic_parity")
_CHANGES = ("s", "s / 2", "s * s", "k / D", "min(1, 2 * s)", "0", "s * b.size / (b.size + k)")
_TEMPLATE = """
def rule(instance, k):
    D, P, first = instance.size, instance.positives, instance.buckets[0]
    pairs = zip(instance.buckets, {base}(instance, k))
    return [{change} if {condition} else s for b, s in pairs]
"""


def generated_rule(seed):
    rng = Random(seed)

    def comparison():
        relation = rng.choice(("<", "<=", "==", "==", ">", ">="))
        return f"{rng.choice(_TERMS)} {relation} {rng.choice(_TERMS + _CONSTANTS * 2)}"

    condition = " and ".join(comparison() for _ in range(rng.randint(1, 3)))
    source = _TEMPLATE.format(
        base=rng.choice(_BASES), change=rng.choice(_CHANGES), condition=condition
    )
    space = {name: getattr(allocators, name) for name in allocators.__all__}
    exec(compile(source, f"generated_{seed}.py", "exec"), space)
    return space["rule"]


def budgets(instance, parts=2):
    return [Q(n, parts) for n in range(parts * int(instance.size) + 1)]


def small_instances(buckets, most_people):
    """Two groups, with probabilities in {0, 1/2, 1} and buckets of up to three people."""
    groups = [
        dict(zip(probabilities, sizes, strict=True))
        for count in range(1, buckets + 1)
        for probabilities in combinations((0, Q(1, 2), 1), count)
        for sizes in product((1, 2, 3), repeat=count)
    ]
    instances = (Instance({"A": a, "B": b}) for a, b in product(groups, repeat=2))
    return [i for i in instances if i.size <= most_people and i.positives and i.negatives]
