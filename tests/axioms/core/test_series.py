from random import Random

import pytest

from allocators import Q
from axioms.core.intervals import Interval
from axioms.core.obligations import Series, at_least, equal

NUMBERS = [Q(0), Q(1, 2), Q(1)]


def broken(obligations):
    return [one for one in obligations if one.clash()[0]]


def test_a_series_is_its_obligations_in_order():
    last = equal(Q(1), Q(2))
    series = Series([Q(0), Q(1)], False, [Q(1), Q(1)], "{who} falls.", ["a", "b"], [last])
    assert list(series) == [
        at_least(Q(0), Q(1), "{who} falls.", who="a"),
        at_least(Q(1), Q(1), "{who} falls.", who="b"),
        last,
    ]
    assert [one.who[0] for one in series.doubtful()] == ["a", None]


@pytest.mark.parametrize("pool", [NUMBERS, [*NUMBERS, Interval(Q(1, 4), Q(3, 4))]])
def test_no_broken_obligation_is_passed_over(pool):
    rng, seen = Random(0), set()
    for _ in range(300):
        series = ()
        for _ in range(rng.randint(1, 2)):
            values, bounds = rng.choices(pool, k=2), rng.choices(pool, k=2)
            series = Series(values, rng.random() < 0.5, bounds, "", range(2), series)
        assert broken(series.doubtful()) == broken(series)
        seen.add(len(broken(series)))
    assert seen == {0, 1, 2, 3, 4}
