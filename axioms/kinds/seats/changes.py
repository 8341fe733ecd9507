"""The changes, as they are made to parties."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, combinations, pairwise
from operator import add, sub
from random import Random
from typing import Any, TypeAlias

from allocators import InputError, Q
from axioms.changes import Departure, HigherScore, LargerBudget, Relabelling, Scaling, Variants
from axioms.core.change import Change, LazyList, leads_to
from axioms.core.plain import halvings
from axioms.core.populations import Origins
from axioms.core.runs import Case, Problem, Run
from axioms.core.wording import count, listing, sentence, subject
from axioms.kinds.seats.parties import Parties, read_parties
from axioms.kinds.seats.shrinking import lower_sizes

Sizes: TypeAlias = tuple[int, ...]

_SIMPLE_TOTAL = 14


def for_parties(change: Change) -> Change:
    if isinstance(change, HigherScore | Relabelling):
        raise InputError(f"{type(change).__name__} is not a change that parties can undergo.")
    if type(change) is Departure:
        return _PartiesLeave(with_shares=change.with_shares)
    if type(change) is Variants:
        return _PartyVariants(change._function, change._says)
    return {LargerBudget: _MoreSeats(), Scaling: _SizesMultiply()}.get(type(change), change)


def _among(run: Run) -> str:
    return count(run.k, "seat")


class _MoreSeats(LargerBudget):
    def steps(self, population: Any, k: Q, domain: Any) -> Iterable[Q]:
        """An audit's own k may be beyond those that are listed."""
        largest = domain.largest_budget(population)
        return map(Q, range(int(k) + 1, int(largest if k <= largest else k + largest) + 1))

    def sample(self, rng: Random, population: Any, k: Q, generator: Any) -> Q:
        return k + rng.choice((1, 1, 1, 1, 2, rng.randint(1, 10)))

    def sample_backwards(self, rng: Random, population: Any, k: Q, generator: Any) -> Case | None:
        return Case(population, k - 1, k) if k > generator.domain.least_budget(population) else None

    def describe(self, before: Run, after: Run) -> str:
        return f"The number of seats rises from {int(before.k):,} to {int(after.k):,}."


class _PartiesLeave(Departure):
    def steps(self, population: Any, k: Q, domain: Any) -> Iterator[tuple[int, ...]]:
        everyone = range(len(population.members))
        for many in range(1, domain.most_leavers(population, k) + 1):
            for gone in combinations(everyone, many):
                yield tuple([int(position in gone) for position in everyone])

    def between(self, first: Problem, second: Problem) -> tuple[int, ...] | None:
        unchanged = set(second.population.members) <= set(first.population.members)
        return super().between(first, second) if unchanged else None

    def describe(self, before: Run, after: Run) -> str:
        stayers = set(after.population.members)
        gone = [party for party in before.population.members if party not in stayers]
        who = listing([subject(party) for party in gone])
        leave, their = ("leaves", "its") if len(gone) == 1 else ("leave", "their")
        # The seats of a rule that breaks feasibility are not the difference of the two budgets.
        pairs = zip(before.population.members, before.shares, strict=True)
        seats = sum(share for party, share in pairs if self.with_shares and party not in stayers)
        if not seats:
            empty, same = " with no seat" * self.with_shares, "the same " * (before.k == after.k)
            return f"{sentence(who)} {leave}{empty}, and the rest divide {same}{_among(after)}."
        taken = count(seats, "seat")
        return f"{sentence(who)} {leave} with {their} {taken}, and the rest divide {_among(after)}."


class _SizesMultiply(Scaling):
    says = "Every size is multiplied by {0}, and the number of seats stays."

    def apply(self, before: Run, step: Q) -> Problem:
        return super().apply(before, step)._replace(k=before.k)


