"""Symbolic execution of an unmodified rule: the sweep (every budget), the prover (every instance).

The rule is called with symbols in place of numbers. A sample point answers each comparison, and the
answers make up a path: the set of inputs on which the rule does the same. To "follow" a rule is to
run it in this way. A "plain" run is one on ordinary numbers.

symbol       the number type that replaces a Q
kinds        symbols that replace ints and floats, which only the prover allows
guards/      checks that the rule learns nothing about a symbol except by comparing it
following    runs one case on symbols, and again on plain numbers to compare
sweep        only k is a symbol; it uses cover, line, roots and monotone
prover       every number is a symbol; it uses spaces, algebra, routes, explorer and solving/
regions      the cases around one that fails, which are proved to fail in the same way
"""
