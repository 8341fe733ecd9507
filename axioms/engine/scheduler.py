"""Running tasks, here or on joblib's workers. Their results always come back in order."""

import gc
import math
import pickle
import sys
import threading
import time
import uuid
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from collections.abc import Generator as Stream
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any, NamedTuple, cast

from allocators import InputError
from axioms.core.axiom import Axiom
from axioms.core.generator import Hints
from axioms.core.ownership import is_users_file
from axioms.engine.context import C, Task, TaskContext, TaskResult
from axioms.engine.options import AUTOMATIC
from axioms.engine.strategies.racing import then_race
from axioms.subjects.subject import Subject

_YOUNG_OBJECTS = 50_000

_SECONDS_TO_JUDGE, _SECONDS_WORTH_SHARING = 0.25, 5.0
"""After the first, the tasks so far tell whether the rest will take more than the second.
Starting workers takes over two seconds, which a shorter search would not win back."""


class Scheduler(NamedTuple):
    """All that a task needs."""

    subject: Subject
    axioms: Sequence[Axiom]
    hints: Hints
    seed: int
    odd_labels: bool = False

    def perform(
        self, task: Task, collectors: Mapping[str, C], deadline: float = math.inf
    ) -> TaskResult[C]:
        """Run a task for the axioms that have a collector."""
        subject = replace(self.subject, deadline=deadline).glancing()
        if task.max_people is not None:
            subject = subject.within(subject.domain.capped(task.max_people))
        if task.looks_closely:
            subject = subject.looking_closely(task.looks_closely)
        generator = subject.kind.generator(
            hints=self.hints, floats=bool(subject.roundoff), odd_labels=self.odd_labels
        )
        served = {one: collectors[one.name] for one in self.axioms if one.name in collectors}
        context = TaskContext(subject, generator, served, f"{self.seed}/{task.name}", task.work)
        with subject, fewer_collections():
            return context.perform(partial(then_race, task.strategy, task.varies))

    def results(
        self,
        tasks: Sequence[Task],
        assign: Callable[[Task], tuple[Mapping[str, C], float]],
        jobs: int,
    ) -> Stream[TaskResult[C], None, None]:
        """One for each task. `assign` gives its collectors and deadline as it is handed out."""
        waiting, spent = deque(tasks), 0.0
        while waiting and jobs in (1, AUTOMATIC):
            start, task = time.monotonic(), waiting.popleft()
            result = self.perform(task, *assign(task))
            spent += time.monotonic() - start
            yield result
            ahead = sum(not task.optional for task in waiting) * spent / (len(tasks) - len(waiting))
            if jobs == AUTOMATIC and spent > _SECONDS_TO_JUDGE and ahead > _SECONDS_WORTH_SHARING:
                from joblib import cpu_count

                # Nobody asked for workers, so a rule that cannot use them is searched here.
                with suppress(Exception):
                    for result in (
                        self._shared(tuple(waiting), assign, -1) if cpu_count() > 1 else ()
                    ):
                        waiting.popleft()
                        yield result
                jobs = 1
        if waiting:
            yield from self._shared(waiting, assign, jobs)

    def _shared(
        self, tasks: Iterable[Task], assign: Callable[[Task], tuple[Any, float]], jobs: int
    ) -> Stream[TaskResult[Any], None, None]:
        from joblib import Parallel, delayed

        packed = _pack(self)
        calls = (delayed(_perform_packed)(packed, task, *assign(task)) for task in tasks)
        results = Parallel(n_jobs=jobs, return_as="generator", batch_size=1)(calls)
        try:
            for result in results:
                self.subject.output.lines += result.held_lines
                yield result
        finally:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "[0-9]+ tasks", UserWarning)
                results.close()


@contextmanager
def fewer_collections() -> Iterator[None]:
    """A search makes many small objects and few cycles. Collecting took a tenth of its time."""
    usual = gc.get_threshold()
    if 0 < usual[0] < _YOUNG_OBJECTS:
        gc.set_threshold(_YOUNG_OBJECTS, *usual[1:])
    try:
        yield
    finally:
        if usual[0] != _YOUNG_OBJECTS:  # Otherwise another thread's task puts it back.
            gc.set_threshold(*usual)


def _perform_packed(packed: bytes, *arguments: Any) -> TaskResult[Any]:
    scheduler = _unpacked(packed, threading.get_ident())
    with scheduler.subject.output as output:
        return replace(scheduler.perform(*arguments), held_lines=output.take_count())


@lru_cache(maxsize=4)
def _unpacked(packed: bytes, thread: int) -> Scheduler:
    """A worker keeps the rule, and its cache of runs, from one task to the next."""
    return cast(Scheduler, pickle.loads(packed)[0])


def _pack(scheduler: Scheduler) -> bytes:
    """Send the user's own modules by value: a test file or script cannot be imported elsewhere."""
    import cloudpickle

    from axioms.engine.pickling import dumps

    rule: Any = scheduler.subject.rule
    parts = [rule, getattr(rule, "func", None), getattr(rule, "__wrapped__", None)]
    parts += [scheduler.subject.domain.where, *(axiom.obligations for axiom in scheduler.axioms)]
    names = {getattr(part, "__module__", "") for part in parts}
    modules = [
        module
        for module in map(sys.modules.get, names - cloudpickle.list_registry_pickle_by_value())
        if is_users_file(getattr(module, "__file__", None) or "<frozen")
    ]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        # The mark keeps a worker from taking this search for an earlier one of the same rule.
        return dumps((scheduler, uuid.uuid4()))
    except (pickle.PicklingError, TypeError) as error:
        raise InputError(f"The rule cannot be sent to workers ({error}). Use jobs=1.") from None
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)
