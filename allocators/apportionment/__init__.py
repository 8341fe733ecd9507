"""Six exact methods that divide k whole seats among parties in proportion to their sizes.

Each is called as `method(sizes, k)`. Ties go to the larger party, and then to the earlier.
"""

from collections.abc import Mapping
from types import MappingProxyType

from allocators.apportionment.divisors import adams, dhondt, huntington_hill, sainte_lague
from allocators.apportionment.method import Method
from allocators.apportionment.quotas import hamilton, quota_method

_ALL = (hamilton, dhondt, sainte_lague, adams, huntington_hill, quota_method)

METHODS: Mapping[str, Method] = MappingProxyType({method.__name__: method for method in _ALL})

BALINSKI_YOUNG_SEATS = 7
BALINSKI_YOUNG_SIZES = ((1503, 200, 200, 197), (798, 399, 101, 102))
"""With that many seats, every rule breaks a quota, size order or growth monotonicity on these."""

__all__ = [
    "BALINSKI_YOUNG_SEATS",
    "BALINSKI_YOUNG_SIZES",
    "METHODS",
    "Method",
    "adams",
    "dhondt",
    "hamilton",
    "huntington_hill",
    "quota_method",
    "sainte_lague",
]
