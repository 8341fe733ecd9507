"""Putting other instructions in place of some of a function's, in CPython's format.

The two tables are described in CPython's InternalDocs: exception_handling.md and code_objects.md.
"""

import dis
import opcode
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from types import CodeType
from typing import Any, TypeAlias

Op: TypeAlias = tuple[str, Any]
"""An instruction's name and argument. That of a jump is the old offset of its target."""

PUSH = "PUSH"
"""LOAD_CONST, with the value itself as the argument."""

MAX_UNITS = 1 << 16
_SPARE_STACK = 6
_LINE_ONLY = 0x80 | 13 << 3


def is_jump(name: str) -> bool:
    return dis.opmap[name] in dis.hasjrel


def spliced(code: CodeType, pieces: Sequence[tuple[dis.Instruction, list[Op]]]) -> CodeType | None:
    """The code with these in place of its instructions, or None if it would be too long."""
    constants = list(code.co_consts)

    def numbered(name: str, argument: Any) -> Op:
        if name != PUSH:
            return name, argument or 0
        constants.append(argument)
        return "LOAD_CONST", len(constants) - 1

    pieces = [(old, [numbered(*op) for op in ops]) for old, ops in pieces]
    lengths = [sum(_units(*op) for op in ops) for _, ops in pieces]
    offsets = [*(old.offset for old, _ in pieces), len(code.co_code)]
    moved = dict(zip(offsets, accumulate(lengths, initial=0), strict=True))
    if max(sum(lengths), len(constants)) >= MAX_UNITS:
        return None

    body, lines, line = bytearray(), bytearray(), code.co_firstlineno
    for (old, ops), length in zip(pieces, lengths, strict=True):
        for name, argument in ops:
            end = len(body) // 2 + _units(name, argument)
            high, low = divmod(abs(moved[argument] - end) if is_jump(name) else argument, 256)
            body += bytes([dis.EXTENDED_ARG, high] * _is_wide(name, argument))
            body += bytes([dis.opmap[name], low]).ljust(2 * end - len(body), b"\0")
        for done in range(0, length, 8):
            rise = ((old.positions and old.positions.lineno) or line) - line
            line += rise
            lines.append(_LINE_ONLY | min(length - done, 8) - 1)
            lines += _digits(abs(rise) << 1 | (rise < 0), iter)

    handlers = bytearray()
    for entry in dis.Bytecode(code).exception_entries:  # type: ignore[attr-defined]
        start, first = moved[entry.start], len(handlers)
        depth = entry.depth << 1 | entry.lasti
        for number in (start, moved[entry.end] - start, moved[entry.target], depth):
            handlers += _digits(number, reversed)
        handlers[first] |= 0x80
    return code.replace(
        co_code=bytes(body),
        co_consts=tuple(constants),
        co_linetable=bytes(lines),
        co_exceptiontable=bytes(handlers),
        co_stacksize=code.co_stacksize + _SPARE_STACK,
    )


def _is_wide(name: str, argument: int) -> bool:
    # Every jump has a prefix, so that no length depends on where the other instructions end up.
    return is_jump(name) or argument > 255


def _units(name: str, argument: int) -> int:
    """An instruction's length in two-byte units, with its prefix and its caches."""
    sizes = opcode._inline_cache_entries  # type: ignore[attr-defined]
    caches: int = sizes.get(name, 0) if isinstance(sizes, dict) else sizes[dis.opmap[name]]
    return _is_wide(name, argument) + 1 + caches


def _digits(number: int, order: Callable[[list[int]], Iterator[int]]) -> bytes:
    """A number in base 64, where the bit worth 64 says that another digit follows."""
    *most, last = order([number >> shift & 63 for shift in range(0, number.bit_length() or 1, 6)])
    return bytes([*(digit | 64 for digit in most), last])
