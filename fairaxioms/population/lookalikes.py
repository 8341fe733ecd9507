"""Labels that are different groups, but were probably meant as one."""

import unicodedata
from collections.abc import Sequence

from allocators.labels import Group
from axioms.core.wording import listing


def lookalike_warnings(groups: Sequence[Group]) -> list[str]:
    alike: dict[tuple[str, ...], list[Group]] = {}
    for group in groups:
        parts = group if isinstance(group, tuple) else (group,)
        seen = tuple(map(_look, parts))
        alike.setdefault(seen, []).append(group)
    return [
        f"The groups {listing([repr(group) for group in same])} look alike but are kept apart. "
        "If they are one group, spell them the same."
        for same in alike.values()
        if len(same) > 1
    ]


def _look(label: object) -> str:
    """A label less its case, letter width, spaces, unseen characters and a closing full stop."""
    text = "".join(unicodedata.normalize("NFKC", str(label)).split())
    return "".join(filter(str.isprintable, text)).casefold().removesuffix(".")
