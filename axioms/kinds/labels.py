"""Labels that code tends to mishandle."""

from random import Random
from typing import cast

from allocators.labels import Group
from axioms.core.generator import Generator
from axioms.core.randomness import sometimes, weighted

OTHER_LABELS = ("a", "b", "x", "Z", "group 2", "group 10", "0", "1", "other", "\u00e9")
_STEMS = ("", "G", "g", "group ", "site_")
_LOOKALIKES = (
    ("a", "A", " a", "a "),
    ("e", "\u00e9", "e\u0301", "E"),
    ("1", "01", "1.0", "10"),
    ("north", "north east", "north-east", "northern"),
    ("a,b", "a", "b", "a b", "ab", "a_b", "a:b", "a|b"),
    ("None", "nan", "total", "all", "default"),
    ("applicants from abroad, first round", "applicants from abroad, second round"),
)


def awkward_labels(rng: Random, usual: list[Group], *, odd: bool, in_table: bool) -> list[Group]:
    """As many different labels as `usual` has. Only if `odd` may one be empty, or not text.

    A table's column of groups always holds text.
    """
    count, anything = len(usual), odd and not in_table

    def numbers() -> list[int]:
        """Some are prefixes of others, and their order as text is not their order as numbers."""
        first = rng.choice((1, 1, 2))
        nested = [first, 10 * first + rng.randint(0, 1), 3 - first, 100 * first, 9]
        return list(dict.fromkeys([*nested, *range(1, count + 1)]))[:count]

    def numbered() -> list[Group]:
        stem = rng.choice(_STEMS)
        return [f"{stem}{n}" for n in (numbers() if rng.random() < 0.7 else range(1, count + 1))]

    def among(labels: tuple[Group, ...]) -> list[Group]:
        chosen = rng.sample(labels, min(count, len(labels)))
        return list(dict.fromkeys([*chosen, *usual]))[:count]

    options = [
        (5, numbered),
        (4, lambda: among(rng.choice(_LOOKALIKES))),
        (4 * anything, lambda: list(range(count))),
        (1 * anything, lambda: [n - rng.choice((0, 2)) * (n == 1) for n in numbers()]),
        (1 * anything, lambda: list(range(-2, count - 2))),  # hash(-1) == hash(-2)
        ((3 if in_table else 1.5) * odd, lambda: among(("",))),
        (2 * anything, lambda: [("ab"[n % 2], n // 2) for n in range(count)]),
        (1 * anything, lambda: [divmod(n, 2) for n in range(count)]),
        (1 * anything, lambda: among((("a", "bc"), ("ab", "c"), ("a",), "a"))),
        (1 * anything, lambda: among(rng.choice(((0,), (1, "1"), (0, ""))))),
    ]
    labels = cast(list[Group], weighted(rng, options)())
    return rng.sample(labels, count) if rng.random() < 0.5 else labels


class Labelling(Generator):
    """A generator whose groups sometimes have awkward labels, or those in the rule's code."""

    text_labels = False
    """Whether a label must be text, as in a table's column of groups."""

    def labels(self, rng: Random, count: int, *, unusual: bool = False) -> list[Group]:
        domain = self.domain
        labels = [domain.label(position) for position in range(count)]
        if domain.labels is not None:
            return rng.sample(domain.labels, count) if unusual or sometimes(rng, 0.6) else labels
        if self.large and sometimes(rng, 0.4 if unusual else 0.07):
            return awkward_labels(rng, labels, odd=self.odd_labels, in_table=self.text_labels)
        if unusual or sometimes(rng, 0.25 if self.hints.labels else 0.05):
            pool = self.hints.labels if self.hints.labels and sometimes(rng, 0.8) else OTHER_LABELS
            for _ in range(rng.randint(1, count)):
                if (label := rng.choice(pool)) not in labels:
                    labels[rng.randrange(count)] = label
        return rng.sample(labels, count) if sometimes(rng, 0.15) else labels
