"""Exact linear programming."""
