from xml.etree import ElementTree

import pytest

from allocators import Instance, eo_mixture, greedy
from axioms import Domain, check, exists, measure, selects

LABELS = ["<script>x</script>", "$a$ & \x1f"]
PEOPLE = Instance({LABELS[0]: {"3/4": 4, "1/4": 4}, LABELS[1]: {1: 2, "1/2": 4, 0: 2}})
TAGS = {"div", "p", "br", "pre", "table", "tr", "th", "td"}
OPTIONS = {"axioms": ["equalized_odds"], "domain": Domain(labels=LABELS)}


@pytest.mark.parametrize(
    "make",
    [
        lambda: check(greedy, **OPTIONS),
        lambda: check(greedy, **OPTIONS).results[0],
        lambda: check(selects(lambda people, k: people[:k]), **OPTIONS),
        lambda: measure(eo_mixture, instance=PEOPLE, k=6),
        lambda: exists(["optimality", "population_monotonicity"], labels=LABELS),
    ],
)
def test_a_result_shows_as_tables_with_its_text_escaped(make):
    result = make()
    page = ElementTree.fromstring(result._repr_html_())
    page.remove(page.find("style"))
    assert {"table"} < {element.tag for element in page.iter()} <= TAGS
    assert " ".join(page.itertext()).split() == str(result).split()
    assert LABELS[0] in str(result)
    assert all(len({len(row) for row in table}) == 1 for table in page.iter("table"))
