"""The child's side: run each task, and send its progress and its result to the supervisor."""

import io
import os
import sys
import traceback
from bdb import BdbQuit
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from typing import Any

from allocators.errors import InputError, MissingExtraError
from axioms.sessions import PACKAGES, RuleFault, is_users_file
from fairaxioms.jobs.call_log import CallLog
from fairaxioms.jobs.loading import fix_home

fix_home()
sys.breakpointhook = lambda *arguments, **options: None  # A debugger would have no input here.
for _stream in (sys.stdout, sys.stderr):
    if isinstance(_stream, io.TextIOWrapper):
        _stream.reconfigure(encoding="utf-8", errors="backslashreplace", line_buffering=True)


def serve(
    request: tuple[Callable[..., Any], CallLog, tuple[Any, ...]], send: Callable[[object], None]
) -> None:
    task, log, arguments = request
    try:
        send(("started", None))
        send(("done", task(log, lambda *news: send(("progress", news)), *arguments)))
    except (InputError, MissingExtraError, RuleFault) as error:
        # To read an error of the user's own class, the supervisor would have to import their code.
        ours = type(error).__module__.partition(".")[0] in PACKAGES
        send(("raised", error if ours else InputError(str(error))))
    except KeyboardInterrupt:
        send(("raised", KeyboardInterrupt()))
    except BdbQuit:
        send(("raised", InputError("Your code starts a debugger, which has no input here.")))
    except SystemExit as error:
        send(("raised", InputError(f"Your code tried to exit the program ({error!r}).")))
    except BrokenPipeError:
        raise
    except BrokenExecutor:
        send(("crashed", traceback.format_exc()))
    except BaseException as error:
        send(("raised", _unforeseen(error)))


def _unforeseen(error: BaseException) -> Exception:
    """An error that passed through none of the user's files is our own."""
    trace = "".join(traceback.format_exception(error)).rstrip()
    files = (frame.filename for frame in traceback.extract_tb(error.__traceback__))
    if any(is_users_file(file) and os.path.isfile(file) for file in files):
        return InputError(f"Your code raised an error.\n{trace}")
    return RuntimeError(f"The task failed in its own process:\n{trace}")
