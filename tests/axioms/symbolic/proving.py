from axioms import prove


def verdict(rule, axiom="feasibility", shape=(2, 1), **options):
    return prove(rule, axioms=[axiom], shape=shape, **options).results[0]
