"""How often an axiom breaks, and how badly.

session        one measurement of a rule, from its options to its results
sizing         from a count to a measurement: the worst step, confirmed and sized
counting       taking the steps on one population, and counting what they show
steps          which steps to take: all, those that a sweep picks, or a sample
stretches      the budgets over which the sweep shows that steps are alike
losses         who loses in a step, and the deepest fall over all budgets
"""
