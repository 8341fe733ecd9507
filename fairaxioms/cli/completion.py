"""What the shell offers for a value, going by the word that stands for it in --help."""

from collections.abc import Callable, Mapping

from allocators import RULES


def _rules() -> list[str]:
    return list(RULES)


def _axioms() -> list[str]:
    from axioms.declarations import CATALOGUE

    return list(CATALOGUE)


def _frames() -> list[str]:
    from axioms.declarations import FRAMES

    return list(FRAMES)


COMPLETIONS: Mapping[str, Callable[[], list[str]]] = {
    "RULE": _rules,
    "AXIOM": _axioms,
    "FRAME": _frames,
}
"""Where none of these fits what was typed, the shell offers files."""
