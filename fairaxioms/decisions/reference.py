"""Each group's selection rate as a part of a reference group's: the four-fifths rule."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from allocators import InputError, Q
from allocators.errors import unknown_name
from allocators.labels import Group, group_name
from fairaxioms.decisions.intervals import Proportion, RateInterval, ratio_interval
from fairaxioms.decisions.rates import GroupRates
from fairaxioms.decisions.significance import LEVEL
from fairaxioms.population.lookalikes import label_key, parts_of

FOUR_FIFTHS = Q(4, 5)

_TOO_FEW_BELOW, _ENOUGH_FROM = 30, 100
_BETWEEN_LABELS = re.compile(r"\s*[/,]\s*")


@dataclass(frozen=True)
class SelectionRatio:
    """A group's selection rate over that of the reference group."""

    value: Q
    interval: RateInterval  # Those of all the groups hold together, 19 times in 20.

    @property
    def below_four_fifths(self) -> bool:
        return bool(self.value < FOUR_FIFTHS)

    @property
    def clearly_below(self) -> bool:
        """Whether the whole interval is below four fifths."""
        return self.interval.high < float(FOUR_FIFTHS)


def fair_size(people: Sequence[Q]) -> int:
    """The fewest people that a group needs to be a yardstick for groups of these sizes.

    It is 2% of everyone, kept between 30 and 100, and at most half of the largest group.
    """
    sizes = list(map(int, people))
    wanted = min(max(-(-sum(sizes) // 50), _TOO_FEW_BELOW), _ENOUGH_FROM)
    return min(wanted, (max(sizes) + 1) // 2)


def find_reference(groups: Sequence[GroupRates], named: object) -> GroupRates:
    """The group that was named, or else the most chosen of a fair size."""
    if named is None:
        least = fair_size([one.people for one in groups])
        large = [one for one in groups if one.people >= least]
        return min(large, key=lambda one: (-one.mean_share, -one.people, group_name(one.group)))
    typed = " / ".join(map(str, named)) if isinstance(named, tuple | list) else str(named)
    for spelling in (str, label_key, lambda text: _BETWEEN_LABELS.sub("/", label_key(text))):
        found = [one for one in groups if spelling(typed) in map(spelling, _names(one.group))]
        if len(found) == 1:
            return found[0]
    error = unknown_name("group", typed, (group_name(one.group) for one in groups))
    raise InputError(f"--reference (in Python, reference=) must name one group. {error}")


def _names(group: Group) -> tuple[str, str]:
    return group_name(group), " / ".join(map(str, parts_of(group)))


def ratio_to(reference: GroupRates, group: GroupRates, groups: int) -> SelectionRatio | None:
    """None if nobody in the reference group was chosen."""
    if not reference.places:
        return None
    if group is reference:
        return SelectionRatio(Q(1), RateInterval(1.0, 1.0))
    top, bottom = (Proportion(float(g.mean_share), int(g.people)) for g in (group, reference))
    interval = ratio_interval(top, bottom, float(LEVEL) / (groups - 1))
    return SelectionRatio(group.mean_share / reference.mean_share, interval)
