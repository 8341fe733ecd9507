"""The randomness of a rule: seeded for one draw, or scripted to follow every outcome.

A `Draw` calls the rule once with the given `RandomInputs`, and returns a hashable outcome.
"""

from axioms.subjects.chance.paths import REPLAYS, Outcomes, confirm_outcomes, exact_outcomes
from axioms.subjects.chance.seeding import SEEDS, Draw, RandomInputs, global_state_restored, seeded

__all__ = [
    "REPLAYS",
    "SEEDS",
    "Draw",
    "Outcomes",
    "RandomInputs",
    "confirm_outcomes",
    "exact_outcomes",
    "global_state_restored",
    "seeded",
]
