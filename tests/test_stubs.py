"""mypy believes stubs/gmpy2.pyi, so the stub must be true."""

import ast
import operator
from pathlib import Path

import gmpy2
import pytest
from gmpy2 import mpfr, mpq, mpz

STUB = ast.parse((Path(__file__).parents[1] / "stubs" / "gmpy2.pyi").read_text())
SAMPLES = {"int": [3], "float": [0.5], "mpz": [mpz(7)], "mpq": [mpq(5, 2)], "mpfr": [mpfr(2)]}
BINARY = {"add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "lt", "le", "gt", "ge"}


def samples(annotation):
    return [value for name in ast.unparse(annotation).split(" | ") for value in SAMPLES[name]]


for alias in STUB.body:
    if isinstance(alias, ast.AnnAssign):
        SAMPLES[alias.target.id] = samples(alias.value)


def operations():
    """(operator, left, right, declared result) for all the arithmetic and comparisons."""
    for kind in STUB.body:
        for method in kind.body if isinstance(kind, ast.ClassDef) else ():
            reflected = not hasattr(operator, method.name)
            name = method.name.replace("__r", "__") if reflected else method.name
            if name.strip("_") in BINARY:
                for other in samples(method.args.posonlyargs[1].annotation):
                    pair = SAMPLES[kind.name][0], other
                    yield name, *pair[:: -1 if reflected else 1], ast.unparse(method.returns)


def test_each_operation_gives_the_declared_type():
    declared = list(operations())
    assert {op.strip("_") for op, *_ in declared} == BINARY
    found = [(op, a, b, type(getattr(operator, op)(a, b)).__name__) for op, a, b, _ in declared]
    assert found == declared


@pytest.mark.parametrize("exact", [mpq, mpz])
def test_no_declared_operation_loses_exactness(exact):
    results = {result for _, left, _, result in operations() if type(left) is exact}
    assert results <= {"mpq", "mpz", "bool"}


def test_each_declared_name_exists():
    names = [node.name for node in STUB.body if isinstance(node, ast.ClassDef | ast.FunctionDef)]
    assert [name for name in names if not hasattr(gmpy2, name)] == []
