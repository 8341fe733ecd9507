"""Instances like a given one. Each edit adds one trait, and keeps the others where it can."""

from collections.abc import Callable
from random import Random
from typing import NamedTuple

from allocators import Bucket, Instance, Q
from allocators.labels import Group
from axioms.core.randomness import fraction, sometimes, tiny, up_to
from axioms.kinds.buckets.coincidences import Draft, resize
from axioms.kinds.buckets.populations import LARGEST_BUCKET, Populations
from axioms.kinds.buckets.styles import probability_style, size_style

_MOST_BUCKETS = 400
_NUDGES = (Q(1, 4), Q(1, 12), Q(1, 100))
_LARGEST_EXACT_BUCKET = 10**12


class _Drafts(NamedTuple):
    rng: Random
    generator: Populations
    labels: list[Group]
    drafts: list[Draft]

    def some(self) -> list[Draft]:
        return self.drafts if sometimes(self.rng, 0.5) else [self.rng.choice(self.drafts)]


def varied(rng: Random, generator: Populations, old: Instance) -> Instance | None:
    drafts = [{p: int(size) for _, p, size in old.buckets_of(group)} for group in old.groups]
    edited = _Drafts(rng, generator, list(old.groups), drafts)
    for _ in range(rng.choice((1, 1, 1, 2, 3))):
        rng.choice(_EDITS)(edited)
        # An edit may leave a probability outside 0 to 1, which the next must not meet.
        drafts[:] = [{generator.probability(p): n for p, n in one.items()} for one in drafts]
    most = LARGEST_BUCKET if generator.floats else _LARGEST_EXACT_BUCKET
    most = max(most, *(int(bucket.size) for bucket in old.buckets))
    for draft in drafts:
        draft.update({p: max(1, min(size, most)) for p, size in draft.items()})
    fits = sum(map(len, drafts)) <= _MOST_BUCKETS
    return generator.build(edited.labels, drafts) if fits else None


