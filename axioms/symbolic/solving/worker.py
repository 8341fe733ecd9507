"""What the solver's process runs. It imports only z3, so that it starts quickly."""

import time
from collections.abc import Callable
from typing import Any

import z3


def serve(request: dict[str, Any], send: Callable[[object], None]) -> None:
    send(answer(request))


def answer(request: dict[str, Any]) -> Any:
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
