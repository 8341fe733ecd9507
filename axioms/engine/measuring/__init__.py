"""How often an axiom breaks, and how badly.

engine         one measurement of a rule, from its options to its results
sizing         from a count to a measurement: the worst step, confirmed and sized
widest         without a population: a search for the widest gap
counting       taking steps, and counting what they show
steps          which steps to take on one population: all, those that a sweep picks, or a sample
stretches      the budgets over which the sweep shows that steps are alike
losses         who loses in a step, and the deepest fall over all budgets
report         what `measure` returns; `measurements` has each as data, and `words` as text
"""
