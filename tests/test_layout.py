from graphlib import TopologicalSorter

import grimp

from axioms.core.ownership import PACKAGES


def test_no_import_cycle_even_through_lazy_or_typing_imports():
    graph = grimp.build_graph(*PACKAGES, cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(graph.modules) > 100
