"""Self-contained HTML pages, for a reader who does not program.

Each command words its result as a `Page`, and `write_page` renders them all in one way.
"""

from fairaxioms.report.writing import require_libraries, write_page

__all__ = ["require_libraries", "write_page"]
