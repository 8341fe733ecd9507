import re
from collections import Counter
from graphlib import TopologicalSorter

import grimp

from axioms.core.ownership import PACKAGES, ROOT


def test_no_import_cycle_even_through_lazy_or_typing_imports():
    graph = grimp.build_graph(*PACKAGES, cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(graph.modules) > 100


def test_no_two_classes_share_a_name_unless_both_are_released():
    sources = (file.read_text("utf-8") for name in PACKAGES for file in (ROOT / name).rglob("*.py"))
    names = Counter(name for text in sources for name in re.findall(r"^class (\w+)", text, re.M))
    assert {name for name, uses in names.items() if uses > 1} == {"Problem", "Summary"}
