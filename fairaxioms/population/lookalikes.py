"""Labels that are one label spelt in several ways, and labels that only may be."""

import re
import unicodedata
from collections.abc import Hashable, Sequence
from decimal import Decimal

from allocators.labels import Group
from axioms.core.wording import listing

# Besides category Cf: controls that are not spaces, variation selectors, a joiner and fillers.
_UNSEEN = re.compile("[\x00-\x08\x0e-\x1b\x7f\ufe00-\ufe0f\u034f\u115f\u1160\u3164\uffa0]")
_MAY_MEAN_MORE = ("<super>", "<sub>", "<fraction>", "<circle>")
_NUMBER = re.compile(r"[+-]?\d{1,30}([.,]\d{1,30})?(e[+-]?\d{1,3})?")
_JOINER = re.compile(r"(?<!\d)[\s_./-]+(?=\w)|[\s_./-]+(?=[^\W\d])|['\"\u2018\u2019\u201c\u201d]")
_DASH = re.compile(" ?[-\u2010-\u2015\u2212] ?")
_AS_LATIN = str.maketrans(  # Cyrillic and Greek letters that are drawn like Latin ones
    "\u0430\u0435\u043e\u0440\u0441\u0443\u0445\u0456\u0455\u03b1\u03bf\u0131", "aeopcyxisaoi"
)


def parts_of(group: Group) -> tuple[Group, ...]:
    """A group's label in each of the group columns."""
    return group if isinstance(group, tuple) else (group,)


def label_key(label: str) -> str:
    """A label less its case, letter width and unseen characters. Equal keys are one label."""
    if not (label.isascii() and label.isprintable()):
        label = "".join(
            c
            if unicodedata.decomposition(c).startswith(_MAY_MEAN_MORE)
            else unicodedata.normalize("NFKD", c)
            for c in _UNSEEN.sub("", label)
            if unicodedata.category(c) != "Cf"
        )
    return " ".join(unicodedata.normalize("NFC", label.casefold()).split())


def lookalikes(groups: Sequence[Group]) -> list[list[Group]]:
    """The sets of groups that were probably meant as one."""
    alike: dict[Hashable, list[Group]] = {}
    for group in groups:
        alike.setdefault(tuple(map(_look, parts_of(group))), []).append(group)
    return [same for same in alike.values() if len(same) > 1]


def kept_apart(same: Sequence[Group]) -> str:
    return (
        f"The groups {listing([repr(group) for group in same])} look alike but are kept apart. "
        "If they are one group, spell them the same."
    )


def lookalike_warnings(groups: Sequence[Group]) -> list[str]:
    return list(map(kept_apart, lookalikes(groups)))


def _look(label: Group) -> Hashable:
    """A number's value, or a label's letters less accents and the punctuation that joins words."""
    letters = unicodedata.normalize("NFKD", label_key(str(label)))
    text = "".join(c for c in letters if c.isprintable() and not "\u0300" <= c <= "\u036f")
    text = _DASH.sub("-", text.translate(_AS_LATIN)).lstrip("*_'\"").rstrip(" .,;:!?*_'\"")
    if _NUMBER.fullmatch(text):
        return Decimal(text.replace(",", "."))
    return "".join(_JOINER.sub("", text).split()) or label_key(str(label))
