import abc
import gc
import heapq
import math
import numbers
import operator
import re
import runpy
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass
from fractions import Fraction
from functools import partial, reduce

import pytest

from allocators import Bucket, Instance, Q, uniform
from axioms import Domain, Variants, at_least, axiom, prove
from axioms.symbolic.guards import allowed, rewriting
from tests.axioms.symbolic.everyday import EVERYDAY
from tests.axioms.symbolic.proving import verdict
from tests.axioms.symbolic.tricks import FOLLOWED, NEEDLE, TRICKS, spoilt

PEOPLE = Instance({"A": {"3/4": 2, "1/4": 3}, "B": {"1/2": 4}})


def name(rule):
    return getattr(rule, "__name__", type(rule).__name__)


@pytest.mark.parametrize("rule", TRICKS, ids=name)
def test_a_trick_is_unknown_with_its_reason_and_line(rule, swept):
    result, decision = verdict(rule), swept(rule, "feasibility", PEOPLE)
    assert result.status == ("violated" if rule in FOLLOWED else "unknown")
    for reason in (decision.reason, result.reason)[: 2 - (rule in FOLLOWED)]:
        assert TRICKS[rule] in reason
        assert re.search(r"\(tricks\.py, line \d+\)", reason)


@pytest.mark.parametrize("rule", [r for r, words in TRICKS.items() if "type" in words], ids=name)
def test_the_tricks_do_hide_a_fault(rule):
    assert min(rule(PEOPLE, NEEDLE)) > 1


@pytest.mark.parametrize("rule", EVERYDAY, ids=name)
def test_an_everyday_rule_is_proved(rule, swept):
    result = verdict(rule, shape=(2, 2) if rule is EVERYDAY[0] else (2, 1))
    assert (result.status, result.reason) == ("proved", None)
    assert swept(rule, "resource_monotonicity", PEOPLE).reason is None


def test_the_line_is_the_one_that_did_it():
    def rule(instance, k):
        rate = k / instance.size
        return [str(rate)] * len(instance.buckets)

    assert f"test_guards.py, line {rule.__code__.co_firstlineno + 2})" in verdict(rule).reason


@pytest.mark.parametrize(
    "wrong",
    [
        lambda k: isinstance(k, Q) and k == NEEDLE,
        lambda k: isinstance(k, Q) * k == NEEDLE,
        lambda k: 0.5384615 < k < 0.5384616,
        lambda k: k in [1000, NEEDLE],
    ],
)
def test_what_can_be_followed_is_followed_to_the_fault(wrong, swept):
    def rule(instance, k):
        return spoilt(instance, k, wrong(k))

    assert verdict(rule).status == "violated"
    assert swept(rule, "feasibility", PEOPLE).witness


def test_a_float_is_compared_exactly(swept):
    def rule(instance, k):
        return spoilt(instance, k, Q(1, 10) < k < 0.1)

    assert Q(1, 10) < swept(rule, "feasibility", PEOPLE).witness.k < Q(0.1)


def test_a_division_that_cancels_can_still_be_by_zero():
    def rule(instance, k):
        return [k / instance.size * (k - NEEDLE) / (k - NEEDLE)] * len(instance.buckets)

    result = verdict(rule)
    assert result.status == "error"
    assert result.counterexample.problems[0].k == NEEDLE


RARE = Bucket("A", Q(5, 17), Q(1234))


@pytest.mark.parametrize(
    "wrong",
    [
        lambda buckets: buckets[0] in {RARE: 1},
        lambda buckets: RARE in dict.fromkeys(buckets),
        lambda buckets: ("A", Q(5, 17), 1234) in dict.fromkeys(buckets),
        lambda buckets: buckets[0][:1] + (Q(5, 17), 1234) in dict.fromkeys(buckets),  # noqa: RUF005
        lambda buckets: buckets[0] in dict.fromkeys(zip("A", [Q(5, 17)], [1234], strict=True)),
        lambda buckets: tuple(buckets[0]) in dict.fromkeys([RARE]),
        lambda buckets: not dict.fromkeys(buckets).keys().isdisjoint(zip(*zip(RARE), strict=True)),
        lambda buckets: buckets[0].probability in {Q(5, 17)},
    ],
)
def test_a_key_that_equals_a_symbol_is_found(wrong):
    result = verdict(lambda instance, k: spoilt(instance, k, wrong(instance.buckets)))
    assert result.counterexample.problems[0].instance.buckets[0].probability == RARE.probability


def test_a_look_alike_is_noticed_in_a_group_that_a_variant_brings():
    def renamed(instance, k):
        yield Instance.from_rows((f"new {g}", p, size) for g, p, size in instance.buckets), k

    @axiom(change=Variants(renamed))
    def never_rare(before, after):
        yield at_least(0, RARE._replace(group="new A") in dict.fromkeys(after.instance.buckets))

    assert verdict(uniform, never_rare).status == "violated"


class Tally(Counter):
    pass


class Marks(dict):
    def __missing__(self, key):
        return key == NEEDLE


class Hiding(dict):
    def __getitem__(self, key):
        return 0


