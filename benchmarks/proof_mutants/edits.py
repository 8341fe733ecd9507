"""Every one-token change to the formulas of a module, from its syntax tree."""

import ast
import copy
from collections.abc import Iterator
from typing import NamedTuple

_COMPARISONS = {
    ast.Lt: (ast.Gt, ast.LtE),
    ast.LtE: (ast.GtE, ast.Lt),
    ast.Gt: (ast.Lt, ast.GtE),
    ast.GtE: (ast.LtE, ast.Gt),
    ast.Eq: (ast.NotEq,),
}
_OPERATORS = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Div,
    ast.Div: ast.Mult,
    ast.BitAnd: ast.BitOr,
    ast.BitOr: ast.BitAnd,
}
_FUNCTIONS = {
    "Eq": ("Le", "Ge"),
    "And": ("Or",),
    "Min": ("Max",),
    "Max": ("Min",),
    "min": ("max",),
    "max": ("min",),
    "positives": ("negatives",),
    "negatives": ("positives",),
}


class Edit(NamedTuple):
    function: str
    """The top-level function, class or name that holds the change."""
    line: int
    change: str
    node: ast.AST
    replacement: ast.AST

    def applied_to(self, tree: ast.Module) -> ast.Module:
        return ast.fix_missing_locations(copy.deepcopy(tree, {id(self.node): self.replacement}))


def edits(tree: ast.Module) -> Iterator[Edit]:
    for top in tree.body:
        name = getattr(top, "name", None) or ast.unparse(top).split()[0].strip(":,")
        for node in expressions(top):
            for new in _changes(node):
                change = f"{ast.unparse(node)}  ->  {ast.unparse(new)}"
                yield Edit(name, node.lineno, change, node, ast.copy_location(new, node))


def expressions(node: ast.AST) -> Iterator[ast.expr]:
    """Every expression but those in sentences and type annotations."""
    if isinstance(node, ast.JoinedStr | ast.arguments):
        return
    if isinstance(node, ast.expr):
        yield node
    for child in ast.iter_child_nodes(node):
        if child is not getattr(node, "returns", None):
            yield from expressions(child)


def _changes(node: ast.expr) -> Iterator[ast.expr]:
    match node:
        case ast.Constant(value) if type(value) is int:
            yield ast.Constant(value + 1)
        case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
            yield ast.BinOp(left, _OPERATORS[type(operator)](), right)
        case ast.UnaryOp(ast.USub() | ast.Invert() | ast.Not(), operand):
            yield operand
        case ast.Compare(left, operators, rights):
            for index, operator in enumerate(operators):
                for other in _COMPARISONS.get(type(operator), ()):
                    changed = [*operators[:index], other(), *operators[index + 1 :]]
                    yield ast.Compare(left, changed, rights)
        case ast.Call(ast.Name("abs"), [argument]):
            yield argument
        case ast.Call(ast.Name(name), arguments, keywords):
            for other in _FUNCTIONS.get(name, ()):
                yield ast.Call(ast.Name(other, ast.Load()), arguments, keywords)
        case ast.Call(ast.Attribute(module, name), arguments, keywords):
            for other in _FUNCTIONS.get(name, ()):
                yield ast.Call(ast.Attribute(module, other, ast.Load()), arguments, keywords)
