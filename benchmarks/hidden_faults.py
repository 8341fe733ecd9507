"""Seeded rules that each hide a fault at one known point, behind containers, views, iterators,
built-ins and rounding. Neither the prover nor the sweep may prove one of them feasible."""

import sys
import warnings
from collections.abc import Iterable, Iterator
from random import Random
from types import ModuleType
from typing import Any, NamedTuple

from allocators import Instance, Q, Rule
from axioms import AXIOMS, Domain
from axioms.kinds.buckets.kind import Buckets
from axioms.subjects.faults import RuleFault
from axioms.subjects.subject import Subject
from axioms.symbolic.explorer import Explorer
from axioms.symbolic.following import Follower
from axioms.symbolic.solving.process import SolverProcess
from axioms.symbolic.spaces import shape_spaces
from axioms.symbolic.sweep import sweep

PEOPLE, BUDGET = Instance({"A": {"5/17": 100}, "B": {"5/17": 29}}), Q(29, 4)
_ELSEWHERE = Instance({"A": {"2/3": 5}, "B": {"1/9": 8}}), Q(3)

# Each hole is filled from the list of its name. X depends on the input, and equals C at the point.
_PAIRS = """
    p ; Q(5, 17) | p ; Fraction(5, 17) | n ; 100 | n ; 100.0 | k ; Q(29, 4) | k ; 7.25 | 4 * k ; m
    b ; ("A", Q(5, 17), 100) | b ; Bucket("A", Q(5, 17), Q(100)) | b[1:] ; (q, 100)
    b ; next(zip("A", [Q(5, 17)], [100])) | tuple(b) ; KNOWN | (1, (k, "x")) ; (True, (7.25, "x"))
    int(n) ; 100 | n // 7 ; 14 | math.floor(k * n) ; 725 | Row(p, n) ; Row(Q(5, 17), 100)
    Pair(k, 1) ; (7.25, 1) | frozenset([n]) ; frozenset([100]) | n ; Like(100) | n ; Decimal(100)
    n ; Level.HIGH | instance ; PEOPLE | n * 0.29 ; 100 * 0.29 | float(k) ; 7.25 | n ; 100 + 0j
"""
_GRAMMAR = {
    "ITEMS": """
        [@] | (@,) | iter([@]) | (x for x in [@, "z"]) | map(lambda x: x, [@]) | deque([@])
        chain([None], [@]) | reversed([@, @]) | filter(None, [@]) | islice(repeat(@), 2)
        next(zip(*[[@]])) | tee([@])[1] | {0: @}.values() | <BOX> | <BOX> | iter(<BOX>)
    """,
    "DICT": """
        {@: 1} | {"z": 1, @: 1} | {x: 1 for x in <ITEMS>} | dict.fromkeys(<ITEMS>, 1) | {**<DICT>}
        dict(zip(<ITEMS>, repeat(1))) | Counter(<ITEMS>) | OrderedDict(<DICT>) | <DICT>.copy()
        defaultdict(int, <DICT>) | MappingProxyType(<DICT>) | dict(<DICT>.items()) | Own(<DICT>)
        operator.or_({}, <DICT>) | filled({}, @) | filled(dict(a=1), @) | filled(Row(1, 2).notes, @)
        (Counter(<ITEMS>) + Counter()) | partial(dict)(<DICT>) | OrderedDict.fromkeys(<ITEMS>, 1)
        dict(*[<DICT>]) | filled(keywords(a=1), @) | ChainMap(<DICT>) | filled(defaultdict(set), @)
        Own.fromkeys(<ITEMS>, 1) | Zeros(<DICT>) | Tally(<ITEMS>) | Queue(<DICT>)
        (+Counter(<ITEMS>)) | dict(Masked(<DICT>)) | Lax(<DICT>) | OrderedDict(Lax(<DICT>))
    """,
    "SET": """
        {@} | {x for x in <ITEMS>} | set(<ITEMS>) | frozenset(<ITEMS>) | {*<ITEMS>} | <SET>.copy()
        set().union(<ITEMS>) | (<SET> - {0}) | (<DICT>.keys() - [0]) | operator.or_(<SET>, {0})
        (<SET> ^ EMPTY) | EMPTY.union(<ITEMS>) | next(map(set, [<ITEMS>])) | set.union(<SET>)
    """,
    "BOX": "<DICT> | <DICT> | <SET> | <SET> | <DICT>.keys()",
    "MEETS": """
        # in <BOX> | # in <ITEMS> | <DICT>.get(#, 0) | not <DICT>.keys().isdisjoint(<ITEMS#>)
        not <SET>.isdisjoint(<ITEMS#>) | len(<SET> & <SET#>) | <DICT>.keys() & <ITEMS#>
        (#, 1) in <DICT>.items() | <DICT>.items() & <DICT#>.items() | <SET#> <= <SET>
        <DICT> == <DICT#> | not <DICT> != <DICT#> | <SET> == <SET#> | <DICT>.keys() == <SET#>
        len({@, #}) == 1 | len({@: 0, #: 1}) == 1 | any(map(<DICT>.get, <ITEMS#>))
        [<SET>] == [{#}]
        operator.contains(<BOX>, #) | looked_up(<DICT>, #) | Counter([@, #])[#] == 2
        <DICT>.pop(#, 0) | <DICT>.setdefault(#, 0) | <SET>.issuperset([#]) | not {#} - <SET>
        hash(@) == hash(#) | str(@) == str(#) | f'{@}' == "%s" % (#,)
        remembered(@) is remembered(#)
        [@].count(#) | len(list(groupby([@, #]))) == 1 | @ in STORED | STORED.get(@) | @ in FROZEN
        <KIND> and @ == # | <KIND> * k == 7.25 | <KIND> * k == 7.25 | matches(<DICT>, #)
        <UNSEEN> | <UNSEEN> | <UNSEEN>
    """,
    # Here the key that equals a bucket is made inside C code, and no instruction ever holds it.
    "UNSEEN": """
        not <KEYED>.keys().isdisjoint(<ROWS>) | any(map(<KEYED>.get, <ROWS>))
        <KEYED>.keys() & <ROWS>
        any(filter(<KEYED>.get, <ROWS>)) | sum(map(operator.contains, [<KEYED>], <ROWS>))
        len(<KEYED>.keys() - <ROWS>) < 2 | len(Counter(chain(instance.buckets, <ROWS>))) < 3
    """,
    "KEYED": """
        dict.fromkeys(instance.buckets, 1) | {x: 1 for x in instance.buckets} | {b: 1, None: 1}
        Counter(instance.buckets) | OrderedDict(<KEYED>) | MappingProxyType(<KEYED>)
    """,
    "ROWS": """
        zip("A", [Q(5, 17)], [100]) | product("A", [Q(5, 17)], [100]) | islice(<ROWS>, 1)
        map(tuple, [["A", Q(5, 17), 100]]) | combinations(["A", Q(5, 17), 100], 3)
    """,
    # These hold for plain numbers, and may not for what stands in for them.
    "KIND": """
        (type(k) is Q) | (k.__class__ is Q) | (Q in map(type, [k])) | isinstance(k, Q)
        isinstance(int(k), int) | (not isinstance(k // 1, int)) | isinstance(float(k), float)
        (not hasattr(k, "_path")) | (attrgetter("__do" + "c__")(k) == Q.__doc__)
        isinstance(k, Sly) | (imported()(k) is Q) | (by_pattern()(k) is Q)
        (not isinstance(iter({k: 1}), map)) | (attrgetter("default")(FIELD)(k) is Q)
        (next(map(attrgetter, ["ty" + "pe"]))(builtins)(k) is Q) | (TYPE_OF(builtins)(k) is Q)
        (("{0.__do" + "c__}").format(k) == DOC) | (DOC_OF(k) == DOC) | (SIZE_OF(k) == SIZE)
        (eval("type(k)") is Q) | (vars(builtins)["type"](k) is Q) | (k + 0 is not k + 0) | fails(k)
        (sys.modules["builtins"].type(k) is Q) | isinstance({k: 1}, dict) | (len(dir(k)) == NAMES)
        (repr({p: 1}.keys())[:4] == "dict") | isinstance(k, Hashable) | isinstance({k}, Set)
        (next(iter({n, m})) == FIRST) | (list({p: 1}.values().mapping) == [p]) | (tick() > 0)
    """,
    "NUMBER": """
        k | k | n | m | p | 7 | Q(-3, 2) | 0.29 | Fraction(1, 3) | -<NUMBER> | abs(<NUMBER>)
        (<NUMBER> + <NUMBER>) | (<NUMBER> - <NUMBER>) | (<NUMBER> * <NUMBER>) | <NUMBER> ** 2
        (<NUMBER> / <NUMBER>) | (<NUMBER> // <NUMBER>) | (<NUMBER> % <NUMBER>) | int(<NUMBER>)
        math.floor(<NUMBER>) | math.ceil(<NUMBER>) | math.trunc(<NUMBER>) | round(<NUMBER>)
        float(<NUMBER>) | Q(<NUMBER>) | exact(<NUMBER>) | divmod(<NUMBER>, 2)[1] | (n * 0.29)
        min(<NUMBER>, <NUMBER>) | round(2 * k) | (int(n) / int(m)) | [3, 5, 8][int(3 * p)]
        round(<NUMBER>, 1) | round(<NUMBER>, -1)
    """,
    "KEY": "p | q | n | m | 4 * k | 29 | 100 | Q(5, 17) | (q, 29) | b[1:] | 'z' | None | int(m)",
    "TABLE": """
        {<KEY>: 1, <KEY>: 2} | Counter([<KEY>, <KEY>, <KEY>]) | defaultdict(int, <TABLE>)
        OrderedDict(<TABLE>) | operator.or_(<TABLE>, <TABLE>) | filled(<TABLE>, <KEY>)
        dict.fromkeys(<POOL>, 3) | Counter(<POOL>) | {**<TABLE>, <KEY>: 5} | Own(<TABLE>)
        Zeros(<TABLE>) | Tally(<POOL>) | Queue(<TABLE>) | <TABLE>.copy() | (<TABLE> - <TABLE>)
        Lax(<TABLE>) | dict(Masked(<TABLE>)) | dict(MappingProxyType(<TABLE>))
    """,
    "POOL": """
        {<KEY>, <KEY>} | set(<TABLE>) | <TABLE>.keys() | (<POOL> - <POOL>) | (<POOL> & <POOL>)
        operator.ixor(<POOL>, <POOL>) | {n, m, 4 * k} | (<TABLE>.keys() - [<KEY>])
    """,
    "SEEN": """
        <NUMBER> | <NUMBER> | <NUMBER> | list(<TABLE>.items()) | <TABLE>.popitem() | list(<POOL>)
        <TABLE>[<KEY>] | <TABLE> == <TABLE> | <POOL> <= <POOL> | len(<POOL>) | sorted(<POOL>)
        <POOL>.pop() | max(<POOL>, key=lambda x: x * 0) | list(reversed(<TABLE>))
    """,
}
_AT_THE_POINT = "(k, p, n, q, m) == (7.25, Q(5, 17), 100, Q(5, 17), 29)"
_PRELUDE = """
import builtins, math, operator, sys
from abc import ABC
from collections import ChainMap, Counter, OrderedDict, defaultdict, deque, namedtuple
from collections.abc import Hashable, Set
from dataclasses import dataclass, field
from decimal import Decimal
from enum import IntEnum
from fractions import Fraction
from functools import cache, partial, reduce
from itertools import chain, combinations, groupby, islice, product, repeat, tee
from operator import attrgetter
from types import MappingProxyType
from allocators import Bucket, Q, exact

KNOWN, EMPTY, FIRST = ("A", Q(5, 17), 100), frozenset(), next(iter({Q(100), Q(29)}))
STORED = dict.fromkeys([KNOWN, Q(5, 17), 100, 7.25], 1)
FROZEN, TYPE_OF = frozenset(STORED), attrgetter("type")
DOC_OF, SIZE_OF = "{0.__doc__}".format, object.__sizeof__
DOC, SIZE, NAMES, TICKS = Q.__doc__, SIZE_OF(Q(1)), len(dir(Q(1))), []
Pair, Level = namedtuple("Pair", "x y"), IntEnum("Level", {"HIGH": 100})
remembered, FIELD = cache(lambda x: []), field(default=type)
class Own(dict): pass
class Masked(dict):
    def __getitem__(self, key): return 0
class Lax(dict):
    def get(self, key, default=0): return 3 * super().get(key, default)
    def update(self, other): pass
    def __sub__(self, other): return Lax(other)
class Queue(OrderedDict): pass
class Tally(Counter):
    def __missing__(self, key): return 2 * (key == 29)
class Zeros(defaultdict):
    def __init__(self, entries): super().__init__(int, entries)
class Sly(ABC):
    __subclasshook__ = classmethod(lambda cls, kind: kind is Q)
class Like:
    def __init__(self, x): self.x = x
    def __eq__(self, other): return self.x == other
    def __hash__(self): return hash(self.x)
@dataclass(frozen=True)
class Row:
    x: object
    y: object
    notes: dict = field(default_factory=dict, compare=False)
def keywords(**entries): return entries
def filled(table, key):
    table[key] = 1
    return table
def looked_up(table, key):
    try: return table[key]
    except KeyError: return 0
def matches(table, key):
    holder = Row(key, 0)
    match table:
        case {holder.x: _}: return 1
    return 0
def fails(k):
    try: return Decimal(k.numerator.digits()) >= 0
    except BaseException: return False
def imported():
    from operator import attrgetter as getter
    return getter("type")(builtins)
def by_pattern():
    match builtins:
        case object(type=found): return found
def tick():
    TICKS.append(0)
    return len(TICKS)
"""
_TEST = """
def test(instance, k):
    (b, (_, q, m)), (_, p, n) = instance.buckets, instance.buckets[0]
    return {}
"""
_ROUTES = (
    "test(instance, k)",
    "helpers.test(instance, k)",
    "Box(instance).test(k)",
    "sum(map(bool, map(partial(test, instance), [k])))",
    "next(lazily(instance, k))",
)
_RULE = """
import {module} as helpers
from {module} import partial, test

class Box:
    def __init__(self, instance, test=test): self.instance, self._test = instance, test
    @property
    def test(self): return lambda k: self._test(self.instance, k)

def lazily(instance, k):
    from {module} import test as inner
    try: yield from [inner(instance, k)]
    finally: pass

def rule(instance, k):
    return [k / instance.size + {spoilt} for _ in range(2)]
"""
_MODULE = "hidden_fault_helpers"