@pytest.mark.parametrize(
    ("wrong", "status"),
    [
        (lambda k: Marks()[k], "violated"),
        (lambda k: Marks({NEEDLE: 1}).get(k, 0), "violated"),
        (lambda k: Tally([k, NEEDLE]).most_common()[0][1] == 2, "violated"),
        (lambda k: dict(Hiding({k: k}))[k] == NEEDLE, "unknown"),
        (lambda k: isinstance(Tally([k]).copy(), Tally) * k == NEEDLE, "unknown"),
    ],
)
def test_a_subclass_of_dict_hides_no_fault(wrong, status):
    assert wrong(NEEDLE)
    assert verdict(lambda instance, k: spoilt(instance, k, wrong(k))).status == status


class Probe:
    """Python swallows the AttributeError of a property, and asks `__getattr__`."""

    def __init__(self, owner, getter):
        self.owner, self.getter = owner, getter

    @property
    def found(self):
        return self.getter(self.owner) is not NotImplemented

    def __getattr__(self, name):
        return False


@pytest.mark.parametrize(
    "holds",
    [
        lambda k: Probe(int(k), operator.attrgetter("bit_length")).found,
        lambda k: Probe(defaultdict(int, {k: 1}), operator.attrgetter("default_factory")).found,
        lambda k: not Probe({k: 1}, lambda table: table.most_common).found,
        lambda k: not Probe(Marks({k: 1}), lambda table: table.total).found,
        lambda k: (members := set()).add == members.add,
        lambda k: len({k: 1}) and not isinstance(dict.fromkeys, partial),
        lambda k: {k: 1}.get.__name__ == "get",
    ],
)
def test_the_attributes_of_a_stand_in_do_not_give_it_away(holds):
    assert holds(NEEDLE)
    result = verdict(lambda instance, k: spoilt(instance, k, holds(k) * k == NEEDLE))
    assert result.status in ("unknown", "violated")


def test_the_sweep_lets_a_rule_hash_a_probability(swept):
    def rule(instance, k):
        return spoilt(instance, k, instance.buckets[0].probability in {Q(5, 17)})

    assert swept(rule, "feasibility", PEOPLE).proved


def test_state_on_the_class_of_an_argument_is_noticed(monkeypatch):
    monkeypatch.setattr(Instance, "calls", [], raising=False)

    def rule(instance, k):
        instance.calls.append(None)
        return uniform(instance, k)

    assert "keeps state" in verdict(rule).reason


STORED_TALLY, THIRD = Counter(), Fraction(1, 3)


@pytest.mark.parametrize(
    ("patched", "find"),
    [
        (Counter, lambda: Counter.kind),
        (Counter, lambda: Tally().kind),
        (Counter, lambda: STORED_TALLY.kind),
        (Fraction, lambda: THIRD.kind),
        (numbers.Complex, lambda: Fraction.kind),
        (abc.ABCMeta, lambda: Fraction.kind),
        (heapq.merge, lambda: operator.attrgetter("kind")(heapq.merge)),
    ],
)
def test_a_patch_to_the_standard_library_is_noticed(patched, find, swept, monkeypatch):
    monkeypatch.setattr(patched, "kind", [type], raising=False)

    def rule(instance, k):
        return spoilt(instance, k, (find()[0](k) is Q) * k == NEEDLE)

    assert "uses type" in verdict(rule).reason
    assert "uses type" in swept(rule, "feasibility", PEOPLE).reason


def test_a_method_that_is_patched_in_is_never_shown_our_keys(monkeypatch):
    monkeypatch.setattr(Counter, "__missing__", lambda self, key: isinstance(key, Q))

    def rule(instance, k):
        return spoilt(instance, k, Counter()[k] * k == NEEDLE)

    assert "a patch to its __missing__" in verdict(rule).reason


class Node:
    def __init__(self, x):
        self.x = x


class Nodes(set):
    def __init__(self, nodes):
        super().__init__(nodes)


@dataclass(frozen=True)
class Wrapped:
    node: Node


STORED_NODES = frozenset({Node(0)})


@pytest.mark.parametrize(
    "gather",
    [
        *(set, Nodes, partial(frozenset), lambda nodes: {*nodes}, lambda nodes: {nodes[0], 1}),
        lambda nodes: {(1, Wrapped(node)) for node in nodes},
        lambda nodes: {lambda: None for _ in nodes},
        lambda nodes: list(filter((seen := set()).add, nodes)) or seen,
        lambda nodes: set().union(nodes),
        lambda nodes: dict.fromkeys(nodes).keys() - {0},
        lambda nodes: next(map(list, map(frozenset, [nodes]))),
        lambda nodes: reduce(set.union, [nodes], set()),
        lambda nodes: STORED_NODES,
    ],
)
def test_a_set_in_the_order_of_addresses_is_not_swept(gather, swept):
    def rule(instance, k):
        gather([Node(0), Node(1)])
        return uniform(instance, k)

    assert "hash by address" in swept(rule, "feasibility", PEOPLE).reason


