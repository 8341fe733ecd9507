"""Rules that turn problems down, and rules that print."""

import io
import logging
import pdb
import sys
import sysconfig
import threading
import warnings

import pytest

from allocators import InputError
from axioms import check, measure, prove, selects

ROWS = [{"id": name, "group": "a", "score": 0.5} for name in "abc"]
ONE_CASE = {"instance": ROWS, "k": 1, "axioms": ["feasibility"]}
QUICK = {"axioms": ["feasibility"], "effort": "quick"}


def fussy(people, k):
    if k == len(people):
        raise ValueError("k must be below the number of people")
    return people[:k]


def never(people, k):
    raise ValueError


def test_refused_cases_are_skipped_and_counted():
    (error,) = check(selects(fussy), **QUICK)
    assert error.status == "error" and "--refuses ValueError" in error.reason
    (result,) = check(selects(fussy, refuses=ValueError), **QUICK)
    assert result.status == "not_found" and "more cases skipped" in result.scope


def test_other_exceptions_and_bad_answers_are_still_errors():
    (slip,) = check(selects(lambda people, k: people[99], refuses=ValueError), **ONE_CASE)
    assert slip.status == "error" and "refuses" not in slip.reason
    (nonsense,) = check(selects(lambda people, k: 3.5, refuses=Exception), **ONE_CASE)
    assert nonsense.status == "error"


def test_a_rule_that_refuses_everything_does_not_pass():
    rule = selects(never, refuses=[KeyError, ValueError], scores=[1, 2])
    for report in (check(rule, **QUICK), check(rule, **ONE_CASE), prove(rule, people=2)):
        assert {result.status for result in report} == {"unknown"}
    assert "No step met" in measure(rule, **ONE_CASE).results[0].reason


@pytest.mark.parametrize("given", ["ValueError", ValueError(), [KeyboardInterrupt]])
def test_refuses_takes_only_classes_of_exception(given):
    with pytest.raises(InputError, match="exception classes"):
        selects(fussy, refuses=given)


def test_output_is_held_back_and_counted(capsys, caplog, recwarn):
    calls, before = [], (sys.stdout, sys.stderr, warnings.showwarning)
    warnings.simplefilter("always")

    def chatty(people, k):
        calls.append(k)
        print("one", "line")
        print("another", file=sys.stderr)
        logging.getLogger("policy").error("k is %d", k)
        warnings.warn("careful", stacklevel=1)
        return people[:k]

    assert check(selects(chatty), **ONE_CASE).ok
    note = f"Held back {4 * len(calls)} lines that the rule printed or logged.\n"
    assert tuple(capsys.readouterr()) == ("", note)
    assert not caplog.records and not recwarn.list and not caplog.handler.filters
    assert (sys.stdout, sys.stderr, warnings.showwarning) == before


def test_only_the_failing_call_has_its_output_shown():
    def chatty(people, k, rng):
        print("drew", drawn := rng.randrange(3))
        return people[: k // (drawn != 2)]

    (result,) = check(selects(chatty), **ONE_CASE)
    assert "drew 2" in str(result) and str(result).count("drew") == 1


def test_a_rule_that_prints_can_be_proved(capsys):
    def even(instance, k):
        print("sharing")
        return [k / instance.size] * len(instance.buckets)

    assert prove(even, shape=(1, 1), axioms=["feasibility"])["feasibility"].status == "proved"
    assert not capsys.readouterr().out


def test_other_threads_are_not_held_back(capsys):
    def rule(people, k):
        other = threading.Thread(target=print, args=["from elsewhere"])
        other.start()
        other.join()
        return people[:k]

    check(selects(rule), **ONE_CASE)
    assert "from elsewhere" in capsys.readouterr().out


def test_a_debugger_is_heard(capsys):
    waiting = [True]

    def rule(people, k):
        if waiting and waiting.pop():
            keyboard = io.StringIO("p 6 * 7\ncontinue\n")
            debugger = pdb.Pdb(stdin=keyboard, nosigint=True, readrc=False)
            debugger.use_rawinput = False
            debugger.set_trace()
        return people[:k]

    assert check(selects(rule), **ONE_CASE).ok
    assert "(Pdb) 42" in capsys.readouterr().out


def test_the_lines_of_a_library_are_not_listed_as_unreached():
    source = "def pick(people, k):\n    if k < 0:\n        return []\n    return people[:k]"

    def unreached(folder):
        names = {"__name__": "theirs"}
        exec(compile(source, f"{folder}/theirs.py", "exec"), names)
        return check(selects(names["pick"]), **QUICK).results[0].unreached

    assert unreached("mine") == (("mine/theirs.py", (3,)),)
    assert unreached(sysconfig.get_path("purelib")) == ()
