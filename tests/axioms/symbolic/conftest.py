import pytest

from axioms import Domain
from axioms.kinds import find_axiom
from axioms.kinds.buckets.kind import Buckets
from axioms.subjects.subject import Subject
from axioms.subjects.tolerance import Tolerances
from axioms.symbolic.sweep import sweep


@pytest.fixture
def swept():
    """Sweep with a fresh subject. Any witness is checked on the plain rule."""

    def run(rule, axiom, instance, step=None, *, domain=None, tolerance=None, **options):
        axiom = find_axiom(axiom)
        with Subject(
            Buckets(rule, domain or Domain()), Tolerances(tolerance), options.pop("timeout", 20)
        ) as subject:
            decision = sweep(subject, axiom, instance, step, **options)
            if decision.witness is not None:
                assert subject.domain.allows_budget(instance, decision.witness.k)
                assert subject.examine(axiom, decision.witness).clashes
        outcomes = [decision.proved, decision.witness is not None, decision.reason is not None]
        assert sum(outcomes) == 1
        return decision

    return run
