"""An expression that the user typed, as a function."""

import ast
import builtins
import dis
import linecache
from collections.abc import Collection, Iterator, Sequence
from difflib import get_close_matches
from types import CodeType, FunctionType, ModuleType
from typing import Any

from allocators import InputError
from axioms.sessions import RuleName, import_name
from fairaxioms.jobs.loading import find_module, load_place

MAX_LENGTH = 10_000


class Expression:
    """The text after a `flag`. Raises InputError if it is no expression."""

    def __init__(self, flag: str, text: str) -> None:
        self.flag, self.text, self.file = flag, text.strip(), f"<{flag}>"
        if not 0 < len(self.text) <= MAX_LENGTH:
            raise InputError(f"{flag} needs an expression, of at most {MAX_LENGTH:,} characters.")
        try:
            self.tree = ast.parse(self.text, self.file, "eval").body
            self.names = set(_global_names(self._compile([], self.tree)))
            """Those that it uses and does not bind itself."""
        except SyntaxError as error:
            cause = f"this is not a Python expression: {error.msg}."
            raise self._error(cause, error.lineno or 1, (error.offset or 0) - 1) from None
        except (ValueError, RecursionError, MemoryError) as error:
            raise InputError(f"{flag}: Python cannot read this expression: {error}.") from None
        # Tracebacks, and the advice that reads them, look for the text here.
        linecache.cache[self.file] = len(text), None, f"{self.text}\n".splitlines(True), self.file

    def __reduce__(self) -> tuple[Any, ...]:
        return Expression, (self.flag, self.text)

    def function(
        self, parameters: Sequence[str], place: str = "", columns: Collection[str] = ()
    ) -> FunctionType:
        """A function of the first of the `parameters`, and of those others that the text uses.

        Any other name is the first of these that it can be: one of the `columns` of the first
        parameter, a name in the file or module `place`, a builtin, or a module to import.
        """
        taken, body = self._taken(parameters), self.tree
        if bare := sorted(self.names.intersection(columns).difference(taken)):
            cells = [ast.parse(f"{taken[0]}[{name!r}]", mode="eval").body for name in bare]
            body = ast.Call(_lambda(bare, body), cells, [])
        home = load_place(place) if place else None
        known = [*parameters, *columns]
        values, imports = self._look_up(self.names.difference(taken, bare), home, known)
        # Workers get the module that a function names as its own, even if it is only a file.
        namespace = values | {"__name__": home and home.__name__, "__builtins__": builtins}
        function = FunctionType(self._compile(taken, body), namespace)
        name = self.name(parameters)._replace(imports=tuple(sorted(imports)))
        vars(function).update(rule_name=name, expression=self)
        return function

    def name(self, parameters: Sequence[str]) -> RuleName:
        """As a rule's name, as far as that is known without running any code."""
        source = ast.unparse(_lambda(self._taken(parameters), self.tree))
        return RuleName(self.text, source=source, imports=("# Import what the rule uses here.",))

    def _taken(self, parameters: Sequence[str]) -> list[str]:
        return [parameters[0], *(name for name in parameters[1:] if name in self.names)]

    def _compile(self, parameters: Sequence[str], body: ast.expr) -> CodeType:
        tree = ast.fix_missing_locations(ast.Expression(_lambda(parameters, body)))
        constants = compile(tree, self.file, "eval").co_consts
        return next(one for one in constants if isinstance(one, CodeType))

    def _look_up(
        self, names: set[str], home: ModuleType | None, known: Sequence[str]
    ) -> tuple[dict[str, Any], set[str]]:
        """What the names stand for, and the lines by which a test would import them."""
        own, values, imports = vars(home) if home else {}, dict[str, Any](), set[str]()
        for node, attributes in _dotted_names(self.tree):
            if (name := node.id) not in names:
                continue
            if home and name in own:
                values[name] = own[name]
                imports.add(_import_from(home, name))
            elif hasattr(builtins, name):
                continue
            elif module := find_module(name):
                values[name] = module
                imports.add(f"import {name}")
            else:
                elsewhere = "a name in RULE's file" if home else "a builtin"
                cause = (
                    f"{name!r} is not {', '.join(known[:12])}, {elsewhere} or a module that can be "
                    f"imported.{_suggestion(name, [*known, *own])}"
                )
                raise self._error_at(node, cause)
            imports.update(self._import_submodules(values[name], attributes))
        return values, imports

    def _import_submodules(self, value: Any, attributes: list[ast.Attribute]) -> Iterator[str]:
        for node in attributes:
            if not isinstance(value, ModuleType):
                return
            dotted = f"{value.__name__}.{node.attr}"
            if not (hasattr(value, node.attr) or find_module(dotted)):
                cause = f"{value.__name__} has no {node.attr!r}."
                raise self._error_at(node, cause + _suggestion(node.attr, dir(value)))
            value = getattr(value, node.attr)
            if isinstance(value, ModuleType) and value.__name__ == dotted:
                yield f"import {dotted}"

    def _error_at(self, node: ast.expr, cause: str) -> InputError:
        before = self.text.split("\n")[node.lineno - 1].encode()[: node.col_offset]
        return self._error(cause, node.lineno, len(before.decode(errors="replace")))

    def _error(self, cause: str, line: int, column: int) -> InputError:
        """A negative column is the end of the line."""
        shown = self.text.split("\n")[:line][-1]
        column = len(shown) if column < 0 else column
        place = f"line {line}, " * ("\n" in self.text) + f"column {column + 1}"
        return InputError(f"{self.flag}, {place}: {cause}\n    {shown}\n    {' ' * column}^")


def _lambda(parameters: Sequence[str], body: ast.expr) -> ast.Lambda:
    names = [ast.arg(name) for name in parameters]
    arguments = ast.arguments([], names, kwonlyargs=[], kw_defaults=[], defaults=[])
    return ast.Lambda(arguments, body)


def _global_names(code: CodeType) -> Iterator[str]:
    for instruction in dis.get_instructions(code):
        if instruction.opname == "LOAD_GLOBAL":
            yield instruction.argval
        elif isinstance(instruction.argval, CodeType):
            yield from _global_names(instruction.argval)


def _dotted_names(node: ast.AST) -> Iterator[tuple[ast.Name, list[ast.Attribute]]]:
    """Each name in the tree, with the attributes that follow it."""
    attributes: list[ast.Attribute] = []
    while isinstance(node, ast.Attribute):
        attributes.insert(0, node)
        node = node.value
    if isinstance(node, ast.Name):
        yield node, attributes
    for child in ast.iter_child_nodes(node):
        yield from _dotted_names(child)


def _import_from(home: ModuleType, name: str) -> str:
    module = import_name(home) or ""
    usable = all(part.isidentifier() for part in module.split("."))
    return f"from {module} import {name}" if usable else f"# Import {name} here."


def _suggestion(name: str, known: Sequence[str]) -> str:
    close = get_close_matches(name, [one for one in known if not one.startswith("_")], 1)
    meant = {"np": "numpy", "pd": "pandas", "pl": "polars"}.get(name) or next(iter(close), None)
    return f" Did you mean {meant}?" if meant else ""
