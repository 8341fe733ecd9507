"""Run a mutant of a result, and compare what a survivor proves with what the original does."""

import ast
import inspect
import signal
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache, partial
from graphlib import TopologicalSorter
from types import ModuleType
from typing import Any, NamedTuple
from unittest.mock import patch

import proofs
from benchmarks.proof_mutants.edits import Edit, edits, expressions
from benchmarks.proof_mutants.stand_ins import STAND_INS
from proofs import framework, solver
from proofs.framework import FalseStepError, Proof
from proofs.solver import Formula, UndecidedError, sympy

SECONDS = 6
MACHINERY = {"proofs.framework", "proofs.results", "proofs.solver"}

REJECTED = "rejected by a step"
CRASHED = "raises an error"
UNFINISHED = "undecided, or out of time"
SAME = "equivalent formulas; at most a computation changes"
OTHER_CLAIM = "the same assumptions, and another true claim"
WIDER = "weaker assumptions, so a more general result"
NARROWER = "stronger assumptions, which still allow the example"
DIFFERENT = "other assumptions or steps"
CAUGHT = (REJECTED, CRASHED, UNFINISHED)
SURVIVED = (SAME, OTHER_CLAIM, WIDER, NARROWER, DIFFERENT)


class Mutant(NamedTuple):
    kind: str
    """One of assumption, formula and import."""
    module: str
    place: str
    change: str
    edit: Edit | None = None
    stand_in: Mapping[str, Any] = {}
    fact: tuple[int, Callable[[Formula], Formula]] | None = None


class Recorder(Proof):
    """Keeps each step's formulas, may alter one assumed fact, and leaves computations till last."""

    def __init__(self, mutant: Mutant | None = None) -> None:
        super().__init__()
        self.target, self.alter = (mutant and mutant.fact) or (None, None)
        self.assumed: list[Formula] = []
        self.contexts: list[tuple[Formula, ...]] = []
        self.claims: list[Any] = []
        self.computations: list[Callable[[], None]] = []
        self.altered: dict[Formula, Formula] = {}

    @contextmanager
    def assuming(self, text: str, *facts: Formula, **examples: str) -> Iterator[None]:
        facts_now = list(facts)
        for index, fact in enumerate(facts):
            parts = sorted(sympy.And.make_args(fact), key=sympy.default_sort_key)
            for place, part in enumerate(parts):
                if self.alter and len(self.assumed) == self.target:
                    changed = sympy.And(*parts[:place], self.alter(part), *parts[place + 1 :])
                    self.altered[fact] = facts_now[index] = changed
                self.assumed.append(part)
        with super().assuming(text, *facts_now, **examples):
            self.contexts.append(tuple(self._facts))
            yield

    def holds(self, text: str, claim: Formula, *, using: Any = ()) -> None:
        super().holds(text, claim, using=[self.altered.get(fact, fact) for fact in using])

    def _defined(self, value: Any) -> Formula:
        self.claims.append(value)
        return super()._defined(value)

    def for_each(self, *arguments: Any, bounds: str) -> None:
        self.computations.append(partial(super().for_each, *arguments, bounds=bounds))


def mutants(*only: str) -> Iterator[Mutant]:
    """The mutants of these modules, or of all."""
    chosen = only or modules()
    for name, theorem in proofs.THEOREMS.items():
        if theorem.derive.__module__ not in chosen:
            continue
        for index, fact in enumerate(_original(name).assumed):
            for word, alter in (("dropped", lambda _: sympy.true), ("negated", sympy.Not)):
                if fact is not sympy.true:
                    module, change = theorem.derive.__module__, f"{fact} {word}"
                    yield Mutant("assumption", module, name, change, fact=(index, alter))
    for module in chosen:
        for edit in edits(_tree(module)):
            yield Mutant("formula", module, edit.function, f"line {edit.line}: {edit.change}", edit)
        for name in imported_functions(module):
            for words, wrong in STAND_INS[name].items():
                yield Mutant("import", module, name, words, stand_in={name: wrong})


