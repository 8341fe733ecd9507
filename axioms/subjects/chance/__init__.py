"""The luck that a rule draws on: seeded for one draw, or scripted to follow every outcome."""
