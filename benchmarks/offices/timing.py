"""Print the CPU seconds of a default check of the README's rule. Release 0.2 can run this too."""

import json
import sys
import time

import pandas  # noqa: F401 (its import is no part of the check)

from axioms import check, selects
from examples.policy import pick

if __name__ == "__main__":
    start = time.process_time()
    check(selects(pick, **json.loads(sys.argv[1])))
    print(time.process_time() - start)
