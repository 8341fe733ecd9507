"""Rules that take a table of people and return the winners."""
