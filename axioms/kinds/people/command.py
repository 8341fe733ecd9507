"""A program in another language that picks people: it answers a line of JSON with ids."""

import json
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, Unpack

from allocators import InputError
from axioms.kinds.people.cells import Record, cell, stored
from axioms.kinds.people.declaring import selects
from axioms.kinds.people.selector import SelectOptions, Selector
from axioms.kinds.programs import Command, read_command


def command(line: str | Sequence[str], /, **options: Unpack[SelectOptions]) -> Selector:
    """A rule that picks people, run by a program such as "Rscript rule.R".

    The program starts once, in the present folder and without a shell. For each problem it reads
    a line of JSON with `rows`, `k` and `seed`, and prints the winners' ids on one line: as a JSON
    list, or with commas or spaces between them. The options are those of `selects`.

    `apportions(command(line))` is a program that apportions: it gets `sizes`, and prints seats.
    """
    words = read_command(line)
    if str(options.get("frame", "records")).lower() != "records":
        raise InputError("A command gets its rows as JSON, so leave out the frame or --selects.")
    return selects(PickingCommand(words, Path.cwd()), **options | {"frame": "records"})


class PickingCommand(Command):
    __slots__ = ()
    answers_with = "ids"

    def __call__(self, people: list[Record], k: int, seed: int = 0) -> Any:
        rows = [{name: stored(cell(value)) for name, value in row.items()} for row in people]
        # Which of the columns without repeats holds the ids is for the reader of answers to know.
        columns = ({str(row[name]) for row in rows} for name in rows[0])
        known = {text for column in columns if len(column) == len(rows) for text in column}
        read = partial(_ids, known=known)
        return self.ask({"rows": rows, "k": k, "seed": seed}, read, k, "ids from the table")


def _ids(line: str, known: set[str]) -> list[str] | None:
    """The first reading of the line in which every item is an id."""
    readings = [[line], *([part.strip() for part in line.split(mark)] for mark in ",\t")]
    readings.append(line.split())
    with suppress(ValueError, RecursionError):
        value = json.loads(line)
        readings.append(list(map(str, value if isinstance(value, list) else [value])))
    return next(filter(known.issuperset, readings), None)