def imported_functions(module: str) -> list[str]:
    """What the module calls from the product, other than its types and its way to read numbers."""
    used = {node.id for node in expressions(_tree(module)) if isinstance(node, ast.Name)}
    return [
        name
        for name, value in vars(sys.modules[module]).items()
        if getattr(value, "__module__", "").startswith("allocators")
        and name in used
        and callable(value)
        and (name in STAND_INS or not (inspect.isclass(value) or name == "exact"))
    ]


def judge(mutant: Mutant) -> str:
    """How the mutant was caught or, if it passes, how its results differ from the originals."""
    with _quick():
        try:
            with _time_limit():
                records = dict(_derivations(mutant))
            if mutant.kind != "assumption":
                for record in records.values():
                    for compute in record.computations:
                        with _time_limit():
                            compute()
        except FalseStepError as error:
            return UNFINISHED if isinstance(error.__context__, UndecidedError) else REJECTED
        except TimeoutError:
            return UNFINISHED
        except Exception:
            return CRASHED
        found = {_compare(_original(name), record) for name, record in records.items()}
    return max(found, key=SURVIVED.index)


def _derivations(mutant: Mutant) -> Iterator[tuple[str, Recorder]]:
    loaded: dict[str, ModuleType] = {}
    with patch.dict(sys.modules):
        for name in modules():
            if name == mutant.module or _imports(name) & loaded.keys():
                tree = _tree(name)
                if name == mutant.module and mutant.edit:
                    tree = mutant.edit.applied_to(tree)
                module = sys.modules[name] = loaded[name] = ModuleType(name)
                exec(compile(tree, name, "exec"), vars(module))
                if name == mutant.module:
                    vars(module).update(mutant.stand_in)
    for name, theorem in proofs.THEOREMS.items():
        home = loaded.get(theorem.derive.__module__)
        if home and (mutant.fact is None or name == mutant.place):
            record = Recorder(mutant)
            getattr(home, theorem.derive.__name__)(record)
            yield name, record


def _compare(old: Recorder, new: Recorder) -> str:
    if _outline(old) != _outline(new):
        return DIFFERENT
    pairs = [(a, b) for a, b in zip(old.contexts, new.contexts, strict=True) if a != b]
    wider, narrower = all(_implies(a, b) for a, b in pairs), all(_implies(b, a) for a, b in pairs)
    if wider and narrower:
        return (
            SAME
            if set(old.claims) - set(old.assumed) == set(new.claims) - set(new.assumed)
            else OTHER_CLAIM
        )
    return WIDER if wider else NARROWER if narrower else DIFFERENT


def _outline(record: Recorder) -> list[str]:
    return [step.method for step in record.steps if step.method != "computation"]


def _implies(facts: tuple[Formula, ...], others: tuple[Formula, ...]) -> bool:
    try:
        return all(_find_values((*facts, ~other)) is None for other in others if other not in facts)
    except UndecidedError:
        return False


@cache
def _original(name: str) -> Recorder:
    record = Recorder()
    with _quick():
        proofs.THEOREMS[name].derive(record)
    return record


@cache
def modules() -> list[str]:
    """The modules that hold mathematics, each after those that it imports."""
    names = [name for name, module in sys.modules.items() if not hasattr(module, "__path__")]
    ours = sorted(name for name in names if name.startswith("proofs.") and name not in MACHINERY)
    graph = {name: sorted(_imports(name) & set(ours)) for name in ours}
    return list(TopologicalSorter(graph).static_order())


@cache
def _tree(module: str) -> ast.Module:
    return ast.parse(inspect.getsource(sys.modules[module]))


@cache
def _imports(module: str) -> set[str]:
    return {node.module or "" for node in _tree(module).body if isinstance(node, ast.ImportFrom)}


_find_values = cache(solver.find_values)


@contextmanager
def _quick() -> Iterator[None]:
    """Most of a mutant's questions to z3 are the original's, and nobody reads its printout."""
    with (
        patch.object(framework, "find_values", lambda conditions: _find_values(tuple(conditions))),
        patch.multiple(framework, show=lambda _: "", show_all=lambda _: ""),
        patch.object(solver, "TIMEOUT_SECONDS", SECONDS // 3),
    ):
        yield


@contextmanager
def _time_limit() -> Iterator[None]:
    def stop(*_: object) -> None:
        raise TimeoutError

    previous = signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)
