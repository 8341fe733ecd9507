"""An object that was changed and put back need not be as it was, so no change to one is proved."""

import heapq
from bisect import insort
from collections import Counter, OrderedDict, defaultdict, deque
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from types import SimpleNamespace

import pytest

from allocators import Instance, uniform
from axioms import at_least, axiom, check
from tests.axioms.symbolic.proving import verdict
from tests.axioms.symbolic.tricks import spoilt

PEOPLE = Instance({"A": {"3/4": 2, "1/4": 3}, "B": {"1/2": 4}})


@dataclass
class Settings:
    depth: int = 0


class Stack(list):
    push, take = list.append, list.pop

    def peek(self):
        super().append(last := super().pop())
        return last


def by_item(items):
    items[0] += 1
    items[0] -= 1


def by_slice(items):
    items[1:] = [5]
    items[1:] = []


def by_key(table):
    table["spare"] = 1
    del table["spare"]


def by_default(table):
    table["spare"]
    del table["spare"]


def by_operator(members):
    members |= {5}
    members -= {5}


def by_attribute(settings):
    settings.depth += 1
    try:
        return settings.depth
    finally:
        settings.depth -= 1


# Each makes an object, and has a function that changes it and puts it back.
UNDONE = [
    (lambda: [0], by_item),
    (lambda: [0], by_slice),
    (dict, by_key),
    (lambda: defaultdict(int), by_default),
    (lambda: {0}, by_operator),
    (Settings, by_attribute),
    (lambda: SimpleNamespace(depth=0), by_attribute),
    (lambda: {"inner": ([0],)}, lambda table: by_item(table["inner"][0])),
    (lambda: [0], lambda items: items.append(items.pop())),
    (lambda: {0, 1}, lambda members: members.add(members.pop())),
    (lambda: {"a": 0}, lambda table: table.update([table.popitem()])),
    (lambda: deque([0, 1]), lambda queue: [queue.rotate(1), queue.rotate(-1)]),
    (lambda: OrderedDict(a=0, b=1), lambda table: [table.move_to_end(key) for key in "ab"]),
    (lambda: Counter(a=1), lambda counts: [counts.update("a"), counts.subtract("a")]),
    (lambda: Counter(a=1), lambda c: [Counter.update(c, "a"), Counter.subtract(c, "a")]),
    (lambda: [0], lambda items: list.append(items, list.pop(items))),
    (lambda: [0], lambda heap: heapq.heappush(heap, heapq.heappop(heap))),
    (lambda: [0], lambda heap: insort(a=heap, x=next(map(heapq.heappop, [heap])))),
    (lambda: [0], lambda heap: partial(heapq.heapreplace, heap)(0)),
    (lambda: [0, 1], lambda items: list(filter(list.reverse, [items, items]))),
    (lambda: [0, 1], lambda items: [attrgetter("reverse")(items)() for _ in "ab"]),
    (lambda: {0}, lambda members: [max([5], key=f) for f in (members.add, members.remove)]),
    (lambda: Stack([0]), lambda stack: stack.push(stack.take())),
    (lambda: Stack([0]), lambda stack: stack.peek()),
    (Settings, lambda settings: [settings.__init__(depth) for depth in (1, 0)]),
    (Settings, lambda settings: [Settings.__init__(settings, depth) for depth in (1, 0)]),
]


def assert_refused(rule, swept):
    result, decision = verdict(rule), swept(rule, "feasibility", PEOPLE)
    assert (result.status, decision.proved) == ("unknown", False)
    for reason in (result.reason, decision.reason):
        assert "outlives the call (test_state.py, line " in reason and "a copy" in reason


@pytest.mark.parametrize(("make", "undo"), UNDONE)
def test_a_change_to_an_outside_object_is_unknown_even_if_it_is_undone(make, undo, swept):
    outside = make()

    def rule(instance, k):
        undo(outside)
        return uniform(instance, k)

    assert_refused(rule, swept)


@pytest.mark.parametrize(("make", "undo"), UNDONE)
def test_the_same_change_to_an_object_of_the_call_is_proved(make, undo, swept):
    def rule(instance, k):
        undo(make())
        return uniform(instance, k)

    assert verdict(rule).reason is None
    assert swept(rule, "feasibility", PEOPLE).proved


def test_a_stored_method_that_changes_its_object_is_unknown(swept):
    members = {0}
    add, remove = members.add, members.remove

    def rule(instance, k):
        max([5], key=add), max([5], key=remove)
        return uniform(instance, k)

    assert_refused(rule, swept)


def test_a_variable_of_a_closure_may_change_only_if_the_call_made_it(swept):
    depth = 0

    def outside(instance, k):
        def step(by):
            nonlocal depth
            depth += by

        step(1), step(-1)
        return uniform(instance, k)

    def inside(instance, k):
        depth = 0

        def step(by):
            nonlocal depth
            depth += by

        step(1)
        return uniform(instance, k * depth)

    assert_refused(outside, swept)
    assert f"line {outside.__code__.co_firstlineno + 3})" in verdict(outside).reason
    assert verdict(inside).status == "proved"


def test_reading_and_copying_an_outside_object_is_proved(swept):
    weights, table = [2, 1], {"A": 1}

    def rule(instance, k):
        heap, total = weights.copy(), table.get("A")
        heapq.heapify(heap)
        heap += weights
        total += weights.count(1)
        return uniform(instance, k * heapq.heappop(heap) * total / 2)

    assert verdict(rule).status == "proved"
    assert swept(rule, "feasibility", PEOPLE).proved


def test_a_set_remembers_where_it_was_popped_so_check_claims_no_proof():
    turns = set(range(500))

    def rule(instance, k):
        turns.add(turn := turns.pop())
        return spoilt(instance, k, turn == 499)

    assert verdict(rule).status == "unknown"
    (result,) = check(rule, instance=PEOPLE, axioms=["feasibility"], effort="quick")
    assert result.status != "proved"
    assert any(min(rule(PEOPLE, 1)) > 1 for _ in range(500))


def test_an_axiom_may_not_change_an_outside_object_either():
    seen = []

    @axiom
    def tidy(run):
        seen.append(run.k)
        yield at_least(seen.pop(), 0)

    assert "outlives the call" in verdict(uniform, tidy).reason