class _PartyVariants(Variants):
    """The function gets a dict of sizes, and yields such dicts."""

    def _show(self, population: Parties, k: Q) -> tuple[dict[str, int], int]:
        return population.sizes, int(k)

    def _read(self, given: object, original: Any) -> Parties:
        if not isinstance(given, dict):
            raise InputError("It must yield pairs (sizes, k), with sizes as a dict by name.")
        return read_parties(given, None)


class Resizing(Change):
    """The same parties and k, with other sizes. A step is how much each party grows."""

    grid = "one party growing by 0.1% as another grows or shrinks by 10%, or by at least 1 and 2"

    def apply(self, before: Run, step: Sizes) -> Problem | None:
        parties: Any = before.population
        sizes = list(map(add, parties.numbers, step))
        if min(sizes) < 1 or not any(step):
            return None
        return Problem(parties.resized(sizes), before.k, range(len(step)))

    def steps(self, population: Any, k: Q, domain: Any) -> Iterable[Sizes]:
        if not domain.proof_total:
            return self.single_steps(population, k, domain)
        others = _all_sizes(len(population.members), domain.proof_total)
        return (growth_to(sizes, population) for sizes in others)

    def single_steps(self, population: Any, k: Q, domain: Any) -> Sequence[Sizes]:
        sizes, parties = population.numbers, len(population.members)

        def nth(index: int) -> Sizes:
            step, (slow, fast) = [0] * parties, divmod(index // 2, parties - 1)
            fast += fast >= slow
            step[slow] = max(1, sizes[slow] // 1000)
            step[fast] = max(2, sizes[fast] // 10) * (-1) ** (index % 2)
            return tuple(step)

        return LazyList(2 * parties * (parties - 1), nth)

    def sample(self, rng: Random, population: Any, k: Q, generator: Any) -> Sizes:
        return growth_to(generator.other_sizes(rng, population), population)

    def between(self, first: Problem, second: Problem) -> Sizes | None:
        if first.population.groups != second.population.groups:
            return None
        step = growth_to(second.numbers, first.population)
        return step if leads_to(self, first, step, second) else None

    def carry(self, old: Case, new: Problem, targets: Origins) -> Iterator[Sizes]:
        rows = zip(Problem(*old[:2]).numbers, old.step, targets, strict=True)
        kept = [(was, more) for was, more, target in rows if target is not None]
        yield growth_to([was + more for was, more in kept], new.population)
        pairs = zip(kept, new.numbers, strict=True)
        yield tuple((2 * more * now + was) // (2 * was) for (was, more), now in pairs)

    def simpler(self, case: Case) -> Iterator[Sizes]:
        parties, step = Problem(*case[:2]), case.step
        moving = [position for position, more in enumerate(step) if more]
        for part in halvings(len(moving)):
            still = set(moving[part.start : part.stop])
            yield tuple(0 if position in still else more for position, more in enumerate(step))
        for at in moving:
            for less in (1, step[at] // 2, step[at] * 9 // 10):
                yield (*step[:at], less, *step[at + 1 :])
        if len(step) <= 4:
            lower = lower_sizes(list(map(add, parties.numbers, step)), 100)
            for sizes in chain(lower, _all_sizes(len(step), _SIMPLE_TOTAL)):
                yield growth_to(sizes, parties)

    def weight(self, step: Sizes) -> tuple[int, int]:
        """Among a few parties all may change, but in a long table as few as possible should."""
        return max(4, len(step) - step.count(0)), sum(map(abs, step))

    def describe(self, before: Run, after: Run) -> str:
        return f"The sizes change, and the parties divide the same {_among(after)}."


def growth_to(sizes: Iterable[int], parties: Any) -> Sizes:
    return tuple(map(sub, sizes, parties.numbers))


def sizes_ending_at(ends: Iterable[int]) -> Sizes:
    """The sizes whose running totals these are."""
    return tuple(end - start for start, end in pairwise((0, *ends)))


def _all_sizes(parties: int, most_in_all: int) -> Iterator[Sizes]:
    return map(sizes_ending_at, combinations(range(1, most_in_all + 1), parties))
