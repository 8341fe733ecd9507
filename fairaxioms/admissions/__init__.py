"""Admissions problems as files, and their answers as words and JSON."""

from fairaxioms.admissions.assessment import Assessment, assess
from fairaxioms.admissions.files import load_problem

__all__ = ["Assessment", "assess", "load_problem"]
