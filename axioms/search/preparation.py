"""From a first look at the rule to the stages of its search."""

from typing import NamedTuple, cast

from allocators import Instance, Q
from axioms.core.runs import Problem
from axioms.core.wording import people
from axioms.judging.examiner import Examiner
from axioms.judging.picking.examiner import PickingExaminer
from axioms.judging.picking.selector import Selector
from axioms.judging.roundoff import find_roundoff
from axioms.running.options import Options
from axioms.search import audit, lotteries, plan, survey, tables
from axioms.search.batch import Stage


class Preparation(NamedTuple):
    stages: list[Stage]
    options: Options  # The default axioms depend on what the rule turns out to do.
    limit: str = ""  # What was taken from the domain, in words.


def prepare(
    examiner: Examiner, options: Options, instance: Instance | None, k: Q | None
) -> Preparation:
    """Also sets the examiner's roundoff and domain to suit the rule. Raises RuleFault."""
    if isinstance(examiner, PickingExaminer):
        return _for_tables(examiner, options, instance, k)
    if instance is None:
        return _for_buckets(examiner, options)
    budgets = [instance.size // 3, instance.size // 2] if k is None else [k]
    examiner.roundoff = find_roundoff(examiner, [Problem(instance, Q(one)) for one in budgets])
    return Preparation(audit.stages(instance, k, options.effort), options)


def _for_buckets(examiner: Examiner, options: Options) -> Preparation:
    domain, effort = examiner.domain, options.effort
    problems = survey.small_problems(domain)
    examiner.roundoff = find_roundoff(examiner, problems)
    stages = plan.stages(domain, effort)
    unbounded = domain.max_people is None and domain.sizes.most is None
    with examiner.traced_by(None):
        caps = survey.affordable_people(examiner, problems[-1].instance) if unbounded else None
    if caps is None:
        return Preparation(stages, options)
    usually, at_most = (max(cap, 10 * domain.fewest) for cap in caps)
    examiner.domain = domain.capped(at_most)
    stages = [stage._replace(max_people=usually) for stage in stages]
    stages += plan.short_search(at_most, effort.sampled // 100)
    return Preparation(
        stages, options, f", up to {people(at_most)} since the rule works person by person"
    )


def _for_tables(
    examiner: PickingExaminer, options: Options, instance: Instance | None, k: Q | None
) -> Preparation:
    habits, effort = tables.survey(examiner, instance, k), options.effort
    options = options.suited_to(random=habits.random, sampled=habits.only_sampled)
    draws_lots = bool(examiner.drawing.variation)
    if instance is not None:
        first = [lotteries.first_of_audit(instance, k, effort)] * draws_lots
        return Preparation(first + audit.stages(instance, k, effort), options)
    domain = examiner.domain = habits.domain
    several = domain.groups.least > 1 and not domain.gives("groups")
    kind = lotteries if draws_lots else tables
    stages = list(kind.stages(domain, effort, cast(Selector, examiner.rule)))
    return Preparation(stages, options, ", with two or more groups" * several)
