"""Questions about all rules at once: linear programs over every small run, and their proofs."""
