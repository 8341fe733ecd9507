"""The axioms about one column, each made from a name such as `helps:gpa`."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import NamedTuple, cast

from allocators import InputError, Q, exact
from allocators.errors import at, unknown_name
from allocators.numbers import ZERO
from axioms.catalogue.individuals import mover_does_not_lose
from axioms.catalogue.paradoxes import nothing_moves
from axioms.core.axiom import Axiom
from axioms.core.change import NO_CHANGE, Change
from axioms.core.obligations import Obligation, at_least
from axioms.core.plain import ceil, floor
from axioms.core.runs import Run
from axioms.core.wording import count
from axioms.kinds.people.axioms import TABLE
from axioms.kinds.people.cells import is_named, shown
from axioms.kinds.people.columns import Columns
from axioms.kinds.people.edits import AnyValue, Blanking, HigherValue, Switching
from axioms.kinds.people.table import People

FORMS = {
    "helps": "helps:COLUMN or helps:COLUMN=VALUE",
    "hurts": "hurts:COLUMN or hurts:COLUMN=VALUE",
    "ignores": "ignores:COLUMN",
    "blank_never_helps": "blank_never_helps:COLUMN",
    "floor": "floor:COLUMN=VALUE:SHARE",
    "cap": "cap:COLUMN=VALUE:SHARE",
}


class Requirement(NamedTuple):
    word: str
    column: str
    value: str | None = None
    share: Q = ZERO

    @classmethod
    def read(cls, name: str) -> "Requirement | None":
        """None if the name is of another sort. Raises InputError if it is misspelt."""
        word, _, rest = name.partition(":")
        if (word := word.strip().lower().replace("-", "_")) not in FORMS:
            return None
        share, is_quota = "0", word in ("floor", "cap")
        if is_quota:
            rest, _, share = rest.rpartition(":")
        takes_value = "=" in FORMS[word]
        column, equals, value = rest.partition("=") if takes_value else (rest, "", "")
        if not column.strip() or ((is_quota or equals) and not value.strip()):
            raise InputError(f"Write the axiom {name!r} as {FORMS[word]}.")
        with at(f"The share in {name}"):
            part = exact(share.strip().removesuffix("%")) / (100 if "%" in share else 1)
        if not 0 <= part <= 1:
            raise InputError(f"The share in {name} must be from 0 to 1, as in 0.3, 1/3 or 30%.")
        return cls(word, column.strip(), value.strip() or None, part)

    def require(self, columns: Columns, *, stored: bool = False) -> None:
        """Raises InputError unless the table can be asked this. A `stored` case has few values."""
        columns.require(self.column)
        values = columns.values.get(self.column)
        if self.value is None:
            if self.word in ("helps", "hurts") and not (values and values.ordered):
                raise InputError(
                    f"The column {self.column!r} has no order. Name a value, as in "
                    f"{self.word}:{self.column}=VALUE, or make it numbers, dates or ordered "
                    "categories."
                )
        elif values and not stored and values.named(self.value) is None:
            known = [
                shown(one) for one in values.listed if not columns.sample or one in values.shared
            ]
            if values.is_range or not known:
                raise InputError(f"Nobody can have {self.value!r} in the column {self.column!r}.")
            raise unknown_name(f"value of {self.column}", self.value, known)


@cache
def column_axiom(name: str) -> Axiom | None:
    """The axiom that this name stands for, if it is about a column."""
    if (wanted := Requirement.read(name)) is None:
        return None
    word, column, value, share = wanted
    change: Change = NO_CHANGE
    demands: Callable[..., object]
    if word in ("helps", "hurts"):
        edit_of = HigherValue if value is None else partial(Switching, text=value)
        change = edit_of(column, harms_winners=word == "helps")
        demands = mover_does_not_lose if word == "helps" else _mover_does_not_gain
        edit = f"Raising your own {column}" if value is None else f"Switching {column} to {value}"
        statement = f"{edit} never {'lowers' if word == 'helps' else 'raises'} your chance."
    elif word == "ignores":
        change, demands = AnyValue(column), nothing_moves
        statement = f"Changing someone's {column} changes nobody's chance."
    elif word == "blank_never_helps":
        change, demands = Blanking(column, harms_winners=False), _mover_does_not_gain
        statement = f"Leaving {column} blank never raises your chance."
    else:
        demands = partial(_floor if word == "floor" else _cap, wanted)
        bound = "at least" if word == "floor" else "at most"
        statement = (
            f"In every draw, people whose {column} is {value} get {bound} {share} of the places, "
            "as far as those who are eligible allow."
        )
    return Axiom(
        name,
        statement,
        "not in the papers",
        cast(Callable[..., Iterator[Obligation]], demands),
        change,
        (TABLE,),
        every_draw=word in ("floor", "cap"),
        must_matter=column if word in ("helps", "hurts") else "",
        made_by=column_axiom,
    )


def _mover_does_not_gain(before: Run, after: Run) -> Iterator[Obligation]:
    who, old, new = after.mover(before)
    yield at_least(old, new, "Their share rises from {0} to {1}.", who=who)


def _tally(wanted: Requirement, run: Run) -> tuple[Q, int, int, str]:
    """The places that such people get; how many of them, and of the others, are eligible; and the
    start of a sentence about it."""
    people = cast(People, run.population)
    such = [is_named(one.row[wanted.column], str(wanted.value)) for one in people.members]
    eligible = people.eligible or [True] * len(such)
    got = sum((share for share, counts in zip(run.shares, such, strict=True) if counts), ZERO)
    able = sum(map(min, such, eligible))
    who = f"Those whose {wanted.column} is {wanted.value}".replace("{", "{{").replace("}", "}}")
    return got, able, sum(eligible) - able, who


def _floor(wanted: Requirement, run: Run) -> Iterator[Obligation]:
    got, able, _, who = _tally(wanted, run)
    if due := min(floor(wanted.share * run.k), able):
        says = f"{who} get {{0}} of {count(run.k, 'place')}, and are due {{1}}."
        yield at_least(got, Q(due), says, total=True)


def _cap(wanted: Requirement, run: Run) -> Iterator[Obligation]:
    got, able, others, who = _tally(wanted, run)
    most = max(ceil(wanted.share * run.k), int(run.k) - others)
    if most < min(able, int(run.k)) or got > most:
        says = f"{who} get {{1}} of {count(run.k, 'place')}, and may get {{0}}."
        yield at_least(Q(most), got, says, total=True)
