"""What every layer speaks of: problems, cases, runs, obligations and domains."""
