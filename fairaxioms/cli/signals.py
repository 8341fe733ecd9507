"""Ctrl-C, SIGTERM and SIGHUP all stop a command in good order."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from fairaxioms.cli.output import tell

_NAMES = ("SIGINT", "SIGTERM", "SIGHUP")
_BY_SIGNAL = 128  # A shell's status for a program that a signal ended, less the signal's number.


@contextmanager
def stopping_in_order() -> Iterator[None]:
    """Turn each into KeyboardInterrupt, and then say which it was, in words and in the status.

    After Ctrl-C the command's own status stands, as it may have reported what it had found.
    """
    received: list[signal.Signals] = []

    def stop(number: int, frame: object) -> None:
        # `timeout` and a closing terminal send theirs twice, which must not cut the ending short.
        if number == signal.SIGINT or number not in received:
            received.append(signal.Signals(number))
            raise KeyboardInterrupt

    numbers = [getattr(signal, name) for name in _NAMES if hasattr(signal, name)]
    usual = (signal.SIG_DFL, signal.default_int_handler)  # Not those that `nohup` has us ignore.
    main = threading.current_thread() is threading.main_thread()
    before = {n: signal.signal(n, stop) for n in numbers if main and signal.getsignal(n) in usual}
    try:
        yield
    except KeyboardInterrupt:
        sys.exit(_BY_SIGNAL + signal.SIGINT)
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
        if received:
            last = received[-1]
            with suppress(OSError):  # After SIGHUP there may be no terminal to tell.
                tell(f"Interrupted by {'Ctrl-C' if last == signal.SIGINT else last.name}.")
            if last != signal.SIGINT:
                sys.exit(_BY_SIGNAL + last)
