"""Priority admissions under uncertain scores, after Zhang, Shi and Ward, in exact rationals."""

from allocators.admissions.binomial import clopper_pearson
from allocators.admissions.bootstrap import rank_bootstrap
from allocators.admissions.curve import Tradeoff, tradeoff
from allocators.admissions.decisions import Certificate, certify
from allocators.admissions.direction import Direction, check_direction
from allocators.admissions.estimates import Estimates
from allocators.admissions.problem import Problem
from allocators.admissions.solution import Solution, solve

__all__ = [
    "Certificate",
    "Direction",
    "Estimates",
    "Problem",
    "Solution",
    "Tradeoff",
    "certify",
    "check_direction",
    "clopper_pearson",
    "rank_bootstrap",
    "solve",
    "tradeoff",
]
