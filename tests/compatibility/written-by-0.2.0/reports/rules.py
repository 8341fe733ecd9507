"""The rules that the files in this folder are about. Never change what they do."""

import json
import random
import sys

from axioms import LargerBudget, at_least, axiom, selects


def wasteful(instance, k):
    return [float(k / instance.size) / 2 for _ in instance.buckets]


def labelled(instance, k):
    odd = any(isinstance(group, tuple) for group in instance.groups)
    return [0 if odd else k / instance.size for _ in instance.buckets]


def raises(instance, k):
    if instance.size > 2:
        raise ValueError("too many")
    return [k / instance.size for _ in instance.buckets]


@axiom(change=LargerBudget())
def nobody_gains(before, after):
    """A larger budget raises no share."""
    for old, new in zip(before.shares, after.shares, strict=True):
        yield at_least(old, new)


def lowest(people, k):
    return sorted(people, key=lambda person: person["score"])[:k]


def above_the_mean(people, k):
    lead = people["score"] - people.groupby("group")["score"].transform("mean")
    return people.loc[lead.nlargest(k).index]


@selects(frame="polars", group="region", score="rank", scores=(1, 9), lower_is_better=True)
def worst_ranks(people, k):
    return people.sort("rank", descending=True, maintain_order=True).head(k)


@selects(group=None, scores=(0, 100), columns={"town": ["Ely", "Zürich"]}, privileges=["veteran"])
def penalty(people, k):
    return sorted(people, key=lambda person: 60 * person["veteran"] - person["score"])[:k]


@selects
def table_raises(people, k):
    return people[:k] if len(people) < 3 else people[k]["name"]


@selects(group=None)
def first_twice(people, k, rng):
    start = max(0, rng.randrange(len(people) + 1) - 1)
    return (people[start:] + people[:start])[:k]


@selects(group=None, rng="numpy")
def first_twice_numpy(people, k, rng):
    start = max(0, int(rng.integers(len(people) + 1)) - 1)
    return (people[start:] + people[:start])[:k]


@selects
def mostly_lowest(people, k, seed):
    rng = random.Random(seed)
    return rng.sample(people, k) if rng.random() < 0.2 else lowest(people, k)


@selects
def unseeded(people, k):
    return mostly_lowest(people, k, None)


@selects
def sometimes_short(people, k, seed):
    rng = random.Random(seed)
    return rng.sample(people, k - (k > 0 and rng.random() < 0.2))


@selects
def sometimes_raises(people, k, seed):
    if seed % 7 == 3:
        raise ValueError("an unlucky seed")
    return random.Random(seed).sample(people, k)


if __name__ == "__main__":
    for problem in map(json.loads, sys.stdin):
        print(json.dumps([one["id"] for one in lowest(problem["rows"], problem["k"])]), flush=True)
