"""Making a counterexample, or the input of an error, small enough to check by hand."""
