"""The solver's process: one JSON question a line in, one answer a line out. It imports only z3."""

import json
import os
import queue
import signal
import sys
import threading
import time
from typing import Any


def answer(z3: Any, request: dict[str, Any]) -> Any:
    """Rational values by name, or "unsat", or "unknown"."""
    deadline, attempt = time.monotonic() + request["seconds"], request["attempt"]
    assertions = z3.parse_smt2_string(request["text"])
    variables = [(z3.Int if n in request["whole"] else z3.Real)(n) for n in request["names"]]

    def check(pins: list[Any]) -> Any:
        if request["whole"]:
            solver = z3.Solver()
        else:
            tactic = z3.Tactic("qfnra-nlsat")
            if attempt:
                tactic = z3.With(tactic, shuffle_vars=True, seed=attempt)
            solver = tactic.solver()
        solver.set(timeout=max(1, min(2**31, int(1000 * (deadline - time.monotonic())))))
        solver.add(assertions, *pins)
        if (status := solver.check()) != z3.sat:
            return str(status)
        model = solver.model()
        return [model.eval(variable, model_completion=True) for variable in variables]

    values = check([])
    if isinstance(values, str):
        return values
    # A rule takes rationals only. Pin an irrational value to a rational near it, and solve again.
    pins: list[Any] = []
    while irrational := [i for i, value in enumerate(values) if z3.is_algebraic_value(value)]:
        options = [variables[i] == values[i].approx(d) for d in (2, 12) for i in irrational]
        for pin in options:
            if not isinstance(again := check([*pins, pin]), str):
                values, pins = again, [*pins, pin]
                break
        else:
            return "unknown"
    return {str(name): value.as_string() for name, value in zip(variables, values, strict=True)}


def _listen(requests: "queue.SimpleQueue[str]") -> None:
    for line in sys.stdin:
        requests.put(line)
    os._exit(0)  # The caller has gone, perhaps in the middle of a long question.


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.path += sys.argv[1:]
    import z3

    requests: queue.SimpleQueue[str] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests,), daemon=True).start()
    print("ready", flush=True)
    while True:
        print(json.dumps(answer(z3, json.loads(requests.get()))), flush=True)


if __name__ == "__main__":
    main()
