"""The stages of the search, cheapest first."""
