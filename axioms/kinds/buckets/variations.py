"""Problems like a given one. Each edit adds one trait, and keeps the others where it can."""

from collections.abc import Callable
from random import Random
from typing import NamedTuple, cast

from allocators import Instance, Q
from allocators.labels import Group
from axioms.core.columns import Cell, Record
from axioms.core.people import People
from axioms.core.runs import Problem
from axioms.generation.coincidences import Draft, resize
from axioms.generation.generator import Generator
from axioms.generation.populations import LARGEST_BUCKET
from axioms.generation.styles import fraction, probability_style, size_style, sometimes, tiny, up_to
from axioms.generation.tables import TableGenerator, numbered

_MOST_BUCKETS, _MOST_ROWS = 400, 200
_LARGEST_EXACT_BUCKET = 10**12


def vary(rng: Random, generator: Generator, problem: Problem) -> Problem | None:
    """None if the edit led out of the domain."""
    old, k, _ = problem
    if sometimes(rng, 0.25):
        return Problem(old, generator.budget(rng, old))
    if isinstance(generator, TableGenerator):
        new: Instance | None = _other_table(rng, generator, cast(People, old))
    else:
        new = _other_buckets(rng, generator, old)
    if new is None or not generator.domain.allows(new):
        return None
    scaled = k * new.size / old.size
    k = rng.choice((k, k, scaled, Q(int(scaled)), k + new.size - old.size))
    if sometimes(rng, 0.3) or not generator.domain.allows_budget(new, k):
        k = generator.budget(rng, new)
    return Problem(new, k)


class _Sketch(NamedTuple):
    rng: Random
    generator: Generator
    labels: list[Group]
    drafts: list[Draft]

    def some(self) -> list[Draft]:
        return self.drafts if sometimes(self.rng, 0.5) else [self.rng.choice(self.drafts)]


def _other_buckets(rng: Random, generator: Generator, old: Instance) -> Instance | None:
    drafts = [{p: int(size) for _, p, size in old.buckets_of(group)} for group in old.groups]
    sketch = _Sketch(rng, generator, list(old.groups), drafts)
    for _ in range(rng.choice((1, 1, 1, 2, 3))):
        rng.choice(_EDITS)(sketch)
        # An edit may leave a probability outside 0 to 1, which the next must not meet.
        drafts[:] = [{generator.probability(p): n for p, n in one.items()} for one in drafts]
    most = LARGEST_BUCKET if generator.floats else _LARGEST_EXACT_BUCKET
    most = max(most, *(int(bucket.size) for bucket in old.buckets))
    for draft in drafts:
        draft.update({p: max(1, min(size, most)) for p, size in draft.items()})
    fits = sum(map(len, drafts)) <= _MOST_BUCKETS
    return generator.build(sketch.labels, drafts) if fits else None


