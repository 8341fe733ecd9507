"""`check` searches a rule for violations of axioms, and `measure` says how bad they are."""

from collections.abc import Callable
from typing import Any, Unpack

from allocators import Rule
from allocators.errors import unknown_name
from axioms.engine.measuring.session import Measuring
from axioms.engine.search import Search
from axioms.options import CheckOptions, MeasureOptions, read_options
from axioms.results.measurements import Measurements
from axioms.results.report import Report


def check(
    rule: Rule,
    *,
    instance: object = None,
    k: Any = None,
    progress: Callable[[int, int], None] | None = None,
    **options: Unpack[CheckOptions],
) -> Report:
    """Look for counterexamples to `rule(instance, k)`, and return one verdict per axiom.

    instance, k: audit this population, at this budget or, without k, at every budget. For a rule
        made with `selects` it is a list of dicts, or a pandas or polars frame.
    axioms: names or axiom objects; the defaults for the kind of rule if left out.
    expect_violated: axiom -> reason, for violations that `report.ok` should require.
    domain: what to generate; see `Domain`.
    effort: "quick", "normal" or "thorough".
    seed: the same version, seed, options and saved cases give the same report.
    tolerance: the gap to allow; by default none for exact answers, and 1e-9 for floats.
        A mapping gives one for each axiom, as in {"equalized_odds": "0.05"}; "*" is the others.
    timeout: seconds for one call of the rule.
    time_limit: seconds for each axiom; the check then ends with what it has.
    saved: a file of counterexamples to try first and to add to.
    jobs: workers to spread the search over, or -1 for all cores.
    progress: called with (stages done, stages in all).

    Ctrl-C ends the search and returns what was found, with `report.interrupted` set.
    """
    return Search(read_options(rule, **options), instance, k).run(progress)


def measure(
    rule: Rule,
    *,
    instance: object = None,
    k: object = None,
    people: int | None = None,
    progress: Callable[[int, int], None] | None = None,
    **options: Unpack[MeasureOptions],
) -> Measurements:
    """Count the steps at which `rule` breaks each axiom, and find the worst.

    instance, k: take every step on this population, from this budget or from every whole one.
    people: without an instance, search for the widest gap among at most so many; 6 by default.
        For a rule that apportions it bounds the sum of the sizes, and is 100 by default.
    effort: how many steps to take before turning to a sample.

    The other options are those of `check`. Ctrl-C returns the axioms that were finished.
    """
    for name in options.keys() - MeasureOptions.__annotations__:
        raise unknown_name("option", name, [*MeasureOptions.__annotations__, "people"])
    return Measuring(read_options(rule, **options), instance, k, people).run(progress)
