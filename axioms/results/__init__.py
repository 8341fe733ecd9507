"""Verdicts as data, as words and on disk."""