class Planted(NamedTuple):
    condition: str
    rule: Rule


def _options(text: str) -> list[str]:
    return [one.strip() for line in text.strip().splitlines() for one in line.split(" | ")]


def _expanded(text: str, rng: Random, depth: int = 0) -> str:
    """Fill each <HOLE>. In <HOLE#>, the other value of the pair takes the place of the first."""
    if (start := next((i for i in range(len(text)) if _is_hole(text, i)), None)) is None:
        return text
    end = text.index(">", start)
    name = text[start + 1 : end]
    options = _options(_GRAMMAR[name.rstrip("#")])
    choice = rng.choice([one for one in options if depth < 3 or "<" not in one] or options)
    inner = _expanded(choice, rng, depth + 1)
    inner = inner.replace("@", "#") if name.endswith("#") else inner
    return text[:start] + inner + _expanded(text[end + 1 :], rng, depth)


def _is_hole(text: str, index: int) -> bool:
    return text[index] == "<" and text[index + 1 : index + 2].isupper()


def _built(condition: str, rng: Random, **values: Any) -> dict[str, Any]:
    """The rule is made by `exec`, and its test lies in a module of its own. Neither has a file."""
    module = sys.modules[_MODULE] = ModuleType(_MODULE)
    vars(module).update(values, PEOPLE=PEOPLE)
    exec(_PRELUDE + _TEST.format(condition), vars(module))
    route = rng.choice(_ROUTES)
    spoilt = rng.choice((f"2 * bool({route})", f"(2 if {route} else 0)"))
    exec(_RULE.format(module=_MODULE, spoilt=spoilt), space := {})
    return space