def _one_size(edited: _Drafts) -> None:
    rng, generator, _, drafts = edited
    size = (draft := rng.choice(drafts))[p := rng.choice(list(draft))]
    hinted = generator.hinted_whole(rng) if generator.wholes else 1
    other = rng.choice(list(rng.choice(drafts).values()))
    draft[p] = max(
        1, rng.choice((size + 1, size - 1, 2 * size, size // 2, 10 * size, hinted, other))
    )


def _one_probability(edited: _Drafts) -> None:
    rng, generator, _, drafts = edited
    p, other = rng.choice(list(draft := rng.choice(drafts))), rng.choice(list(rng.choice(drafts)))
    hinted = generator.hinted_part(rng) if generator.hints.numbers else fraction(rng)
    near = (p / 2, p / 10, (1 + p) / 2, other, other + tiny(rng), hinted, Q(rng.randint(0, 1)))
    size = draft[p] if sometimes(rng, 0.4) else draft.pop(p)
    draft[generator.probability(rng.choice(near))] = size


def _new_sizes(edited: _Drafts) -> None:
    source, factor = size_style(edited.rng, LARGEST_BUCKET), 1 + up_to(edited.rng, 10_000)
    scaling = sometimes(edited.rng, 0.5)
    for draft in edited.some():
        draft.update({p: size * factor if scaling else source() for p, size in draft.items()})


def _new_probabilities(edited: _Drafts) -> None:
    source = probability_style(edited.rng, max(map(len, edited.drafts)))
    for draft in edited.some():
        sizes = list(draft.values())
        draft.clear()
        draft.update({edited.generator.probability(source()): size for size in sizes})


def _further_rungs(edited: _Drafts) -> None:
    """Go on at one end as the last two buckets do, or more steeply."""
    rng = edited.rng
    upwards, rungs, steeper = sometimes(rng, 0.3), up_to(rng, 8), rng.choice((1, 1, 2, 10))
    for draft in edited.some():
        before, last = (sorted(draft, reverse=not upwards)[-2:] * 2)[-2:]
        far, near = (1 - before, 1 - last) if upwards else (before, last)
        ratio = (near / far if near < far else Q(1, 2)) / steeper
        growth, size = Q(draft[last], draft[before]), Q(draft[last])
        for _ in range(rungs if near.denominator < 10**60 else 0):
            near, size = near * ratio, size * growth
            draft[1 - near if upwards else near] = max(1, int(size))


def _longer(edited: _Drafts) -> None:
    scores = [Q(edited.rng.randint(0, 1000), 1000) for _ in range(up_to(edited.rng, 40))]
    for draft in edited.some():
        sizes = list(draft.values())
        draft.update({p: edited.rng.choice(sizes) for p in scores})


def _shorter(edited: _Drafts) -> None:
    rng, _, labels, drafts = edited
    if len(draft := drafts[index := rng.randrange(len(drafts))]) > 1 and sometimes(rng, 0.7):
        del draft[rng.choice(list(draft))]
    elif len(drafts) > 1:
        del labels[index], drafts[index]


def _more_groups(edited: _Drafts) -> None:
    rng, generator, labels, drafts = edited
    factor, ratio = rng.choice((1, 1, 2, 3)), rng.choice((1, 1, Q(1, 2), Q(9, 10)))
    names = map(generator.domain.label, range(generator.domain.groups.clip(len(labels) + 8)))
    for name in [name for name in names if name not in labels][: up_to(rng, 8)]:
        model = drafts[-1] if factor > 1 or ratio < 1 else rng.choice(drafts)
        labels.append(name)
        drafts.append({p * ratio: size * factor for p, size in model.items()})


def _converging_groups(edited: _Drafts) -> None:
    """Group sizes close in on the largest by a constant ratio, as levels do in water-filling."""
    ratio = edited.rng.choice((2, 3, 5, len(edited.drafts), 2 * len(edited.drafts)))
    limit = min(ratio ** len(edited.drafts), LARGEST_BUCKET)
    for rung, draft in enumerate(edited.drafts):
        resize(edited.rng, draft, max(len(draft), limit - limit // ratio**rung))


def _new_labels(edited: _Drafts) -> None:
    edited.labels[:] = edited.generator.labels(edited.rng, len(edited.labels), unusual=True)


def _coincidence(edited: _Drafts) -> None:
    if len(edited.drafts) > 1:
        edited.generator.add_coincidences(edited.rng, edited.drafts)


_EDITS: tuple[Callable[[_Drafts], None], ...] = (
    *(_one_size, _one_probability, _further_rungs, _coincidence) * 2,
    *(
        _new_sizes,
        _new_probabilities,
        _longer,
        _shorter,
        _more_groups,
        _converging_groups,
        _new_labels,
    ),
)


def nudged(rng: Random, generator: Populations, instance: Instance) -> Instance:
    """With a few people moved, or one probability changed."""
    rows = list(instance.buckets)
    index = rng.randrange(len(rows))
    group, p, size = rows[index]
    near = min(max(p + rng.choice((1, -1)) * rng.choice(_NUDGES), Q(0)), Q(1))
    other = generator.probability(rng.choice((near, near, Q(rng.randint(0, 12), 12))))
    many = Q(rng.choice((1, 1, rng.randint(1, max(1, int(size))))))
    fewer, there = Bucket(group, p, max(Q(0), size - many)), rng.choice(instance.buckets)
    rows[index : index + 1] = rng.choice(
        (
            [Bucket(group, other, size)],
            [Bucket(group, other, size)],
            [Bucket(group, p, size + many)],
            [fewer],
            [fewer, there._replace(size=many)],
            [fewer, Bucket(there.group, other, many)],
            [rows[index], Bucket(group, other, Q(1))],
        )
    )
    return Instance.from_rows(rows) if any(row.size for row in rows) else instance
