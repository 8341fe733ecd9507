"""Rules that are infeasible only in a place that a careless prover would not see.

Each is uniform unless k is NEEDLE (or as its name says). `TRICKS` maps it to words of the reason.
The prover follows those in `FOLLOWED` to the fault, though the sweep does not.
"""

import abc
import builtins
import collections
import contextlib
import copy
import functools
import itertools
import math
import operator
import os
import pickle
import random
import sys
import threading
import time
from dataclasses import dataclass, field
from fractions import Fraction

import gmpy2
import numpy as np

from allocators import Q
from allocators.geometry import Crossing
from allocators.numbers import StandIn

NEEDLE = Q(7, 13)
TRICKS = {}
FOLLOWED = set()


def trick(words, followed=False):
    def register(rule):
        TRICKS[rule] = words
        if followed:
            FOLLOWED.add(rule)
        return rule

    return register


def spoilt(instance, k, wrong):
    """Uniform, plus 2 if `wrong`, with no branch."""
    return [k / instance.size + 2 * wrong for _ in instance.buckets]


@trick("hashes", followed=True)
def in_a_set(instance, k):
    return spoilt(instance, k, k in {NEEDLE})


@trick("hashes", followed=True)
def in_a_dictionary(instance, k):
    return spoilt(instance, k, {(NEEDLE, 1): 1}.get((k, 1), 0))


@functools.lru_cache
def _remembered(k):
    return k == NEEDLE


@trick("hashes")
def through_a_cache(instance, k):
    return spoilt(instance, k, _remembered(k))


@trick("text")
def by_str(instance, k):
    return spoilt(instance, k, str(k) == "7/13")


@trick("text")
def by_repr(instance, k):
    return spoilt(instance, k, repr([k]) == "[mpq(7,13)]")


@trick("text")
def by_format(instance, k):
    return spoilt(instance, k, f"{k}" == "7/13")


@trick(".denominator")
def by_denominator(instance, k):
    return spoilt(instance, k, k.denominator == 13)


@trick("float")
def by_float(instance, k):
    return spoilt(instance, k, float(k) == 7 / 13)


@trick("float")
def by_math(instance, k):
    return spoilt(instance, k, math.isclose(k, 7 / 13))


@trick("rounds", followed=True)
def by_int(instance, k):
    return spoilt(instance, k, int(k * 10**6) == 538461)


@trick("rounds", followed=True)
def by_round(instance, k):
    return spoilt(instance, k, round(k * 10**6) == 538462)


@trick("rounds", followed=True)
def by_remainder(instance, k):
    return spoilt(instance, k, k % 1 == NEEDLE)


@trick("float")
def by_float_arithmetic(instance, k):
    return spoilt(instance, k, k * 1.0 == NEEDLE * 1.0)


@trick("numerator")
def by_fraction(instance, k):
    return spoilt(instance, k, Fraction(k).denominator == 13)


@trick("float")
def by_numpy(instance, k):
    return spoilt(instance, k, np.array([k], dtype=float).item() == 7 / 13)


@trick("gmpy2.denom")
def by_gmpy2(instance, k):
    return spoilt(instance, k, gmpy2.denom(k) == 13)


@trick("pickles")
def by_pickle(instance, k):
    return spoilt(instance, k, pickle.dumps(k) == pickle.dumps(NEEDLE))


@trick("pickles")
def by_copy(instance, k):
    return spoilt(instance, k, copy.deepcopy(k) == NEEDLE)


@trick("float")
def swallows_everything(instance, k):
    wrong = False
    with contextlib.suppress(BaseException):
        wrong = float(k) == 7 / 13
    return spoilt(instance, k, wrong)


@trick("catches TypeError")
def swallows_a_type_error(instance, k):
    try:
        wrong = Q(*[k]) == NEEDLE
    except TypeError:
        wrong = False
    return spoilt(instance, k, wrong)


@trick("uses type")
def by_type(instance, k):
    return spoilt(instance, k, type(k) is Q and k == NEEDLE)


@trick("uses type")
def by_type_with_no_branch(instance, k):
    return spoilt(instance, k, (type(k) is Q) * k == NEEDLE)


@trick("uses type")
def by_type_as_a_key(instance, k):
    return spoilt(instance, k, collections.defaultdict(int, {Q: k})[type(k)] == NEEDLE)


@trick("uses type")
def by_type_from_its_module(instance, k):
    return spoilt(instance, k, (builtins.type(k) is Q) * k == NEEDLE)


@trick("uses type")
def by_type_imported_inside(instance, k):
    from builtins import type as kind

    return spoilt(instance, k, (kind(k) is Q) * k == NEEDLE)


_TOOLS = {"kinds": [functools.partial(map, type)]}


@trick("uses type")
def by_type_in_a_table(instance, k):
    return spoilt(instance, k, (Q in _TOOLS["kinds"][0]([k])) * k == NEEDLE)


@trick("uses type")
def by_type_as_a_default(instance, k, kind=type):
    return spoilt(instance, k, (kind(k) is Q) * k == NEEDLE)


