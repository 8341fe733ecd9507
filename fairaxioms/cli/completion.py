"""What the shell offers for a value, going by the word that stands for it in --help."""

from collections.abc import Callable, Mapping

from allocators import RULES
from allocators.apportionment import METHODS


def _rules() -> list[str]:
    return [*RULES, *METHODS]


def _axioms() -> list[str]:
    from axioms.declarations import CATALOGUE

    return list(CATALOGUE)


def _frames() -> list[str]:
    from axioms.declarations import FRAMES

    return list(FRAMES)


def _forms() -> list[str]:
    from axioms.declarations import CONTAINERS

    return list(CONTAINERS)


COMPLETIONS: Mapping[str, Callable[[], list[str]]] = {
    "RULE": _rules,
    "AXIOM": _axioms,
    "FRAME": _frames,
    "FORM": _forms,
}
"""Where none of these fits what was typed, the shell offers files."""
