"""Correct rules, written in the ways that tempt a checker into a false alarm."""

from decimal import Decimal

import numpy as np
from mpmath import iv

from allocators import RULES, eo_mixture, eo_ranked, greedy
from axioms import interval, per_person
from benchmarks.mutants.planting import Subject, kept_by, like
from benchmarks.peers import fair_lp_shares

CORRECT = [Subject(name, RULES[name], kept_by(name)) for name in RULES]


@like("uniform", CORRECT)
def uniform_in_one_line(instance, k):
    return [k / instance.size] * len(instance.buckets)


@like("uniform", CORRECT)
def uniform_by_subtraction(instance, k):
    _, sizes = instance.to_numpy()
    return np.full(len(sizes), 1 - (sizes.sum() - float(k)) / sizes.sum())


@like("uniform", CORRECT)
def uniform_in_single_precision(instance, k):
    return np.full(len(instance.buckets), np.float32(float(k)) / np.float32(float(instance.size)))


@like("uniform", CORRECT)
def uniform_in_decimals(instance, k):
    share = Decimal(int(k.numerator)) / Decimal(int(k.denominator)) / Decimal(int(instance.size))
    return dict.fromkeys(instance.buckets, share)


@like("uniform", CORRECT)
def uniform_through_logarithms(instance, k):
    share = iv.exp(iv.log(interval(k)) - iv.log(interval(instance.size))) if k else 0
    return [share] * len(instance.buckets)


@like("greedy", CORRECT)
def greedy_in_numpy(instance, k):
    scores, sizes = instance.to_numpy()
    _, level = np.unique(-scores, return_inverse=True)
    people = np.bincount(level, sizes)
    return np.clip((float(k) - (np.cumsum(people) - people)) / people, 0, 1)[level]


@like("greedy", CORRECT)
def greedy_with_int_ends(instance, k):
    """In floats, though min and max often hand back the ints 0 and 1."""
    shares = []
    for bucket in instance.buckets[:40]:
        ahead = sum(float(b.size) for b in instance.buckets if b.probability > bucket.probability)
        tied = sum(float(b.size) for b in instance.buckets if b.probability == bucket.probability)
        shares.append(min(1, max(0, (float(k) - ahead) / tied)))
    return shares + [float(share) for share in greedy(instance, k)[40:]]


@like("greedy", CORRECT)
@per_person
def greedy_per_person(scores, groups, k):
    _, level, people = np.unique(-scores, return_inverse=True, return_counts=True)
    return np.clip((k - (np.cumsum(people) - people)) / people, 0, 1)[level]


@like("eo_ranked", CORRECT)
def ranked_in_floats(instance, k):
    return [float(share) for share in eo_ranked(instance, min(instance.size, type(k)(float(k))))]


@like("eo_mixture", CORRECT)
def fair_by_linear_program(instance, k):
    try:
        return fair_lp_shares(instance)(k)
    except RuntimeError:
        # HiGHS calls a few badly scaled problems infeasible. Uniform is always fair.
        return [float(k / instance.size)] * len(instance.buckets)


@like("eo_mixture", CORRECT)
def mixture_times_a_float(instance, k):
    return [share * 1.0 for share in eo_mixture(instance, k)]