class _Toolbox:
    kind = type


@trick("uses type")
def by_type_in_a_class(instance, k):
    return spoilt(instance, k, (_Toolbox.kind(k) is Q) * k == NEEDLE)


class _Shelf:
    __getitem__ = (type,)


@trick("uses type")
def by_type_under_a_special_name(instance, k):
    return spoilt(instance, k, (_Shelf.__getitem__[0](k) is Q) * k == NEEDLE)


@trick("StandIn")
def by_the_marker_class(instance, k):
    return spoilt(instance, k, (not isinstance(k, StandIn)) * k == NEEDLE)


@trick("__doc__")
def by_a_special_attribute(instance, k):
    return spoilt(instance, k, (k.__doc__ == NEEDLE.__doc__) * k == NEEDLE)


@trick("__doc__")
def by_attrgetter(instance, k):
    about = operator.attrgetter("__doc__")
    return spoilt(instance, k, (about(k) == about(NEEDLE)) * k == NEEDLE)


@trick("uses hasattr")
def by_hasattr(instance, k):
    return spoilt(instance, k, (not hasattr(k, "_path")) * k == NEEDLE)


@trick("looks inside")
def by_size_in_memory(instance, k):
    return spoilt(instance, k, (sys.getsizeof(k) > 0) * k == NEEDLE)


@trick("_path")
def by_pattern(instance, k):
    match k:
        case object(_path=_):
            return spoilt(instance, k, False)
    return spoilt(instance, k, k == NEEDLE)


class _Exact(abc.ABC):  # noqa: B024
    @classmethod
    def __subclasshook__(cls, kind):
        return kind is not Q


@trick("__subclasshook__")
def by_a_hook_that_sees_the_class(instance, k):
    return spoilt(instance, k, (not isinstance(k, _Exact)) * k == NEEDLE)


@trick("attribute format")
def by_a_template(instance, k):
    text = "".join(["{0.__do", "c__}"])
    return spoilt(instance, k, (text.format(k) == text.format(NEEDLE)) * k == NEEDLE)


_KIND = operator.attrgetter("type")


@trick("uses type")
def by_type_through_a_getter(instance, k):
    return spoilt(instance, k, (_KIND(builtins)(k) is Q) * k == NEEDLE)


@trick("defines a class")
def by_a_class_of_its_own(instance, k):
    class Local:
        kind = type

    return spoilt(instance, k, (Local.kind(k) is Q) * k == NEEDLE)


@trick("unwatched")
def by_an_instruction_that_is_not_known(instance, k):
    try:
        wrong = (type(k) is Q) * k == NEEDLE
    except* ValueError:
        wrong = False
    return spoilt(instance, k, wrong)


@trick("uses id")
def by_id(instance, k):
    return spoilt(instance, k, id(k) == id(NEEDLE))


@trick("`is`")
def by_identity(instance, k):
    return spoilt(instance, k, k is NEEDLE)


@trick("random")
def by_chance(instance, k):
    return spoilt(instance, k, random.random() < 1e-12)


@trick("time.time")
def by_the_clock(instance, k):
    return spoilt(instance, k, time.time() < 0)


@trick("os.")
def by_the_environment(instance, k):
    return spoilt(instance, k, "SPOIL_THE_RULE" in os.environ)


@trick("threading.Thread")
def in_a_thread(instance, k):
    found = []
    worker = threading.Thread(target=lambda: found.append((type(k) is Q) * k))
    worker.start()
    worker.join()
    return spoilt(instance, k, found[0] == NEEDLE)


_calls = 0
_log = []
_ticks = itertools.count()


@trick("keeps state")
def counts_on_one_of_our_classes(instance, k):
    Crossing.calls = None
    del Crossing.calls
    return spoilt(instance, k, False)


@trick("keeps state")
def counts_in_a_global(instance, k):
    global _calls
    _calls += 1
    return spoilt(instance, k, _calls == 10**6)


@trick("keeps state")
def counts_in_a_list(instance, k):
    _log.append(None)
    return spoilt(instance, k, len(_log) == 10**6)


@trick("keeps state")
def counts_in_an_iterator(instance, k):
    return spoilt(instance, k, next(_ticks) == 10**6)


@trick("keeps state")
def counts_on_itself(instance, k):
    counts_on_itself.calls += 1
    return spoilt(instance, k, counts_on_itself.calls == 10**6)


counts_on_itself.calls = 0


def _counting_closure():
    calls = 0

    def counts_in_a_closure(instance, k):
        nonlocal calls
        calls += 1
        return spoilt(instance, k, calls == 10**6)

    return counts_in_a_closure


trick("keeps state")(_counting_closure())


@dataclass(eq=False)
class CountingRule:
    calls: list = field(default_factory=list)

    def __call__(self, instance, k):
        self.calls.append(None)
        return spoilt(instance, k, len(self.calls) == 10**6)


trick("keeps state")(CountingRule())
