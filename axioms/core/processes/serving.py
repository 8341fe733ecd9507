"""The script at the far end of a `PythonChild`: pickled requests in, pickled messages out.

It imports only the standard library, so that a child starts with no more than its own job needs.
"""

import importlib.util
import os
import pickle
import signal
import sys
from contextlib import suppress

# Far from the descriptors that stray writes hit, and below every usual limit on open files.
_REQUESTS, _MESSAGES = 240, 241


def main() -> None:
    # The job may print and read as it likes; the two pipes move out of its reach.
    os.dup2(0, _REQUESTS, inheritable=False)
    os.dup2(1, _MESSAGES, inheritable=False)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    script, *sys.path = sys.argv[1:]
    del sys.argv[1:]
    own = os.getpid()

    with open(_REQUESTS, "rb") as requests, open(_MESSAGES, "wb") as messages:

        def send(message: object) -> None:
            if os.getpid() != own:
                os._exit(0)  # The job forked, and both copies came back.
            data = pickle.dumps(message)
            try:
                messages.write(data)
                messages.flush()
            except OSError as error:  # On Windows a closed pipe is EINVAL.
                raise BrokenPipeError from error

        spec = importlib.util.spec_from_file_location("_job", script)
        assert spec is not None and spec.loader is not None
        job = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(job)
        send("ready")
        while requests.peek(1):
            job.serve(pickle.load(requests), send)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt, BrokenPipeError):
        main()
