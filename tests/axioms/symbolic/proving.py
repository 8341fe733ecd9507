from axioms.engine.prover import Prover
from axioms.options import read_options


def verdict(rule, axiom="feasibility", shape=(2, 1), **options):
    """The prover's own, with no search after it."""
    return Prover(read_options(rule, axioms=[axiom], **options), shape).run().results[0]
