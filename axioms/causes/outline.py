"""The statements of a source file, and the variables that each one sets.

Pythons differ in the lines and frames that they report to a tracer, as for comprehensions. Going
by statements gives the same cause on all of them.
"""

import ast
import linecache
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

_LOGGING = ("print", "debug", "info", "warning", "warn", "error", "log")
_Function = ast.FunctionDef | ast.AsyncFunctionDef


class Statement(NamedTuple):
    line: int
    sets: tuple[str, ...] = ()
    may_change: tuple[str, ...] | None = None
    """The variables that it may change in place. None stands for all of them."""
    loop_variables: tuple[str, ...] = ()
    """Of the loops around it, the innermost first."""
    names: frozenset[str] = frozenset()
    condition: str = ""
    body: range = range(0)
    """The lines that run if the condition holds."""


def statements(file: str) -> dict[int, Statement]:
    """By each of their lines. There are none if the source is not at hand."""
    return _parsed("".join(linecache.getlines(file)))


@lru_cache(maxsize=32)
def _parsed(source: str) -> dict[int, Statement]:
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):
        return {}
    found: dict[int, Statement] = {}
    _outline(tree, (), None, found)
    return found


def _outline(
    parent: ast.AST, loops: tuple[str, ...], needed: set[str] | None, found: dict[int, Statement]
) -> None:
    """`needed` is None outside functions. Inner statements take their lines from outer ones."""
    for node in ast.iter_child_nodes(parent):
        if isinstance(node, _Function):
            _outline(node, (), _needed(node) if needed is None else needed, found)
        elif isinstance(node, ast.stmt | ast.ExceptHandler | ast.match_case):
            if needed is not None and isinstance(node, ast.stmt):
                lines = range(node.lineno, (node.end_lineno or node.lineno) + 1)
                found.update(dict.fromkeys(lines, _statement(node, loops, needed)))
            own = tuple(_roots([node.target])) if isinstance(node, ast.For) else ()
            _outline(node, own + loops, needed, found)


def _statement(node: ast.stmt, loops: tuple[str, ...], needed: set[str]) -> Statement:
    changed: Iterable[str] = ()
    if isinstance(node, ast.Expr) and isinstance(call := node.value, ast.Call):
        changed = () if _logs(node) else _roots([call.func, *call.args])
    sets, may_change = (tuple(n for n in names if n in needed) for names in (_sets(node), changed))
    statement = Statement(node.lineno, sets, may_change, loops, frozenset(_names(node)))
    if isinstance(node, ast.If) and node.body[0].lineno > (node.test.end_lineno or 0):
        body = range(node.body[0].lineno, (node.body[-1].end_lineno or 0) + 1)
        return statement._replace(condition=ast.unparse(node.test), body=body)
    return statement


def _sets(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Assign | ast.Delete):
        yield from _roots(node.targets)
    elif isinstance(node, ast.AugAssign | ast.AnnAssign) and node.value:
        yield from _roots([node.target])


def _roots(nodes: Iterable[ast.expr]) -> Iterator[str]:
    """The variable `a` of `a`, `a[i]`, `a.b[i]` and so on."""
    for node in nodes:
        if isinstance(node, ast.Name):
            yield node.id
        elif isinstance(node, ast.Tuple | ast.List):
            yield from _roots(node.elts)
        elif isinstance(node, ast.Subscript | ast.Attribute | ast.Starred):
            yield from _roots([node.value])


def _names(node: ast.stmt) -> set[str]:
    """The variables of a statement, without those of the statements inside it."""
    parts = [part for part in ast.iter_child_nodes(node) if not isinstance(part, ast.stmt)]
    return {one.id for part in parts for one in ast.walk(part) if isinstance(one, ast.Name)}


def _logs(node: ast.AST) -> bool:
    if not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)):
        return False
    function = node.value.func
    return getattr(function, "attr", getattr(function, "id", "")) in _LOGGING


def _needed(function: ast.AST) -> set[str]:
    """The variables that can reach the answer. One that is only logged is no cause."""
    needed = {node.arg for node in ast.walk(function) if isinstance(node, ast.arg)}
    sources: dict[str, set[str]] = {}
    for node in ast.walk(function):
        if not isinstance(node, ast.stmt) or _logs(node) or isinstance(node, ast.Assert):
            continue
        names = _names(node)
        if isinstance(node, ast.Assign) and all(isinstance(t, ast.Name) for t in node.targets):
            for name in _sets(node):
                sources.setdefault(name, set()).update(names)
        else:
            needed |= names
    while more := {name for one in needed for name in sources.get(one, ())} - needed:
        needed |= more
    return needed
