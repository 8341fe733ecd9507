"""What the rule has answered, so that no problem is put to it twice."""

from allocators import Instance, Q
from axioms.core.people import People
from axioms.core.runs import Run
from axioms.judging.faults import RuleFault

_FEW_PEOPLE, _LONGEST = 8, 64
# Problems with few people come up all through a search. Others come up again soon or never.
_MOST_LASTING, _MOST_RECENT = 150_000, 1_000


class Memory:
    def __init__(self) -> None:
        self._lasting: dict[object, Run | RuleFault] = {}
        self._recent: dict[object, Run | RuleFault] = {}

    def __reduce__(self) -> tuple[object, ...]:
        """A worker starts with none."""
        return Memory, ()

    def clear(self) -> None:
        self._lasting.clear()
        self._recent.clear()

    def place(self, instance: Instance, k: Q) -> tuple[dict[object, Run | RuleFault], object]:
        """The shelf on which this problem's answer belongs, and its key there."""
        if len(instance.buckets) > _LONGEST:
            return {}, None
        is_table = type(instance) is People
        if instance.size <= _FEW_PEOPLE or is_table:
            shelf, most = self._lasting, _MOST_LASTING // 5 if is_table else _MOST_LASTING
        else:
            shelf, most = self._recent, _MOST_RECENT
        if len(shelf) > most:
            shelf.clear()
        # Hashing a new Q takes ten times as long as hashing its two parts.
        return shelf, (instance if is_table else instance.buckets, k.numerator, k.denominator)
