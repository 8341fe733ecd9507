"""A difference between two runs, as a sentence."""

from typing import Any

from allocators import Q
from allocators.labels import group_name, printable
from axioms.causes.reading import Observable, Who
from axioms.causes.recording import Event
from axioms.core import wording
from axioms.core.counterexample import Cause, Counterexample
from axioms.core.populations import Individual

_LONGEST_CONDITION = 60


def as_cause(
    found: Counterexample, observable: Observable, who: Who, before: Any, after: Any
) -> Cause:
    file, line, name, event = observable.site
    owner, whom = _owner(found, who)
    if column := observable.reading.column:
        whom = f"the {column} of {whom}"
    what = name + observable.part
    if event is Event.RETURN:
        what = f"{name.strip('<>')}(...){observable.part}"
    elif event is Event.BRANCH:
        what = f"`{name if len(name) <= _LONGEST_CONDITION else name[:_LONGEST_CONDITION] + '...'}`"
    if event is Event.BRANCH and whom:
        was, now = ("held", "does not") if before else ("did not hold", "does")
        says = f"{what} {was} for {whom}, and {now}"
    elif event is Event.BRANCH:
        says = f"{what} {'held, and never does' if before else 'never held, and does'}"
    elif observable.is_membership:
        says = (
            f"{whom} was in {what}, and is not"
            if before
            else f"{whom} was not in {what}, and is in it"
        )
    else:
        of = f" {'of' if event is Event.VARIABLE else 'for'} {whom}" if whom else ""
        first, second = _distinguished(before, after)
        says = f"{what}{of} was {first}, and is {second}"
    return Cause(file, line, name, owner, before, after, printable(f"{says} {_once(found)}"))


def _owner(found: Counterexample, who: Who) -> tuple[Any, str]:
    if who.member is None:
        return who.group, "" if who.group is None else f"group {group_name(who.group)}"
    member = found.problems[0].population.members[who.member]
    if isinstance(member, Individual):
        return member.name, _name(member)
    return member, wording.subject(member)


def _name(member: Individual) -> str:
    """A bare number would read as a value, and a bare letter as a word."""
    name = member.name
    return name if isinstance(name, str) and len(name) > 1 else wording.subject(member)


def _once(found: Counterexample) -> str:
    (first, _, _), (second, new_k, origins) = found.problems
    if first == second:
        return f"once k is {wording.number(new_k)}"
    if (gone := sum(first.counts) - sum(second.counts)) <= 0:
        return "after the change"
    leavers = (member for i, member in enumerate(first.members) if i not in (origins or ()))
    names = [_name(member) for member in leavers if isinstance(member, Individual)]
    who = wording.listing(names, 3) or wording.people(gone)
    return f"once {who} {'leaves' if gone == 1 else 'leave'}"


def _distinguished(before: Any, after: Any) -> tuple[str, str]:
    """With the fewest digits that tell two floats apart, and no fewer than four. Long
    fractions that look alike are told apart by their difference."""
    for digits in range(4, 18):
        first, second = _number(before, digits), _number(after, digits)
        if first != second:
            return first, second
    return first, f"{float(abs(after - before)):.2g} {'more' if after > before else 'less'}"


def _number(value: Any, digits: int) -> str:
    if type(value) is float:
        return f"{value + 0.0:.{digits if abs(value) < 1000 else digits + 8}g}"
    return wording.number(value) if type(value) is Q else str(value)
