"""Labels that are one label spelt in several ways, and labels that only may be."""

import re
import unicodedata
from collections.abc import Hashable, Sequence
from decimal import Decimal

from allocators.labels import Group
from axioms.reporting import listing

BLANK_MARKS = (
    "\ufe00-\ufe0f\U000e0100-\U000e01ef\u180b-\u180f"  # variation selectors
    "\u034f\u115f\u1160\u17b4\u17b5\u2800\u3164\uffa0"  # a joiner and fillers
)
"""Characters that show nothing, though they are not in category Cf."""

_UNSEEN = re.compile(f"[\x00-\x08\x0e-\x1b\x7f{BLANK_MARKS}]")
_MAY_MEAN_MORE = ("<super>", "<sub>", "<fraction>", "<circle>")
_NUMBER = re.compile(r"[+-]?(\d{0,30}[.,])?\d{1,30}(e[+-]?\d{1,3})?")
_JOINER = re.compile(r"(?<!\d)[\s_./-]+(?=\w)|[\s_./-]+(?=[^\W\d])|['\"\u2018\u2019\u201c\u201d]")
_DASH = re.compile(" ?[-\u2010-\u2015\u2212] ?")
_AS_LATIN = str.maketrans(  # Cyrillic and Greek letters drawn like Latin ones, if only as capitals
    "\u0430\u0432\u0441\u0435\u043d\u0456\u0458\u043a\u043c\u043e\u0440\u0455\u0442\u0445\u0443"
    "\u03b1\u03b2\u03b5\u03b7\u03b9\u03ba\u03bc\u03bd\u03bf\u03c1\u03c4\u03c7\u03c5\u03b6\u0131",
    "abcehijkmopstxyabehikmnoptxyzi",
)
_AROUND = " *_'\"`()[]{}\u00ab\u00bb\u201e"
_AFTER = ".,;:!?/\\\u3001\u3002"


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
    text = _DASH.sub("-", text.translate(_AS_LATIN)).lstrip(_AROUND).rstrip(_AROUND + _AFTER)
    if _NUMBER.fullmatch(text):
        return Decimal(text.replace(",", "."))
    return "".join(_JOINER.sub("", text).split()) or label_key(str(label))
