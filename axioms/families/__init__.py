"""Populations written in SymPy's symbols: deciding axioms on them, and finding them."""
