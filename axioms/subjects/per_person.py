"""Rules written per person, with NumPy arrays."""

from collections.abc import Callable
from functools import update_wrapper
from typing import Any

from allocators import Instance, Q, Rule
from allocators.numbers import is_whole
from axioms.core.wording import people, subject
from axioms.subjects.answers import BadAnswerError

MAX_PEOPLE = 10**8


def per_person(function: Callable[[Any, Any, Any], Any]) -> Rule:
    """Turn `function(scores, groups, k)`, which returns one probability per person, into a rule.

    `scores` is a float array and `groups` an array of labels. `k` is an int when it is whole, and
    otherwise a float. Treating identical people differently is reported as an error.
    """
    import numpy as np

    def rule(instance: Instance, k: Q) -> object:
        buckets = instance.buckets
        if instance.size > MAX_PEOPLE or not all(is_whole(bucket.size) for bucket in buckets):
            raise BadAnswerError(f"A per-person rule takes whole people, up to {MAX_PEOPLE:,}.")
        sizes = np.array([int(bucket.size) for bucket in buckets])
        labels: Any = np.fromiter((bucket.group for bucket in buckets), dtype=object)
        if {type(group) for group in instance.groups} in ({str}, {int}):
            labels = np.array(labels.tolist())
        scores = np.repeat(instance.to_numpy().probabilities, sizes)
        answer = np.asarray(
            function(scores, np.repeat(labels, sizes), int(k) if is_whole(k) else float(k))
        )
        if answer.shape != (instance.size,) or answer.dtype.kind not in "biufO":
            raise BadAnswerError(
                f"The rule returned an array of {answer.dtype} with shape {answer.shape} "
                f"for {people(instance.size)}."
            )
        answer = answer if answer.dtype.kind == "f" else answer.astype(float)
        starts = np.cumsum(sizes) - sizes
        lows, highs = np.minimum.reduceat(answer, starts), np.maximum.reduceat(answer, starts)
        epsilon = float(np.finfo(answer.dtype).eps)
        with np.errstate(invalid="ignore"):
            apart = highs - lows > max(1e-9, 100 * epsilon) + 8 * len(answer) * 2.0**-52
        for index in np.flatnonzero(apart)[:1]:
            raise BadAnswerError(
                f"The rule treats identical people differently: {subject(buckets[index])} should "
                f"have the same chance, but they get from {lows[index]} to {highs[index]}. "
                "Split a tie evenly instead of by position."
            )
        return lows + (highs - lows) / 2

    return update_wrapper(rule, function)


def is_per_person(rule: object) -> bool:
    code = getattr(rule, "__code__", None)
    return code is not None and code.co_filename == __file__
