"""Confidence intervals for a rate, and for the ratio of two rates."""

import math
from statistics import NormalDist
from typing import NamedTuple


class RateInterval(NamedTuple):
    low: float
    high: float


class Proportion(NamedTuple):
    rate: float
    people: float


def wilson(seen: Proportion, error: float) -> RateInterval:
    """Wilson's score interval, which misses the true rate with about this probability."""
    rate, people = seen
    pull = NormalDist().inv_cdf(error / 2) ** 2 / people
    centre, half = rate + pull / 2, math.sqrt(pull * rate * (1 - rate) + pull**2 / 4)
    low, high = (centre - half) / (1 + pull), (centre + half) / (1 + pull)
    return RateInterval(0.0 if rate == 0 else low, 1.0 if rate == 1 else high)


def ratio_interval(top: Proportion, bottom: Proportion, error: float) -> RateInterval:
    """Donner and Zou's interval (MOVER) from two of Wilson's. The bottom rate is above 0.

    Unlike the usual interval on the logarithm, it also serves a group with nobody chosen.
    """
    product = top.rate * bottom.rate
    top_low, top_high = (end * (2 * top.rate - end) for end in wilson(top, error))
    bottom_low, bottom_high = (end * (2 * bottom.rate - end) for end in wilson(bottom, error))
    low = top_low and top_low / (product + math.sqrt(product**2 - top_low * bottom_high))
    return RateInterval(low, (product + math.sqrt(product**2 - top_high * bottom_low)) / bottom_low)
