"""The constants in a rule's code and state. A fault often sits exactly on one."""

import dis
import functools
import numbers
import re
import sys
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import date
from decimal import Decimal
from itertools import islice, pairwise
from types import CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

from gmpy2 import f2q, mpfr

from allocators import Q, exact
from axioms.core.generator import Hints
from axioms.core.ownership import PACKAGES, is_users_file, our_module

_MOST_OBJECTS = 3_000
_MOST_NUMBERS = 60
_MOST_LABELS = 20
_LONGEST_LABEL = 30
_COLLECTIONS = (tuple, list, set, frozenset, dict)
_COMPARES = re.compile(r"\w\s*(?:[<>]=?|[=!]=)\s*[-\d'\"]")
_LITERAL = re.compile(r"""['"]([^'"]+)['"]|(\d*\.?\d+)""")


def harvest(rule: object) -> Hints:
    """Follow the rule's code, closure, globals and attributes. Nothing is called."""
    found: dict[Q, None] = {}
    labels: dict[str, None] = {}
    lists: dict[tuple[str, ...], None] = {}
    for item in _parts(rule):
        # The user's objects may misbehave in any way, and a hint is never worth an error.
        with suppress(Exception):
            if (
                isinstance(item, str)
                and not _COMPARES.search(item)
                and 0 < len(item) <= _LONGEST_LABEL
            ):
                labels[str.__str__(item)] = None
            is_short = type(item) in _COLLECTIONS and 1 < len(item) <= _MOST_LABELS
            if is_short and all(type(word) is str for word in item):
                lists[tuple(sorted(item))] = None
            if isinstance(item, date):
                labels[item.isoformat()] = None
            if isinstance(item, numbers.Real | Decimal | str):
                found[abs(exact(item))] = None
                if isinstance(item, float) and item:
                    # Python folds 7 / 13 into a float before we see it.
                    found[abs(Q(f2q(mpfr(item), mpfr(abs(item) * 2**-50))))] = None
    telling = [number for number in found if number not in (0, 1)]
    words = tuple(sorted([*labels][:_MOST_LABELS]))
    return Hints(tuple(sorted(telling[:_MOST_NUMBERS])), words, tuple(sorted(lists)))


def users_code(rule: object) -> list[CodeType]:
    """The user's functions that the rule may call, with those that they define."""
    parts, home = list(_parts(rule)), home_package(rule)
    bound = [part.__func__ for part in parts if type(part) is MethodType]
    own = [part for part in parts if type(part) is FunctionType and _is_own(part, home)]
    methods = [f for f in own if _is_method(f) and f not in bound and f is not rule]
    codes = [code for f in own if f not in methods for code in _nested(f.__code__)]
    # A class comes with all its methods. Only those that are named somewhere can be the rule's.
    while called := [
        f for f in methods if f.__name__ in {"__call__", *(n for c in codes for n in c.co_names)}
    ]:
        methods = [f for f in methods if f not in called]
        codes += [code for f in called for code in _nested(f.__code__)]
    return codes


def _is_method(function: FunctionType) -> bool:
    return "." in function.__code__.co_qualname.rpartition("<locals>.")[2]


def _nested(code: CodeType) -> list[CodeType]:
    inner = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return [code, *(one for constant in inner for one in _nested(constant))]


def home_package(rule: object) -> str:
    """The package of a rule that was installed, which is the user's all the same."""
    home = str(getattr(rule, "__module__", "")).partition(".")[0]
    return "" if home in (*PACKAGES, "functools") else home


def _is_own(function: FunctionType, home: str) -> bool:
    file = function.__code__.co_filename
    at_home = str(function.__module__).partition(".")[0] == home and not our_module(file)
    return at_home or is_users_file(file)


def _parts(rule: object) -> Iterator[Any]:
    # Holding each object keeps its id from being reused.
    queue, seen, home = deque([rule]), dict[int, object](), home_package(rule)
    while queue and len(seen) < _MOST_OBJECTS:
        item = queue.popleft()
        if id(item) in seen:
            continue
        seen[id(item)] = item
        yield item
        with suppress(Exception):
            if isinstance(item, str) and _COMPARES.search(item):
                # A query, as in people.query("score > 0.7 and group == 'north'").
                queue.extend(quoted or number for quoted, number in _LITERAL.findall(item[:1000]))
            elif not isinstance(item, numbers.Real | Decimal | str):
                queue.extend(_reachable(item, home))


def _reachable(item: Any, home: str) -> Iterator[Any]:
    if isinstance(item, FunctionType):
        for cell in item.__closure__ or ():
            with suppress(ValueError):
                yield cell.cell_contents
        if _is_own(item, home):
            yield from (item.__defaults__, item.__kwdefaults__)
            yield from _in_code(item.__code__, item.__globals__)
    elif isinstance(item, MethodType):
        yield from (item.__func__, item.__self__)
    elif isinstance(item, functools.partial):
        yield from (item.args, item.keywords, item.func)
    elif isinstance(item, Mapping):
        yield from (part for pair in islice(item.items(), 100) for part in pair)
    elif isinstance(item, set | frozenset):
        yield from sorted(islice(item, 1000), key=repr)[:100]
    elif isinstance(item, list | tuple):
        yield from item[:100]
    elif isinstance(item, range):
        yield from (item.start, item.stop)
    elif type(item).__module__ == "numpy" and getattr(item, "size", 101) <= 100:
        yield item.tolist()
    elif isinstance(item, property):
        yield item.fget
    elif hasattr(item, "__wrapped__") and not _is_users(item, home):
        yield item.__wrapped__
    elif _is_users(item, home):
        for name, value in list(getattr(item, "__dict__", {}).items()):
            if name in ("__call__", "__wrapped__") or not name.startswith("__"):
                yield getattr(value, "__func__", value)
        if not isinstance(item, type):
            yield from type(item).__mro__[:-1]


def _is_users(item: object, home: str) -> bool:
    """Whether this is one of the user's classes, or an object of one."""
    kind = item if isinstance(item, type) else type(item)
    module = sys.modules.get(kind.__module__)
    in_a_file = is_users_file(getattr(module, "__file__", None) or "<frozen")
    return in_a_file or kind is SimpleNamespace or kind.__module__.partition(".")[0] == home


def _in_code(code: CodeType, namespace: dict[str, Any]) -> Iterator[Any]:
    loaded = []
    for instruction in dis.get_instructions(code):
        value = None
        if instruction.opname in ("LOAD_CONST", "LOAD_SMALL_INT"):
            value = instruction.argval
        elif instruction.opname == "LOAD_GLOBAL":
            value = namespace.get(instruction.argval)
        loaded.append(value)
        if isinstance(value, CodeType):
            yield from _in_code(value, namespace)
        elif isinstance(value, ModuleType):
            if is_users_file(getattr(value, "__file__", None) or "<frozen"):
                yield from (vars(value).get(name) for name in code.co_names)
        else:
            yield value
    for top, bottom in pairwise(loaded):
        if type(top) is int and type(bottom) is int and bottom:
            yield Q(top, bottom)
