"""One self-contained HTML page, for a reader who does not program."""

from fairaxioms.report.page import write_page
from fairaxioms.report.templates import require_libraries

__all__ = ["require_libraries", "write_page"]
