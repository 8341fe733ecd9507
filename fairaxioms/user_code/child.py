"""The child's side: run one task, and send its progress and its result to the parent."""

import os
import pickle
import sys
import traceback
from typing import Any

from allocators.errors import InputError, MissingExtraError


def serve() -> None:
    # The rule may print and read as it likes; the two pipes move out of its reach.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)

    def send(*message: Any) -> None:
        replies.write(pickle.dumps(message))
        replies.flush()

    try:
        task, log, arguments = pickle.load(requests)
        send("done", task(log, lambda *news: send("progress", *news), *arguments))
    except (InputError, MissingExtraError) as error:
        send("refused", InputError(str(error)))
    except KeyboardInterrupt:
        send("interrupted")
    except BrokenPipeError:
        pass
    except Exception:
        send("crashed", traceback.format_exc())
    sys.stdout.flush()
