"""The axiom that own_axiom.json is about. Never change what it demands."""

from axioms import axiom, equal


@axiom
def same_for_all(run):
    """Everyone has the same share."""
    for share in run.shares:
        yield equal(share, run.k / run.instance.size)
