"""Vectors in the plane of signatures, with symbolic coordinates."""

from typing import TypeAlias

from proofs.solver import Formula

Vector: TypeAlias = tuple[Formula, Formula]


def cross(u: Vector, v: Vector) -> Formula:
    """Positive if v is steeper than u. Unlike a slope, it is defined for vertical vectors."""
    return u[0] * v[1] - u[1] * v[0]


def combine(*terms: tuple[Formula, Vector]) -> Vector:
    """The sum of weight * vector."""
    return sum(w * v[0] for w, v in terms), sum(w * v[1] for w, v in terms)
