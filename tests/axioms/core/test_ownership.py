import importlib
import json

import numpy
import pytest

import allocators.frontier
import axioms.checking
from axioms.core import ownership


@pytest.mark.parametrize("name", ownership.OUR_TRUSTED)
def test_each_trusted_name_is_a_module_that_is_recognised_by_its_file(name):
    file = importlib.import_module(name).__file__
    assert ownership.our_module(file) == name
    assert ownership.is_trusted_file(file)


@pytest.mark.parametrize("module", [allocators.frontier, axioms.checking, json, numpy])
def test_nothing_else_is_trusted(module):
    assert not ownership.is_trusted_file(module.__file__)
    assert not ownership.is_users_file(module.__file__)


def test_a_file_is_not_ours_for_having_our_names_in_its_path(tmp_path):
    file = str(tmp_path / "allocators" / "rules" / "mine.py")
    assert ownership.is_users_file(file)
    assert not ownership.is_trusted_file(file)
    assert not ownership.is_trusted_file(str(ownership.ROOT / "allocators" / "rules_extra.py"))
