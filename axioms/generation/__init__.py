"""Random and enumerated problems, and the constants of a rule that steer them."""
