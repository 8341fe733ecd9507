"""The randomness of a rule: seeded for one draw, or scripted to follow every outcome.

A `Draw` calls the rule once with the `Randomness` that it is given, and returns a hashable outcome.
"""

from axioms.chance.paths import REPLAYS, Outcomes, confirm_outcomes, exact_outcomes
from axioms.chance.seeding import SEEDS, Draw, Randomness, global_state_restored, seeded

__all__ = [
    "REPLAYS",
    "SEEDS",
    "Draw",
    "Outcomes",
    "Randomness",
    "confirm_outcomes",
    "exact_outcomes",
    "global_state_restored",
    "seeded",
]
