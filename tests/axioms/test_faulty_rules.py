import itertools
import random
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from allocators import Instance, uniform
from axioms import check, replay
from axioms.subjects.watchdog import Hang, Watchdog


def only_error(rule, **options):
    report = check(rule, **{"effort": "quick", **options})
    (error,) = [result for result in report if result.status == "error"]
    assert not report.ok
    assert {result.status for result in report} <= {"error", "unknown"}
    assert str(report).count("gave an error") == 1
    return error


def test_a_raise_is_reported_once_with_a_small_input_and_its_own_traceback():
    def fragile(instance, k):
        if instance.size > 40:
            raise LookupError("too many")
        return uniform(instance, k)

    error, other = report = check(fragile, axioms=["feasibility", "equalized_odds"], effort="quick")
    assert (error.status, other.status, report.ok) == ("error", "not_found", False)
    assert str(report).count("gave an error") == 1
    assert "skipped because the rule failed (see the error under feasibility)" in other.scope
    assert error.counterexample.people == 41
    assert "LookupError: too many" in error.reason
    assert 'raise LookupError("too many")' in error.traceback
    assert error.traceback.count("File ") == 1


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (lambda n: sys.exit(0), "tried to exit"),
        (lambda n: None, "returned None"),
        (lambda n: 0.5, "returned 0.5"),
        (lambda n: "01", "not one share per bucket"),
        (lambda n: set(range(n)), "not one share per bucket"),
        (lambda n: [0] * (n + 1), "3 shares for 2 buckets"),
        (lambda n: itertools.repeat(0), "shares for 2 buckets"),
        (lambda n: np.zeros((n, 1)), "shape (2, 1)"),
        (lambda n: [float("nan")] * n, "nan"),
        (lambda n: np.full(n, np.inf, dtype=np.float32), "inf"),
        (lambda n: [None] * n, "not a finite number"),
        (lambda n: [1j] * n, "not a finite number"),
        (lambda n: [[0]] * n, "not a finite number"),
        (lambda n: {"A": 0, "B": 0}, "instance.buckets"),
        (lambda n: [random.random() for _ in range(n)], "not repeatable"),
    ],
)
def test_nonsense_is_an_error_and_never_a_violation(answer, cause):
    error = only_error(lambda instance, k: answer(len(instance.buckets)))
    assert cause in error.reason
    assert error.counterexample.people == 2


def test_a_rule_that_changes_with_time_is_not_accused_of_a_paradox():
    calls = itertools.count()

    def drifting(instance, k):
        return uniform(instance, k / 2 if k and next(calls) == 500 else k)

    assert "not repeatable" in only_error(drifting).reason


def test_a_lookup_by_label_points_to_the_domain():
    error = only_error(lambda instance, k: [{"north": 0}[b.group] for b in instance.buckets])
    assert "Domain(labels=" in error.reason


def spin(instance, k):
    while True:
        pass


def sleep(instance, k):
    threading.Event().wait()


def swallow(instance, k):
    while True:
        try:  # noqa: SIM105
            time.sleep(1)
        except BaseException:
            pass


@pytest.mark.parametrize("rule", [spin, sleep, swallow])
def test_a_hang_is_cut_off(rule):
    tracer = sys.gettrace()
    error = only_error(rule, timeout=0.05)
    assert "did not answer within 0.05 s" in error.reason
    assert rule.__name__ in error.traceback
    assert sys.gettrace() is tracer


def test_a_hang_is_cut_off_on_another_thread():
    def on_a_thread():
        with Watchdog() as watchdog, pytest.raises(Hang):
            watchdog.call(0.05, spin, None, None)

    with ThreadPoolExecutor(1) as pool:
        pool.submit(on_a_thread).result()


def test_an_error_can_be_replayed_and_pasted(tmp_path):
    import json

    def needs_positives(instance, k):
        return [0 / instance.totals(bucket.group).positives for bucket in instance.buckets]

    report = check(needs_positives, axioms=["equalized_odds"])
    (tmp_path / "report.json").write_text(json.dumps(report.to_dict()))
    assert replay(tmp_path / "report.json", needs_positives).results[0].status == "error"
    assert replay(tmp_path / "report.json", uniform).ok
    pasted = {"needs_positives": needs_positives}
    exec(report.results[0].pytest_code, pasted)
    with pytest.raises(AssertionError, match="ZeroDivisionError"):
        pasted["test_needs_positives_answers"]()


def test_mappings_generators_and_strings_are_answers():
    instance = Instance({"A": {1: 1, 0: 1}, "B": {1: 2}})
    for shape in (
        lambda one, k: dict.fromkeys(reversed(one.buckets), k / one.size),
        lambda one, k: (k / one.size for _ in one.buckets),
        lambda one, k: np.array([str(k / one.size)] * len(one.buckets)),
    ):
        assert check(shape, instance=instance, k=1, effort="quick").ok


def test_a_sorted_series_is_read_by_its_index():
    def sorted_by_score(instance, k):
        return pd.Series([1.0, 0.0, 0.0], index=[1, 0, 2])

    instance = Instance({"A": {"1/2": 2}, "B": {1: 1, 0: 5}})
    assert check(sorted_by_score, instance=instance, k=1, axioms=["feasibility"]).ok


@pytest.mark.parametrize(
    ("rule", "advice"),
    [
        (lambda one, k: [k * b.size / one.size for b in one.buckets], "not the bucket's total"),
        (lambda one, k: uniform(one, k // 1), "--whole-budgets"),
        (lambda one, k: uniform(one, k / 3), "--at-most"),
        (lambda one, k: range(k), "use int(k)"),
    ],
)
def test_a_common_slip_gets_advice(rule, advice):
    assert advice in str(check(rule, axioms=["feasibility"]))
