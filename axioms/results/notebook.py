"""A result in a notebook: the words that it prints, with its tables as tables."""

import textwrap
from html import escape
from itertools import groupby

from allocators.labels import CELL_MARK, marked_cells

_CELL = '<td style="text-align: left; padding: 0.2em 0.8em">{}</td>'
_WORDS = '<pre style="white-space: pre-wrap; margin: 0.6em 0">{}</pre>'


class Displayed:
    """Shows `str(self)` as HTML. All text is escaped, and kept from MathJax."""

    def _repr_html_(self) -> str:
        with marked_cells():
            lines = str(self).split("\n")
        parts = []
        for is_table, block in groupby(lines, lambda line: CELL_MARK in line):
            if is_table:
                rows = (escape(line).split(CELL_MARK)[1:] for line in block)
                body = "".join(f"<tr>{''.join(map(_CELL.format, row))}</tr>" for row in rows)
                parts.append(f'<table style="margin-left: 0">{body}</table>')
            elif text := textwrap.dedent("\n".join(block)).strip("\n"):
                parts.append(_WORDS.format(escape(text)))
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'
