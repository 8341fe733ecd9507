"""A group as a queue, best scores first. A position in it is a number of people served."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate
from operator import neg, sub
from typing import NamedTuple

from allocators.instance import Bucket, Instance, per_instance
from allocators.numbers import ONE, ZERO, Q


class Stop(NamedTuple):
    """A position, and the probability of the bucket in which it was found."""

    people: Q
    probability: Q


class GroupQueue:
    """`people`, `positives` and `negatives` are the totals before each bucket, and at the end."""

    def __init__(self, buckets: Sequence[Bucket]) -> None:
        self.probabilities = [bucket.probability for bucket in buckets]
        self.people = list(accumulate([bucket.size for bucket in buckets], initial=ZERO))
        self.positives = list(accumulate([p * size for _, p, size in buckets], initial=ZERO))
        self.negatives = list(map(sub, self.people, self.positives))

    def first_at(self, rate: Q, *, of_positives: bool) -> Stop:
        """The first position that serves this part of the positives, or of the negatives."""
        totals = self.positives if of_positives else self.negatives
        if not (amount := rate * totals[-1]):
            return Stop(ZERO, self.probabilities[0])
        return self._inside(bisect_left(totals, amount) - 1, amount, of_positives)

    def last_at(self, rate: Q, *, of_positives: bool) -> Stop:
        """The last position that serves no more than this part of them."""
        totals = self.positives if of_positives else self.negatives
        if (amount := rate * totals[-1]) >= totals[-1]:
            return Stop(self.people[-1], self.probabilities[-1])
        return self._inside(bisect_right(totals, amount) - 1, amount, of_positives)

    def _inside(self, bucket: int, amount: Q, of_positives: bool) -> Stop:
        p = self.probabilities[bucket]
        if of_positives:
            return Stop(self.people[bucket] + (amount - self.positives[bucket]) / p, p)
        return Stop(self.people[bucket] + (amount - self.negatives[bucket]) / (1 - p), p)

    def above(self, probability: Q, *, ties: bool) -> Q:
        """The people with a higher probability, and with `ties` also those who have just that."""
        find = bisect_right if ties else bisect_left
        return self.people[find(self.probabilities, -probability, key=neg)]

    def positives_among(self, people: Q) -> Q:
        last = self._bucket_at(people)
        return self.positives[last] + (people - self.people[last]) * self.probabilities[last]

    def serving(self, people: Q, ahead: Q = ONE, behind: Q = ZERO) -> list[Q]:
        """The shares if so many people get `ahead` each, and the others get `behind`."""
        last = self._bucket_at(people)
        part = (people - self.people[last]) / (self.people[last + 1] - self.people[last])
        rest = len(self.probabilities) - last - 1
        return [ahead] * last + [behind + part * (ahead - behind)] + [behind] * rest

    def _bucket_at(self, people: Q) -> int:
        return bisect_left(self.people, people, 1, len(self.probabilities)) - 1


@per_instance
def queues(instance: Instance) -> list[GroupQueue]:
    return [GroupQueue(instance.buckets_of(group)) for group in instance.groups]
