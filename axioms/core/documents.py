"""A document is a sequence of blocks. Results are worded once, as a document, and then rendered.

A string is a paragraph, whose line breaks are kept. An empty string is left out, so a paragraph
that is only sometimes needed can be written as an expression. Blocks hold plain text, and each
renderer escapes it for its own format.
"""

import textwrap
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import TypeAlias

from allocators.labels import columns, printable

Block: TypeAlias = "str | Code | TextTable | Section | Together"
Document: TypeAlias = Sequence[Block]


class Math(str):
    """A formula, as a paragraph or a cell. It is plain text to every renderer but LaTeX's."""

    latex: str

    def __new__(cls, text: str, latex: str = "") -> "Math":
        formula = super().__new__(cls, text)
        formula.latex = latex
        return formula


@dataclass(frozen=True)
class Code:
    """Source code or a traceback, in which every space matters."""

    text: str


@dataclass(frozen=True)
class TextTable:
    """Rows of equal length. If the table is `headed`, its first row names the columns."""

    rows: Sequence[Sequence[str]]
    headed: bool = True


@dataclass(frozen=True)
class Section:
    """A title with indented blocks below it. With an empty title, it only indents them."""

    title: str
    blocks: Document


@dataclass(frozen=True)
class Together:
    """Blocks with no blank line between them, such as a table and its caption."""

    blocks: Document


def as_text(document: Document, separator: str = "\n\n") -> str:
    """Render a document for a terminal."""
    return separator.join(filter(None, map(_text, document)))


def _text(block: Block) -> str:
    match block:
        case str():
            return block
        case Code(text):
            return text
        case TextTable(rows):
            return columns(rows)
        case Section(title, blocks):
            return as_text([title, textwrap.indent(as_text(blocks), "  ")], "\n")
        case Together(blocks):
            return as_text(blocks, "\n")


def as_html(document: Document) -> str:
    """Render a document as a fragment of HTML. The page around it supplies the styles."""
    return "".join(map(_html, document))


def _html(block: Block) -> str:
    match block:
        case str():
            return block and "<p>{}</p>".format(escape(block).replace("\n", "<br/>"))
        case Code(text):
            return text and f"<pre>{escape(text)}</pre>"
        case TextTable(rows, headed):
            lines = (_html_row(row, headed and index == 0) for index, row in enumerate(rows))
            return f'<table class="figures">{"".join(lines)}</table>'
        case Section(title, blocks):
            return f'{_html(title)}<div class="indented">{as_html(blocks)}</div>'
        case Together(blocks):
            return as_html(blocks)


def _html_row(cells: Sequence[str], is_header: bool) -> str:
    tag = "th" if is_header else "td"
    return "<tr>" + "".join(f"<{tag}>{escape(printable(one))}</{tag}>" for one in cells) + "</tr>"


_NOTEBOOK_STYLE = """<style>
div.fairaxioms p, div.fairaxioms pre { margin: 0.4em 0; white-space: pre-wrap }
div.fairaxioms table { margin: 0.4em 0 }
div.fairaxioms th, div.fairaxioms td { text-align: left; padding: 0.2em 0.8em }
div.fairaxioms .indented { margin: 0 0 0.8em 1.5em }
</style>"""


class Displayed(ABC):
    """A result that prints as text, and shows as HTML in a notebook."""

    @abstractmethod
    def document(self) -> Document:
        """The result in words and tables."""

    def __str__(self) -> str:
        return as_text(self.document())

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        # The last two classes keep MathJax from reading the dollars in a label as mathematics.
        classes = "fairaxioms tex2jax_ignore mathjax_ignore"
        return f'<div class="{classes}">{_NOTEBOOK_STYLE}{as_html(self.document())}</div>'
