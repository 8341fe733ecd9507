"""Rules with one planted fault each, and correct rules that must not be accused."""
