"""One rule, in every form that `check` takes and with every source of luck.

The correct rule serves the best scores first, and the faulty one the worst. With luck, one draw in
four instead takes a run of rows from a random start, which gives everyone the same chance.

Run as `python rules.py LUCK QUALITY`, this file is a program for `--command`.
"""

import json
import random
import sys

SIGNS = {"correct": 1, "faulty": -1}


def sharer(sign):
    def rule(instance, k):
        shares = {}
        for bucket in sorted(instance.buckets, key=lambda one: -sign * one.probability):
            shares[bucket] = min(k, bucket.size) / bucket.size
            k -= shares[bucket] * bucket.size
        return [shares[bucket] for bucket in instance.buckets]

    return rule


def picker(luck, sign):
    def pick(people, k, source):
        scores = [one["score"] for one in people] if type(people) is list else list(people["score"])
        if source and source.randrange(4) == 0:
            start = source.randrange(len(scores))
            return [(start + step) % len(scores) for step in range(k)]
        return sorted(range(len(scores)), key=lambda position: -sign * scores[position])[:k]

    return {
        "none": lambda people, k: pick(people, k, None),
        "rng": lambda people, k, rng: pick(people, k, rng),
        "global": lambda people, k: pick(people, k, random),
        "seed": lambda people, k, seed: pick(people, k, random.Random(seed)),
        "system": lambda people, k: pick(people, k, random.SystemRandom()),
    }[luck]


def serve(luck, quality):
    rule = picker(luck, SIGNS[quality])
    for problem in map(json.loads, sys.stdin):
        rows, seed = problem["rows"], [problem["seed"]] * (luck == "seed")
        print(json.dumps([rows[i]["id"] for i in rule(rows, problem["k"], *seed)]), flush=True)


for quality, sign in SIGNS.items():
    globals()[f"shares_{quality}"] = sharer(sign)
    for luck in ("none", "rng", "global", "seed", "system"):
        globals()[f"{luck}_{quality}"] = picker(luck, sign)

if __name__ == "__main__":
    serve(*sys.argv[1:])
