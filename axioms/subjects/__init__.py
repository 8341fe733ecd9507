"""Calling a rule that may raise, exit or hang, reading its answer, and judging one case."""
