"""Ways to choose cases. Each is a function of a `TaskContext`, and serves every kind of rule."""
