"""The one way in which a command runs a user's code: in a child that it watches and can kill."""

import shutil
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Self, TypeVar

from axioms.sessions import PythonChild
from fairaxioms.jobs.call_log import CallLog
from fairaxioms.jobs.loading import is_users, load_place
from fairaxioms.jobs.watch import TaskWatch, Timeouts

T = TypeVar("T")

_SECONDS_TO_LEAVE = 2.0


def ignore(*news: Any) -> None:
    pass


class Supervisor:
    """A context manager. One child serves every task, until the code changes or the child dies."""

    def __init__(self, *, quiet: bool = False) -> None:
        self._quiet = quiet
        self._child: PythonChild | None = None
        self._specs: list[str] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._close(_SECONDS_TO_LEAVE)

    def run(
        self,
        task: Callable[..., T],
        *arguments: Any,
        code: Iterable[str | None],
        limits: Timeouts,
        on_progress: Callable[..., None] = ignore,
        subject: str = "Your code",
        always_in_child: bool = False,
    ) -> T:
        """Return `task(observer, progress, *arguments)` from a child that has loaded `code`.

        `code` holds the specs that the task will load. The task gives `observer` to its Subject,
        and each `progress(*news)` arrives as `on_progress(*news)`. The user's code may change the
        child's folder, so the task finds a path among its arguments with `from_home`.

        If all of `code` is built in, the task runs in this process with no observer, unless it is
        to run `always_in_child`.

        Raises RuleFault if a call of the rule hangs or ends the process, LostChildError if other
        code does, and the task's own InputError or RuleFault. Ctrl-C is passed on: a prompt answer
        whose `interrupted` is true is returned, and otherwise KeyboardInterrupt is raised.
        """
        specs = [spec for spec in code if spec and is_users(spec)]
        if not (specs or always_in_child):
            return task(None, on_progress, *arguments)
        if self._child is None or specs != self._specs:
            self._start(specs, Timeouts(task=limits.load))
        return self._perform(task, arguments, limits, on_progress, subject)  # type: ignore[no-any-return]

    def _start(self, specs: list[str], limits: Timeouts) -> None:
        self._close(_SECONDS_TO_LEAVE)
        self._log = CallLog(Path(tempfile.mkdtemp(prefix="fairaxioms-")))
        self._specs, self._files = specs, list[str]()
        script = str(Path(__file__).with_name("child.py"))
        try:
            self._child = PythonChild(script, quiet=self._quiet, folder=self._log.folder)
            for place in filter(None, dict.fromkeys(spec.rpartition(":")[0] for spec in specs)):
                file = self._perform(_load, (place,), limits, ignore, f"Loading {place}")
                self._files += [file] if file else []
        except BaseException:
            self._close()
            shutil.rmtree(self._log.folder, ignore_errors=True)
            raise

    def _close(self, seconds_to_leave: float = 0) -> None:
        if child := self._child:
            self._child = None
            child.close(seconds_to_leave)
            shutil.rmtree(self._log.folder, ignore_errors=True)

    def _perform(
        self,
        task: Callable[..., Any],
        arguments: tuple[Any, ...],
        limits: Timeouts,
        on_progress: Callable[..., None],
        subject: str,
    ) -> Any:
        assert self._child is not None
        self._log.forget_the_dead()
        watch = TaskWatch(self._child, self._log, self._files, limits, on_progress, subject)
        try:
            try:
                self._child.request((task, self._log, arguments))
                kind, content = watch.answer()
            except KeyboardInterrupt:
                kind, content = watch.answer_to_interrupt()
        except BaseException:
            self._close()
            raise
        if kind == "raised":
            raise content
        return content


def _load(observer: object, progress: object, place: str) -> str | None:
    return getattr(load_place(place), "__file__", None)
