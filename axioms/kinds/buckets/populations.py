"""Random populations that reach the edges of every dimension."""

from random import Random

from allocators import Bucket, Instance, Q
from allocators.labels import Group
from allocators.numbers import HALF, ONE, ZERO
from axioms.core.generator import LARGEST_HINT
from axioms.core.plain import ceil, floor
from axioms.core.randomness import sometimes, tiny, up_to, weighted
from axioms.kinds.buckets.coincidences import COINCIDENCES, Draft, people_in, resize, set_positives
from axioms.kinds.buckets.patterns import ladder, tied_ranks
from axioms.kinds.buckets.styles import probability_style, size_style
from axioms.kinds.labels import Labelling

LARGEST_BUCKET = 10**7

_GROUPS = ((46, (2, 2)), (25, (3, 3)), (16, (4, 5)), (10, (6, 12)), (1.5, (13, 40)))
_BUCKETS = ((30, (1, 2)), (36, (1, 3)), (24, (2, 5)), (8, (4, 10)), (1.5, (11, 30)))
_FEW = ((3, (2, 2)), (2, (3, 3)), (1, (1, 4)))


class Populations(Labelling):
    """Draws instances of a domain.

    With `floats`, probabilities stay a millionth apart, so that a rule can tell them apart.
    Without `large`, instances have at most four groups of four buckets, where the domain allows.
    """

    def __post_init__(self) -> None:
        super().__post_init__()
        self.parts = [number for number in self.hints.numbers if number < 1]
        self._largest = min(
            self.domain.sizes.most or LARGEST_BUCKET, self.domain.max_people or LARGEST_BUCKET
        )

    def population(self, rng: Random) -> Instance:
        drafts = (self.large and sometimes(rng, 0.05) and self._pattern(rng)) or self._drafts(rng)
        labels = self.labels(rng, len(drafts))
        if len(drafts) > 1 and sometimes(rng, 0.45):
            edited = [dict(draft) for draft in drafts]
            self.add_coincidences(rng, edited)
            instance = self.build(labels, edited)
            if self.domain.allows(instance):
                return instance
        return self.build(labels, drafts)

    def _pattern(self, rng: Random) -> list[Draft] | None:
        groups = self.domain.groups.clip(rng.choice((2, 2, 3, 4)))
        drafts = rng.choice((ladder, tied_ranks))(rng, groups, max(10, self._largest))
        if not self.domain.groups.holds(len(drafts)):
            return None
        labels = [self.domain.label(position) for position in range(len(drafts))]
        return drafts if self.domain.allows(self.build(labels, drafts)) else None

    def hinted_part(self, rng: Random) -> Q:
        """A number for 0 to 1 that the rule's constants suggest. It may fall outside."""
        number = rng.choice(self.hints.numbers)
        if number > 1:
            bottom = ceil(number) + rng.choice((0, 0, 1))
            return rng.choice((number / 100, 1 / number, Q(rng.randint(1, bottom), bottom)))
        above = next((part for part in self.parts if part > number), ONE)
        nudge = tiny(rng) * number
        near = (number + nudge, number - nudge, (number + above) / 2, number / 2)
        return rng.choice((number, number, number, 1 - number, 1 - number / 2, *near))

    def probability(self, p: Q) -> Q:
        """The nearest thing to p that may be used."""
        grid, (low, high) = self.domain.probabilities, self.domain.probability_range
        if not ZERO <= p <= ONE:
            p = ZERO if p < ZERO else ONE
        if grid is not None:
            return p if p in grid else grid[min(len(grid) - 1, floor(p * len(grid)))]
        if not low <= p <= high:
            p = low + p * (high - low)
        if self.floats and p.denominator > 1000 and 10**6 % p.denominator:
            p = min(max(Q(floor(p * 10**6 + HALF), 10**6), low), high)
        return p

    def _shape(self, rng: Random) -> list[int]:
        domain = self.domain
        groups = rng.randint(*weighted(rng, _GROUPS if self.large else _FEW))
        span = weighted(rng, _BUCKETS[: 5 if groups < 6 else 2] if self.large else _FEW)
        if domain.groups.least == 1 and sometimes(rng, 0.1):
            groups = 1
        hinted = self._count(rng) if self.lengths and sometimes(rng, 0.15) else 0
        place = rng.randrange(3)
        if hinted and place == 0:
            groups, span = min(hinted, 300), (1, 2)
        groups = domain.groups.clip(groups)
        shape = [rng.randint(1 if self.large is False else span[0], span[1]) for _ in range(groups)]
        if sometimes(rng, 0.12):
            shape = [shape[0]] * groups
        if hinted and place == 1:
            shape[rng.randrange(groups)] = hinted
        elif hinted and place == 2:
            shape = [(hinted + index) // groups for index in range(groups)]
        elif self.large and sometimes(rng, 0.025):
            shape[rng.randrange(groups)] = 10 + up_to(rng, 300)
        shape = [domain.buckets.clip(count) for count in shape]
        if domain.max_people is not None and sum(shape) * domain.sizes.least > domain.max_people:
            return [domain.buckets.least] * domain.groups.least
        return shape

    def _count(self, rng: Random) -> int:
        count = rng.choice(self.lengths) + rng.choice((0, 0, 1, 1, -1))
        # Long instances are slow, so they come up in inverse proportion to their length.
        return count if rng.random() * count < 25 else 0

    def _drafts(self, rng: Random) -> list[Draft]:
        domain, shape = self.domain, self._shape(rng)
        next_probability = probability_style(rng, max(shape))
        next_size = size_style(rng, max(10, self._largest))
        hinted_probabilities = bool(self.hints.numbers) and sometimes(rng, 0.25)
        hinted_sizes = bool(self.wholes) and sometimes(rng, 0.25)
        drafts = []
        for count in shape:
            draft: Draft = {}
            for _ in range(2 * count + 1):
                hinted = hinted_probabilities and sometimes(rng, 0.4)
                p = self.probability(self.hinted_part(rng) if hinted else next_probability())
                hinted = hinted_sizes and sometimes(rng, 0.4)
                draft[p] = domain.sizes.clip(self.hinted_whole(rng) if hinted else next_size())
                if len(draft) == count:
                    break
            drafts.append(draft)
        self._repair(drafts)
        return drafts

    def _repair(self, drafts: list[Draft]) -> None:
        """Bring drafts into the domain without drawing again, which might never end."""
        domain, least = self.domain, self.domain.sizes.least
        low, high = domain.probability_range
        steps = domain.buckets.least + 1
        spare = domain.probabilities or [low + (high - low) * i / steps for i in range(1, steps)]
        for draft in drafts:
            for p in spare:
                if len(draft) < domain.buckets.least:
                    draft.setdefault(p, least)
        used = {p for draft in drafts for p in draft}
        if used in ({ZERO}, {ONE}) and not domain.degenerate:
            drafts[-1] = {next(p for p in spare if p not in used): people_in(drafts[-1])}
        if 0 < (total := sum(map(people_in, drafts))) < domain.budgets.least:
            factor = -(-domain.budgets.least // total)
            for draft in drafts:
                draft.update({p: domain.sizes.clip(size * factor) for p, size in draft.items()})
        total = sum(map(people_in, drafts))
        if domain.max_people is not None and total > domain.max_people:
            reserved = least * sum(map(len, drafts))
            for draft in drafts:
                for p, size in draft.items():
                    draft[p] = least + (size - least) * (domain.max_people - reserved) // (
                        total - reserved
                    )

    def add_coincidences(self, rng: Random, drafts: list[Draft]) -> None:
        for _ in range(rng.choice((1, 1, 1, 2, 3))):
            model, *others = rng.sample(drafts, len(drafts))
            if self.hints.numbers and sometimes(rng, 0.35):
                self._meet_a_hint(rng, model, others)
                continue
            coincidence = rng.choice(COINCIDENCES)
            for group in others if sometimes(rng, 0.4) else others[:1]:
                coincidence(rng, model, group)

    def _meet_a_hint(self, rng: Random, group: Draft, others: list[Draft]) -> None:
        aim = rng.randrange(6 if self.wholes else 2)
        if aim == 0:
            set_positives(rng, group, people_in(group) * self.hinted_part(rng))
        elif aim == 1:
            p = rng.choice(list(rng.choice((group, others[0]))))
            group.setdefault(p + rng.choice((1, -1)) * self.hinted_part(rng), rng.randint(1, 9))
        elif aim == 2:
            resize(rng, group, self.hinted_whole(rng))
        elif aim == 3:
            ratio = self.hinted_whole(rng)
            resize(rng, group, min(LARGEST_HINT, people_in(others[0]) * ratio))
        else:
            total = self.hinted_whole(rng)
            if sum(map(people_in, others)) >= total:
                for other in others:
                    resize(rng, other, rng.randint(1, max(1, total // (len(others) + 1))))
            resize(rng, group, max(1, total - sum(map(people_in, others))))

    def build(self, labels: list[Group], drafts: list[Draft]) -> Instance:
        buckets = []
        for label, draft in zip(labels, drafts, strict=True):
            usable = {self.probability(p): size for p, size in draft.items()}
            buckets += [Bucket(label, p, Q(n)) for p, n in sorted(usable.items(), reverse=True)]
        return Instance._of(buckets)