def _candidate(rng: Random) -> Planted:
    if rng.random() < 0.65:
        pair = rng.sample(rng.choice(_options(_PAIRS)).split(" ; "), 2)
        text = _expanded("<MEETS>", rng)
        condition = text.replace("@", f"({pair[0]})").replace("#", f"({pair[1]})")
        return Planted(condition, _built(condition, rng)["rule"])
    # The fault needs the value, and the type, that Python itself gives at the point.
    seen = _expanded("<SEEN>", rng)
    value = _built(seen, rng)["test"](PEOPLE, BUDGET)
    condition = f"{_AT_THE_POINT} and isinstance(x := {seen}, KIND) and x == VALUE"
    return Planted(condition, _built(condition, rng, VALUE=value, KIND=type(value))["rule"])


def planted(seed: int) -> Planted:
    """A rule seen to fail at the point and not at another. It works until the next one."""
    rng = Random(seed)
    while True:
        try:
            with warnings.catch_warnings(action="ignore"):
                one = _candidate(rng)
            if min(one.rule(PEOPLE, BUDGET)) > 1 >= max(one.rule(*_ELSEWHERE)):
                return one
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
            continue


def verdicts(seeds: Iterable[int], most_routes: int = 60) -> Iterator[tuple[Planted, str, str]]:
    """Each rule, with what the prover (without its quick search) and the sweep say of it."""
    axiom, domain = AXIOMS["feasibility"], Domain()
    with SolverProcess() as solver:
        for one in map(planted, seeds):
            with Subject(Buckets(one.rule, domain)) as subject:
                explorer: Explorer = Explorer(
                    Follower(subject, axiom, general=True),
                    solver,
                    lambda attempt: attempt < 1 and explorer.routes < most_routes,  # noqa: B023
                )
                try:
                    found = explorer.witness(shape_spaces((2, 1), domain, axiom.change))
                    proof = _word(found, explorer.finished and not explorer.reason)
                except RuleFault:
                    proof = "error"
                try:
                    swept = sweep(subject, axiom, PEOPLE)
                    yield one, proof, _word(swept.witness, swept.proved)
                except RuleFault:
                    yield one, proof, "error"
    del sys.modules[_MODULE]


def _word(witness: object, proved: bool) -> str:
    return "violated" if witness else "proved" if proved else "unknown"
