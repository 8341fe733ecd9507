"""Shares, draws and waiting lists for a population, with their summary and record."""
