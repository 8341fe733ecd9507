"""One self-contained HTML page, for a reader who does not program."""

from fairaxioms.report.page import require_libraries, write_page

__all__ = ["require_libraries", "write_page"]
