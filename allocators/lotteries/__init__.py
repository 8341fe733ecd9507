"""From shares to people. Stored records rely on the procedures of docs/internals/draws.md."""

from allocators.lotteries.randomness import Randomness
from allocators.lotteries.systematic import Outcome, draw_counts, lottery
from allocators.lotteries.waiting import waiting_list

__all__ = ["Outcome", "Randomness", "draw_counts", "lottery", "waiting_list"]
