"""Small changes to every result in proofs/, to find steps that pass when they should not."""
