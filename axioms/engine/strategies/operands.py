"""How near a comparison in the user's source is to going the other way, whatever its numbers.

The two sides are worked out again from the frame's variables. Only plain arithmetic on plain data
is: none of the user's code runs, and nothing is changed. The result only suggests inputs.
"""

import ast
import inspect
import linecache
import math
import operator
from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise
from types import FrameType
from typing import Any, TypeAlias

from allocators import Bucket, Instance, Q
from allocators.instance import Totals

_Reader: TypeAlias = Callable[[FrameType], Any]

_OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
}
_FUNCTIONS: dict[str, Callable[[Any], Any]] = {"abs": abs, "float": float, "int": int}
_NUMBERS = (int, float, Q, type(Q(1).numerator))
_CONTAINERS = (list, tuple, dict, set)


class _UnreadableError(Exception):
    """The expression, or a value in it, is not known to be safe."""


def comparisons_in(file: str) -> dict[int, list[_Reader]]:
    """By line, left minus right for each comparison that may be readable."""
    return _in_source("".join(linecache.getlines(file)))


def difference(sides: _Reader, frame: FrameType) -> float | None:
    try:
        value = float(sides(frame))
    except (_UnreadableError, ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
        return None
    return value if math.isfinite(value) else None


@lru_cache(maxsize=20)
def _in_source(source: str) -> dict[int, list[_Reader]]:
    found: dict[int, list[_Reader]] = {}
    try:
        nodes = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Compare)]
    except (SyntaxError, ValueError):
        return found
    for node in nodes:
        for left, right in pairwise([node.left, *node.comparators]):
            try:
                sides = _reader(ast.BinOp(left, ast.Sub(), right))
            except _UnreadableError:
                continue
            found.setdefault(node.lineno, []).append(sides)
    return found


def _reader(node: ast.expr) -> _Reader:
    match node:
        case ast.Constant(value):
            return lambda frame: value
        case ast.Name(name):
            return lambda frame: (
                own[name] if name in (own := frame.f_locals) else frame.f_globals[name]
            )
        case ast.UnaryOp(ast.USub(), operand):
            return _applied(lambda x: -_number(x), operand)
        case ast.BinOp(ast.Constant(int(base)), ast.Pow(), ast.Constant(int(power))) if power < 99:
            return lambda frame: base**power
        case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
            operation, a, b = _OPERATORS[type(sign)], _reader(left), _reader(right)
            return lambda frame: operation(_number(a(frame)), _number(b(frame)))
        case ast.Attribute(owner, name):
            return _applied(lambda x: _attribute(x, name), owner)
        case ast.Subscript(owner, index):
            container, key = _reader(owner), _reader(index)
            return lambda frame: _item(container(frame), key(frame))
        case ast.Call(ast.Name("len"), [argument], []):
            return _applied(_length, argument)
        case ast.Call(ast.Name(name), [argument], []) if name in _FUNCTIONS:
            return _applied(lambda x: _FUNCTIONS[name](_number(x)), argument)
        case ast.Call(ast.Attribute(owner, "sum" | "max" | "min" | "mean" as name), [], []):
            return _applied(lambda x: _summary(x, name), owner)
    raise _UnreadableError


def _applied(function: Callable[[Any], Any], node: ast.expr) -> _Reader:
    inner = _reader(node)
    return lambda frame: function(inner(frame))


def _one_of(value: Any, *kinds: type) -> Any:
    if type(value) not in kinds:
        raise _UnreadableError
    return value


def _attribute(owner: Any, name: str) -> Any:
    """A property of the user's comes back unrun, and is refused as no number."""
    ours = type(owner) in (Instance, Bucket, Totals)
    return getattr(owner, name) if ours else inspect.getattr_static(owner, name)


def _is_numpy(value: Any) -> bool:
    return type(value).__module__ == "numpy" and value.dtype.kind in "biuf"


def _number(value: Any) -> Any:
    if type(value) in _NUMBERS:
        return value
    # As Python's own number it cannot set off one of NumPy's warnings.
    return value.item() if _is_numpy(value) and value.ndim == 0 else _one_of(value)


def _item(container: Any, key: Any) -> Any:
    key = key if type(key) is str else _number(key)
    return (container if _is_numpy(container) else _one_of(container, *_CONTAINERS))[key]


def _length(value: Any) -> int:
    library = type(value).__module__.partition(".")[0] in ("numpy", "pandas", "polars")
    return len(value if library else _one_of(value, *_CONTAINERS))


def _summary(array: Any, name: str) -> Any:
    cells = array.ravel().tolist() if _is_numpy(array) and array.size < 1_000 else _one_of(array)
    total = sum(cells)
    return {"sum": total, "max": max(cells), "min": min(cells), "mean": total / len(cells)}[name]
