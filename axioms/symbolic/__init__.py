"""Running an unmodified rule on symbols: the sweep (every budget) and the prover (every instance).

symbol, guards/    the stand-in for a Q, and what keeps a rule from telling the two apart
kinds              stand-ins for ints and floats, which only the prover follows
following          one case run on symbols, and again on plain numbers to compare
sweep              cover, line, roots and monotone: functions of k, one piece of its range at a time
prover             spaces, algebra, routes, explorer and solving/: many variables, and a solver
"""
