"""A program in another language that apportions: it answers a line of JSON with seats."""

import json
from contextlib import suppress
from typing import Any

from axioms.kinds.programs import Command


class SeatCommand(Command):
    __slots__ = ()
    answers_with = "seats"

    def __call__(self, sizes: list[int] | dict[str, int], k: int, seed: int = 0) -> Any:
        return self.ask({"sizes": sizes, "k": k, "seed": seed}, _seats, len(sizes), "numbers")


def _seats(line: str) -> list[Any] | dict[str, Any] | None:
    """A JSON list or object, or numbers with commas or spaces between them."""
    text = line if line.startswith(("[", "{")) else f"[{','.join(line.replace(',', ' ').split())}]"
    with suppress(ValueError, RecursionError):
        return json.loads(text)  # type: ignore[no-any-return]
    return None
