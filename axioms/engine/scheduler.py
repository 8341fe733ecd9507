"""Running stages, here or spread over joblib's workers. Their yields always come back in order."""

import gc
import math
import pickle
import sys
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

from allocators import InputError
from axioms.catalogue.definition import Axiom
from axioms.core.ownership import is_users_file
from axioms.generation.hints import Hints
from axioms.generation.tables import generator_for
from axioms.judging.examiner import Examiner
from axioms.search.batch import Batch, Stage, Yield

_YOUNG_OBJECTS = 50_000


class Orders(NamedTuple):
    """The axioms that a stage is to try, and until when."""

    axioms: Sequence[str]
    deadline: float = math.inf


class Workshop(NamedTuple):
    """All that a stage needs."""

    examiner: Examiner
    hints: Hints
    axioms: Sequence[Axiom]
    seed: int
    odd_labels: bool = False

    def perform(self, stage: Stage, orders: Orders) -> Yield:
        axioms = [axiom for axiom in self.axioms if axiom.name in orders.axioms]
        domain = self.examiner.domain
        if stage.max_people is not None:
            domain = domain.capped(stage.max_people)
        examiner = replace(self.examiner, domain=domain, deadline=orders.deadline)
        with examiner, _fewer_collections():
            generator = generator_for(domain, self.hints, floats=bool(examiner.roundoff))
            generator.odd_labels = self.odd_labels
            batch = Batch(examiner, generator, axioms, f"{self.seed}/{stage.name}")
            return batch.perform(stage)


@contextmanager
def _fewer_collections() -> Iterator[None]:
    """A stage makes many small objects and few cycles. Collecting took a tenth of its time."""
    usual = gc.get_threshold()
    if 0 < usual[0] < _YOUNG_OBJECTS:
        gc.set_threshold(_YOUNG_OBJECTS, *usual[1:])
    try:
        yield
    finally:
        if usual[0] != _YOUNG_OBJECTS:  # Otherwise another thread's stage puts it back.
            gc.set_threshold(*usual)


def yields(
    workshop: Workshop, stages: Sequence[Stage], orders: Callable[[Stage], Orders], jobs: int
) -> Generator[Yield, None, None]:
    """One yield per stage, for the axioms that were open when it was handed out."""
    if jobs == 1:
        yield from (workshop.perform(stage, orders(stage)) for stage in stages)
        return
    from joblib import Parallel, delayed

    packed = _pack(workshop)
    tasks = (delayed(_unpack_and_perform)(packed, stage, orders(stage)) for stage in stages)
    results = Parallel(n_jobs=jobs, return_as="generator", batch_size=1)(tasks)
    try:
        for outcome in results:  # noqa: UP028 (yield from would close `results` with a warning)
            yield outcome
    finally:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "[0-9]+ tasks", UserWarning)
            results.close()


def _unpack_and_perform(packed: bytes, stage: Stage, orders: Orders) -> Yield:
    workshop: Workshop = pickle.loads(packed)
    return workshop.perform(stage, orders)


def _pack(workshop: Workshop) -> bytes:
    """Send the user's own modules by value: a test file or script cannot be imported elsewhere."""
    import cloudpickle

    from axioms.search.pickling import dumps

    rule: Any = workshop.examiner.rule
    parts = [rule, getattr(rule, "func", None), getattr(rule, "__wrapped__", None)]
    parts += [workshop.examiner.domain.where, *(axiom.obligations for axiom in workshop.axioms)]
    names = {getattr(part, "__module__", "") for part in parts}
    modules = [
        module
        for module in map(sys.modules.get, names - cloudpickle.list_registry_pickle_by_value())
        if is_users_file(getattr(module, "__file__", None) or "<frozen")
    ]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        return dumps(workshop._replace(examiner=replace(workshop.examiner)))
    except (pickle.PicklingError, TypeError) as error:
        raise InputError(f"The rule cannot be sent to workers ({error}). Use jobs=1.") from None
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)
