"""From shares to people. docs/draws.md fixes the procedures, which stored records rely on."""

from allocators.lotteries.randomness import Randomness
from allocators.lotteries.systematic import Outcome, draw_counts, lottery
from allocators.lotteries.waiting import waiting_list

__all__ = ["Outcome", "Randomness", "draw_counts", "lottery", "waiting_list"]