def _one_size(sketch: _Sketch) -> None:
    rng, generator, _, drafts = sketch
    size = (draft := rng.choice(drafts))[p := rng.choice(list(draft))]
    hinted = generator.hinted_whole(rng) if generator.wholes else 1
    other = rng.choice(list(rng.choice(drafts).values()))
    draft[p] = max(
        1, rng.choice((size + 1, size - 1, 2 * size, size // 2, 10 * size, hinted, other))
    )


def _one_probability(sketch: _Sketch) -> None:
    rng, generator, _, drafts = sketch
    p, other = rng.choice(list(draft := rng.choice(drafts))), rng.choice(list(rng.choice(drafts)))
    hinted = generator.hinted_part(rng) if generator.hints.numbers else fraction(rng)
    near = (p / 2, p / 10, (1 + p) / 2, other, other + tiny(rng), hinted, Q(rng.randint(0, 1)))
    size = draft[p] if sometimes(rng, 0.4) else draft.pop(p)
    draft[generator.probability(rng.choice(near))] = size


def _new_sizes(sketch: _Sketch) -> None:
    source, factor = size_style(sketch.rng, LARGEST_BUCKET), 1 + up_to(sketch.rng, 10_000)
    scaling = sometimes(sketch.rng, 0.5)
    for draft in sketch.some():
        draft.update({p: size * factor if scaling else source() for p, size in draft.items()})


def _new_probabilities(sketch: _Sketch) -> None:
    source = probability_style(sketch.rng, max(map(len, sketch.drafts)))
    for draft in sketch.some():
        sizes = list(draft.values())
        draft.clear()
        draft.update({sketch.generator.probability(source()): size for size in sizes})


def _further_rungs(sketch: _Sketch) -> None:
    """Go on at one end as the last two buckets do, or more steeply."""
    rng = sketch.rng
    upwards, rungs, steeper = sometimes(rng, 0.3), up_to(rng, 8), rng.choice((1, 1, 2, 10))
    for draft in sketch.some():
        before, last = (sorted(draft, reverse=not upwards)[-2:] * 2)[-2:]
        far, near = (1 - before, 1 - last) if upwards else (before, last)
        ratio = (near / far if near < far else Q(1, 2)) / steeper
        growth, size = Q(draft[last], draft[before]), Q(draft[last])
        for _ in range(rungs if near.denominator < 10**60 else 0):
            near, size = near * ratio, size * growth
            draft[1 - near if upwards else near] = max(1, int(size))


def _longer(sketch: _Sketch) -> None:
    scores = [Q(sketch.rng.randint(0, 1000), 1000) for _ in range(up_to(sketch.rng, 40))]
    for draft in sketch.some():
        sizes = list(draft.values())
        draft.update({p: sketch.rng.choice(sizes) for p in scores})


def _shorter(sketch: _Sketch) -> None:
    rng, _, labels, drafts = sketch
    if len(draft := drafts[index := rng.randrange(len(drafts))]) > 1 and sometimes(rng, 0.7):
        del draft[rng.choice(list(draft))]
    elif len(drafts) > 1:
        del labels[index], drafts[index]


def _more_groups(sketch: _Sketch) -> None:
    rng, generator, labels, drafts = sketch
    factor, ratio = rng.choice((1, 1, 2, 3)), rng.choice((1, 1, Q(1, 2), Q(9, 10)))
    names = map(generator.domain.label, range(generator.domain.groups.clip(len(labels) + 8)))
    for name in [name for name in names if name not in labels][: up_to(rng, 8)]:
        model = drafts[-1] if factor > 1 or ratio < 1 else rng.choice(drafts)
        labels.append(name)
        drafts.append({p * ratio: size * factor for p, size in model.items()})


def _converging_groups(sketch: _Sketch) -> None:
    """Group sizes close in on the largest by a constant ratio, as levels do in water-filling."""
    ratio = sketch.rng.choice((2, 3, 5, len(sketch.drafts), 2 * len(sketch.drafts)))
    limit = min(ratio ** len(sketch.drafts), LARGEST_BUCKET)
    for rung, draft in enumerate(sketch.drafts):
        resize(sketch.rng, draft, max(len(draft), limit - limit // ratio**rung))


def _new_labels(sketch: _Sketch) -> None:
    sketch.labels[:] = sketch.generator.labels(sketch.rng, len(sketch.labels), unusual=True)


def _coincidence(sketch: _Sketch) -> None:
    if len(sketch.drafts) > 1:
        sketch.generator.add_coincidences(sketch.rng, sketch.drafts)


_EDITS: tuple[Callable[[_Sketch], None], ...] = (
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


def _other_table(rng: Random, generator: TableGenerator, old: People) -> People | None:
    rows, columns = old.rows, old.columns
    fresh = generator.table(rng, max(len(rows), generator.domain.fewest)).rows
    name, row, edit = rng.choice(columns.names[1:]), rng.choice(rows), rng.randrange(8)
    if name == columns.group:
        names = generator.labels(rng, len(old.groups), unusual=True)
        renamed = dict(zip(old.groups, cast(list[Cell], names), strict=True))
        fresh = [{name: renamed[person.group]} for person in old.buckets]
    if edit == 0:
        rows = [one | {name: other[name]} for one, other in zip(rows, fresh, strict=False)]
    elif edit <= 2:
        row[name] = rng.choice(rows if name == columns.group else fresh)[name]
    elif edit == 3:
        for other in rng.sample(rows, up_to(rng, len(rows))):
            other[name] = row[name]
    elif edit == 4:
        rows = rng.sample(rows, len(rows) - rng.randrange(min(2, len(rows))))
    elif edit == 5:
        rows.remove(row)
    else:
        count = up_to(rng, 2 * len(rows))
        sources = rng.choices(fresh if name != columns.group and edit == 6 else rows, k=count)
        more: list[Record] = [rng.choice(rows) | {name: one[name]} for one in sources]
        rows += more
    return numbered(rows, columns) if 0 < len(rows) <= _MOST_ROWS else None
