"""Why a counterexample fails: the values in the rule's own code that differ between its runs."""
