"""What every layer speaks of: problems, obligations, axioms, and what a kind of rule offers."""
