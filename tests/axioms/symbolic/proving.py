from axioms.running.options import Options
from axioms.symbolic.prover import Prover


def verdict(rule, axiom="feasibility", shape=(2, 1), **options):
    """The prover's own, with no search after it."""
    return Prover(Options.read(rule, axioms=[axiom], **options), shape).run().results[0]
