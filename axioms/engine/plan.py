"""The stages of a search over a whole domain."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from operator import itemgetter

from allocators import Q
from axioms.changes import Departure, LargerBudget
from axioms.core.domain import Domain
from axioms.core.runs import Case
from axioms.generation.constructions import newcomer_case, theorem3_cases, theorem4_case
from axioms.generation.generator import Generator
from axioms.judging.faults import RuleFault
from axioms.running.options import Effort
from axioms.search import enumeration, guided
from axioms.search.batch import Batch, Stage

SAVED = "a saved counterexample"

_TINY = 3
_BOLD = 0.25
_SAMPLED_PER_STAGE = 250
_SWEPT_PER_STAGE = 4
_MOST_BUCKETS_SWEPT = 12


def stages(domain: Domain, effort: Effort) -> list[Stage]:
    """The tiniest cases, and then all kinds in turn, those that find most for their cost first."""
    enumerated = list(enumeration.stages(domain, effort.name))
    tiny = [stage for stage in enumerated if stage.enumerates <= _TINY]
    sampling, margins = partial(_sample, _SAMPLED_PER_STAGE), partial(guided.narrow_margins, 100)
    kinds = (  # Each is spread evenly over a part of the search.
        (0, 0.9, _numbered("sampling", sampling, effort.sampled // _SAMPLED_PER_STAGE)),
        (0.03, 0.6, guided.stages(effort.guided)),
        (0.2, 1, _numbered("margins", margins, 1 + effort.guided // 2_000)),
        (0.05, 1, _numbered("constructions", _construct, 1 + effort.sampled // 10_000)),
        (0.15, 1, _numbered("sweep", _sweep, effort.swept // _SWEPT_PER_STAGE)),
        (0.3, 1, enumerated[len(tiny) :]),
    )
    timed = [
        (start + (end - start) * number / len(kind), stage)
        for start, end, kind in kinds
        for number, stage in enumerate(kind)
    ]
    return tiny + [stage for _, stage in sorted(timed, key=itemgetter(0))]


def short_search(max_people: int, problems: int) -> list[Stage]:
    return [
        Stage(f"sampling up to {max_people}", partial(_sample, problems), max_people),
        Stage(f"guided up to {max_people}", partial(guided.steer, problems // 2), max_people),
    ]


def below(size: Q, domain: Domain) -> list[Stage]:
    """A short search among far fewer people than a counterexample has."""
    caps = [most for most in (8, 30, 500, 20_000) if domain.fewest <= most < size / 2]
    return [stage for most in caps for stage in short_search(most, 400)]


def saved_stage(cases: Mapping[str, Sequence[Case]]) -> Stage:
    return Stage("saved", partial(_try_saved, cases))


def _numbered(name: str, work: Callable[[Batch], None], count: int) -> list[Stage]:
    return [Stage(f"{name} {number}", work) for number in range(count)]


def _in_domain(domain: Domain, cases: Iterator[Case]) -> Iterator[Case]:
    return (c for c in cases if domain.allows(c.instance) and domain.allows_budget(c.instance, c.k))


def _try_saved(cases: Mapping[str, Sequence[Case]], batch: Batch) -> None:
    for axiom in batch.open:
        batch.judge(axiom, _in_domain(batch.domain, iter(cases.get(axiom.name, ()))), SAVED)


def _sample(problems: int, batch: Batch) -> None:
    generator, rng = batch.generator, batch.rng
    while problems > 0 and batch.open:
        with rng.boldly(_BOLD):
            instance = generator.instance(rng)
        # A long instance has more boundaries for the budget to meet, but each call costs more.
        long = len(instance.buckets) > 30
        for _ in range(3):
            batch.explore(instance, generator.budget(rng, instance), 1, backwards=not long)
            problems -= 1 + len(instance.buckets) // 30


def _construct(batch: Batch) -> None:
    """Theorems 3 and 4 and the newcomer bound, for every axiom about departures."""
    domain, generator, rng = batch.domain, batch.generator, batch.rng
    cases = []
    if domain.groups.holds(2):
        labels = generator.labels(rng, 2)
        cases += [theorem4_case(a, labels) for a in (2, 3, 4, 5, 10, 30, 100, 1000)]
    for _ in range(25):
        instance = generator.instance(rng)
        k = generator.budget(rng, instance)
        cases += islice(theorem3_cases(instance, k), 12)
        if domain.groups.holds(len(instance.groups) + 1):
            names = map(domain.label, range(len(instance.groups) + 1))
            cases.append(
                newcomer_case(instance, k, next(n for n in names if n not in instance.groups))
            )
    for axiom in batch.open:
        if isinstance(axiom.change, Departure):
            batch.judge(axiom, _in_domain(domain, iter(cases)))


def _sweep(batch: Batch) -> None:
    """Decide every budget at once on a few instances."""
    from axioms.symbolic.sweep import sweep

    if batch.domain.where or batch.domain.gives("budgets"):
        return
    generator = batch.generator
    few = Generator(batch.domain, generator.hints, floats=generator.floats, large=False)
    for _ in range(_SWEPT_PER_STAGE):
        instance = generator.instance(batch.rng)
        if len(instance.buckets) > _MOST_BUCKETS_SWEPT:
            instance = few.instance(batch.rng)
        for axiom in batch.open:
            tally, step = batch.tally(axiom), None
            if axiom.compares and not isinstance(axiom.change, LargerBudget):
                step = axiom.change.sample(batch.rngs[axiom.name], instance, instance.size * 0, few)
                if step is None:
                    continue
            if tally.unswept and not tally.swept:
                continue  # The rule itself is probably in the way, not that one instance.
            try:
                decision = sweep(batch.examiner, axiom, instance, step)
            except RuleFault as fault:
                batch.skip(fault, [axiom])
                continue
            tally.swept += decision.proved
            if decision.witness is not None:
                batch.judge(axiom, [decision.witness])
            elif not decision.proved:
                tally.unswept = decision.reason
