"""Calling a rule that may raise, exit, hang or answer differently each time."""
