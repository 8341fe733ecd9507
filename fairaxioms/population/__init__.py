"""From a table to a population: groups, buckets and calibrated scores."""