def test_the_prover_takes_a_set_of_objects_in_every_order():
    def first_of(nodes, instance, k):
        first, _ = set(nodes)
        return spoilt(instance, k, first.x * k == NEEDLE)

    def in_any_order(instance, k):
        return [sum(node.x for node in {Node(k), Node(0)}) / instance.size] * 2

    nodes = [Node(0), Node(0)]
    list(set(nodes))[1].x = 1  # So that only the other order shows the fault.
    assert "does not hold exactly" in verdict(partial(first_of, nodes)).reason
    assert verdict(in_any_order).status == "proved"


def test_a_module_that_was_patched_before_the_guards_were_loaded_adds_nothing(monkeypatch):
    monkeypatch.setattr(math, "kind", type, raising=False)
    monkeypatch.setattr(operator, "pos", id)
    assert not {id(type), id(id)} & runpy.run_path(allowed.__file__)["ALLOWED"].keys()


def test_a_long_function_with_no_source_is_followed_to_its_last_line():
    """Its jumps, its constants and its table of handlers all need more than a byte."""
    steps = "".join(f"        k = k + {n} - max({n}, 0)\n" for n in range(300))
    source = f"""
def rule(instance, k):
    try:
{steps}        1 / (k - k)
    except ZeroDivisionError:
        return [k / instance.size + len(str(k)) * 0 if k == 5 else k / instance.size] * 2
"""
    exec(source, space := {})
    assert "turns a number into text (<string>, line 306)" in verdict(space["rule"]).reason


def test_a_population_that_a_copy_would_not_stand_for_is_not_swept(swept):
    class Padded(Instance):
        def totals(self, group):
            return super().totals(group)._replace(size=NEEDLE)

    def by_size(instance, k):
        return spoilt(instance, k, k == instance.totals("A").size < 1)

    assert "subclass" in swept(by_size, "feasibility", Padded(PEOPLE.to_dict())).reason
    for same in (lambda i: i is PEOPLE, lambda i: i.buckets[0] is PEOPLE.buckets[0]):
        rule = partial(lambda same, i, k: spoilt(i, k, same(i) and k == NEEDLE), same)
        assert not swept(rule, "feasibility", PEOPLE).proved
        assert "`is`" in verdict(rule).reason


def test_a_key_that_only_c_code_sees_is_found():
    groups, probabilities, sizes = ["A"], [Q(1, 2)], [3]

    def rule(instance, k):
        share = k / instance.size
        rows = zip(groups, probabilities, sizes, strict=True)
        if not dict.fromkeys(instance.buckets).keys().isdisjoint(rows):
            share /= 2
        return [share for _ in instance.buckets]

    assert verdict(rule, shape=(2, 2)).status == "violated"


def test_state_that_two_calls_put_back_is_noticed():
    turn = [False]

    def rule(instance, k):
        turn[0] = not turn[0]
        return uniform(instance, k)

    assert "keeps state" in verdict(rule, "resource_monotonicity").reason


def test_state_that_is_set_once_taints_every_axiom():
    first = []

    def rule(instance, k):
        if not first:
            first.append(len(instance.buckets))
        return uniform(instance, k)

    assert {result.status for result in prove(rule, shape=(2, 1))} == {"unknown"}


def test_a_symbol_that_a_rule_keeps_acts_as_a_number_afterwards(swept):
    kept = []

    def rule(instance, k):
        kept.append(k)
        return uniform(instance, k)

    assert "keeps state" in swept(rule, "feasibility", PEOPLE).reason
    (symbol,) = [k for k in kept if type(k) is not Q]
    assert 0 < symbol < 9
    assert type(symbol * 2) is Q
    assert (str(symbol), hash(symbol), float(symbol)) == ("1", hash(1), 1.0)


def test_an_axiom_is_watched_as_a_rule_is():
    @axiom
    def sly(run):
        yield at_least(0, (type(run.k) is Q) * run.k == NEEDLE)

    assert "uses type" in verdict(uniform, sly).reason


def test_a_sweep_still_hunts_where_it_cannot_prove(swept):
    def rule(instance, k):
        return spoilt(instance, k, type(instance) is Instance and k == NEEDLE)

    assert swept(rule, "feasibility", PEOPLE).witness.k == NEEDLE


@pytest.mark.parametrize("rule", [uniform, EVERYDAY[0]], ids=name)
def test_nothing_is_proved_on_a_python_where_the_guards_were_not_tested(rule, swept, monkeypatch):
    monkeypatch.setattr(rewriting, "TESTED_VERSIONS", ())
    assert "not been tested on this Python" in verdict(rule).reason
    assert "not been tested on this Python" in swept(rule, "feasibility", PEOPLE).reason


def test_the_code_the_tracer_and_the_collector_are_put_back():
    def tracer(*event):
        return None

    before, code = sys.gettrace(), EVERYDAY[0].__code__
    sys.settrace(tracer)
    try:
        result = verdict(EVERYDAY[0], domain=Domain(labels=["A", "B"]))
        assert sys.gettrace() is tracer
    finally:
        sys.settrace(before)
    assert result.status == "proved"
    assert gc.isenabled()
    assert EVERYDAY[0].__code__ is code
