"""Random whole numbers that are the same on every platform and in every version."""

import numbers
from contextlib import suppress
from hashlib import sha256
from typing import TypeAlias

from allocators.errors import InputError
from allocators.numbers import Q

Seed: TypeAlias = int | str

MAX_SEED_DIGITS = 200
MAX_SEED_LENGTH = 10_000


def read_seed(seed: object) -> Seed:
    """A whole number, also if it is written as text, or else the text just as it is."""
    if isinstance(seed, str):
        if not seed.strip():
            raise InputError("The seed is empty.")
        if len(seed) > MAX_SEED_LENGTH:
            raise InputError(f"The seed has more than {MAX_SEED_LENGTH:,} characters.")
        if any("\ud800" <= character <= "\udfff" for character in seed):
            raise InputError("The seed is not valid Unicode text.")
        with suppress(ValueError):
            if abs(int(seed)) < 10**MAX_SEED_DIGITS:
                return int(seed)
        return str(seed)
    if isinstance(seed, bool) or not isinstance(seed, numbers.Integral):
        raise InputError(f"The seed must be a whole number or text, not {seed!r}.")
    if abs(int(seed)) >= 10**MAX_SEED_DIGITS:
        raise InputError(f"The seed has more than {MAX_SEED_DIGITS} digits. Give it as text.")
    return int(seed)


class Randomness:
    """Reads, in order, the bytes of SHA-256("fairaxioms:1:SEED:COUNTER") for COUNTER = 0, 1, ..."""

    def __init__(self, seed: object) -> None:
        self.seed: Seed = read_seed(seed)
        self._prefix: bytes = f"fairaxioms:1:{self.seed}:".encode()
        self._counter: int = 0
        self._unread: bytes = b""

    def below(self, bound: int) -> int:
        """One of 0, ..., bound - 1, each equally likely."""
        bits = (bound - 1).bit_length()
        length, mask = (bits + 7) // 8, (1 << bits) - 1
        while True:
            if len(self._unread) < length:
                self._read_on(length - len(self._unread))
            number = int.from_bytes(self._unread[:length], "big") & mask
            self._unread = self._unread[length:]
            if number < bound:
                return number

    def _read_on(self, length: int) -> None:
        counters = range(self._counter, self._counter + (length + 31) // 32)
        prefix, self._counter = self._prefix, counters.stop
        self._unread += b"".join([sha256(b"%b%d" % (prefix, n)).digest() for n in counters])

    def chance(self, probability: Q) -> bool:
        """True with exactly this probability."""
        return self.below(int(probability.denominator)) < int(probability.numerator)

    def pick(self, count: int, among: int) -> list[int]:
        """`count` of 0, ..., among - 1 in random order: the start of a Fisher-Yates shuffle."""
        moved: dict[int, int] = {}
        picked = []
        for place in range(count):
            other = place + self.below(among - place)
            picked.append(moved.get(other, other))
            moved[other] = moved.pop(place, place)
        return picked
