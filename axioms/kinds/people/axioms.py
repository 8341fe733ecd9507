"""Axioms that only a rule that picks people from a table can be asked to keep."""

from collections.abc import Iterator
from itertools import groupby
from typing import cast

from axioms.catalogue.individuals import SHARES_DIFFER, mover_does_not_lose, score_order
from axioms.catalogue.paradoxes import nothing_moves
from axioms.core.axiom import SCORES, Axiom, Need, axiom
from axioms.core.intervals import bounds
from axioms.core.obligations import Obligation, Series, all_equal, at_least
from axioms.core.runs import Run
from axioms.kinds.people.changes import Shuffle
from axioms.kinds.people.columns import Columns
from axioms.kinds.people.edits import NewPrivilege
from axioms.kinds.people.table import People
from axioms.kinds.people.values import means_yes

TABLE = Need("it is for rules that pick people (see axioms.selects, or --selects)")
PRIVILEGES = Need("the table has no privileges (see privileges=[...], or --privilege)")

_RESERVATIONS = "Sönmez and Yenmez, Econometrica 2022"


@axiom(
    change=NewPrivilege(),
    source=_RESERVATIONS,
    needs=(TABLE, PRIVILEGES),
    must_matter="a privilege",
)
def privilege_monotonicity(before: Run, after: Run) -> Iterator[Obligation]:
    """Declaring a privilege never lowers your chance."""
    return mover_does_not_lose(before, after)


@axiom(source=_RESERVATIONS, needs=(TABLE, SCORES))
def no_justified_envy(run: Run) -> Iterator[Obligation]:
    """Nobody has a lower chance than someone with a lower score, no privilege that they lack, and
    the same other columns."""
    people, shares = cast(People, run.population), list(run.shares)
    persons, privileges = list(people.members), people.columns.privileges
    held = [
        frozenset(name for name in privileges if means_yes(person.row[name])) for person in persons
    ]
    says = "{who} gets {0}, but {other}, with a worse score and no other privilege, gets {1}."
    for peers in people.alike(but=[people.columns.score, *privileges]):
        # For each set of privileges, whoever has the least among the better scores so far.
        worst_off: dict[frozenset[str], int] = {}
        peers.sort(key=lambda i: -persons[i].probability)
        for tied in (list(level) for _, level in groupby(peers, lambda i: persons[i].probability)):
            for i, j in ((i, j) for j in tied for i in worst_off.values() if held[j] <= held[i]):
                yield at_least(shares[i], shares[j], says, who=persons[i], other=persons[j])
            for j in tied:
                rivals = worst_off.get(held[j], j), j
                worst_off[held[j]] = min(rivals, key=lambda i: bounds(shares[i])[1])


@axiom(source="not in the papers", needs=(TABLE,))
def equal_treatment(run: Run) -> Iterator[Obligation]:
    """People who differ only in id have the same chance."""
    people = cast(People, run.population)
    for twins in people.alike():
        who = [people.members[i] for i in twins]
        if len(twins) > 1:
            yield all_equal([run.shares[i] for i in twins], SHARES_DIFFER, who=who)


@axiom(change=Shuffle(), source="not in the papers", needs=(TABLE,))
def row_order(before: Run, after: Run) -> Series:
    """Shuffling the rows changes nobody's chance."""
    return nothing_moves(before, after)


TABLE_AXIOMS = (privilege_monotonicity, no_justified_envy, equal_treatment, row_order)

COMPARING = (score_order, no_justified_envy, equal_treatment)
"""Those that compare people who are alike."""


def free_columns(axiom: Axiom, columns: Columns) -> list[str | None]:
    """Those in which the people whom such an axiom compares may differ."""
    if axiom == equal_treatment:
        return []
    return [columns.score, *columns.privileges * (axiom == no_justified_envy)]
