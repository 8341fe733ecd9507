"""Everyday rules on everyday tables, each with a planted fault. All of it is model-written."""
