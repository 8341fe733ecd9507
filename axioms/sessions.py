"""What the front door needs to run a check, a proof or a measurement in a process that it watches.

It is not public, and may change in any release.
"""

from axioms.core.kind import Kind
from axioms.core.ownership import PACKAGES, is_checkers_file, is_users_file
from axioms.core.populations import Population
from axioms.core.processes.child import Child, ChildEndedError, PythonChild
from axioms.core.runs import Problem
from axioms.engine.errors import SECONDS_TO_SHRINK, shrink_fault
from axioms.engine.measuring.session import Measuring
from axioms.engine.options import AUTOMATIC, Options, default_timeout
from axioms.engine.search import Search
from axioms.options import MeasureOptions, read_options
from axioms.results.measurements import renamed, stopped_by
from axioms.results.naming import RuleName, dotted_name, import_name, name_rule
from axioms.subjects.answers import BadAnswerError, read_answer
from axioms.subjects.faults import CRASH, HANG, RuleFault, hang_reason
from axioms.subjects.subject import DEFAULT_TIMEOUT, Observer

__all__ = [
    "AUTOMATIC",
    "CRASH",
    "DEFAULT_TIMEOUT",
    "HANG",
    "PACKAGES",
    "SECONDS_TO_SHRINK",
    "BadAnswerError",
    "Child",
    "ChildEndedError",
    "Kind",
    "MeasureOptions",
    "Measuring",
    "Observer",
    "Options",
    "Population",
    "Problem",
    "PythonChild",
    "RuleFault",
    "RuleName",
    "Search",
    "default_timeout",
    "dotted_name",
    "hang_reason",
    "import_name",
    "is_checkers_file",
    "is_users_file",
    "name_rule",
    "read_answer",
    "read_options",
    "renamed",
    "shrink_fault",
    "stopped_by",
]
