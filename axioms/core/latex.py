"""A document as a whole LaTeX file, for pdflatex."""

import re
import unicodedata
from collections.abc import Sequence

from allocators.labels import printable
from axioms.core.documents import (
    Block,
    Code,
    Displayed,
    Document,
    Math,
    Section,
    TextTable,
    Together,
)

_PREAMBLE = r"""% Compile with pdflatex.
\documentclass{article}
\usepackage[T1]{fontenc}
\usepackage[margin=25mm]{geometry}
\usepackage{lmodern,amsmath,array,booktabs,longtable}
\setlength{\parindent}{0pt}
\setlength{\parskip}{1ex}
\setlength{\LTpre}{1ex}
\setlength{\LTpost}{0pt}
% The columns of a long table then line up after one run.
\setcounter{LTchunksize}{1000}"""

_FALLBACK = r"""% A character that the fonts lack is printed as its code point.
\newcommand{\fallback}[2]{\ifcsname u8:\detokenize{#1}\endcsname\else
  \DeclareUnicodeCharacter{#2}{{\scriptsize[U+#2]}\allowbreak}\fi}"""

_ESCAPES = str.maketrans(
    {
        **{one: f"\\{one}" for one in "#$%&_{}"},
        # After the end of a row, these would be read as its arguments.
        **{one: f"{{{one}}}" for one in "[]*"},
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "`": r"\textasciigrave{}",
        "'": r"\textquotesingle{}",
    }
)
_LIGATURE = re.compile(r"([-<>,])(?=\1)")
_NUMBER = re.compile(r"-?\d{1,12}([./]\d{1,12})?", re.ASCII)
_LONGEST_WORD = 24
_LINE = 90  # About so many characters fit across the page.


def to_latex(result: Displayed) -> str:
    """A report, a result, a family or an answer of `exists`, as a file for pdflatex."""
    return as_latex(result.document())


def as_latex(document: Document) -> str:
    body = _blocks(document)
    foreign = [rf"\fallback{{{c}}}{{{ord(c):04X}}}" for c in sorted(set(body)) if not c.isascii()]
    preamble = [_PREAMBLE, _FALLBACK, *foreign] if foreign else [_PREAMBLE]
    return "\n".join([*preamble, r"\begin{document}", r"\raggedright", "", body, r"\end{document}"])


def escaped(text: str, longest: int = _LONGEST_WORD) -> str:
    """One line of text that prints as itself. A word that is longer than `longest` may break."""
    plain = printable(unicodedata.normalize("NFC", text))
    parts = re.split(rf"(\S{{{longest}}})(?=\S)", plain)
    return "".join(
        _LIGATURE.sub(r"\1{}", part.translate(_ESCAPES)) + r"\allowbreak{}" * (index % 2)
        for index, part in enumerate(parts)
    )


def _blocks(document: Document) -> str:
    return "\n\n".join(filter(None, map(_block, document)))


def _block(block: Block) -> str:
    match block:
        case Math():
            return rf"$\displaystyle {block.latex}$"
        case str():
            text = " \\\\\n".join(escaped(line) for line in block.split("\n") if line.strip())
            return text.replace(" >= ", r" $\ge$ ").replace(" <= ", r" $\le$ ")
        case Code(text):
            # The text could end a verbatim environment, so it is escaped like any other.
            lines = (escaped(line).replace(" ", r"\ ") for line in text.split("\n"))
            code = " \\\\\n".join(rf"\mbox{{}}{line}" for line in lines)
            return text and f"{{\\small\\ttfamily\n{code}\\par}}"
        case TextTable(rows, headed):
            return _table(rows, headed) if rows else ""
        case Section(title, blocks):
            inner = f"{{\\advance\\leftskip by 1.5em\n{_blocks(blocks)}\n\\par}}"
            return f"{_block(title)}\\par\\nopagebreak\n{inner}" if title else inner
        case Together(blocks):
            return _blocks(blocks)


def _table(rows: Sequence[Sequence[str]], headed: bool) -> str:
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    layout, size, cap = "l" * len(widths), r"\normalsize", _LINE
    if sum(widths) > _LINE:
        # The widest columns wrap, in a smaller type of which a quarter more fits.
        while cap > 6 and sum(min(width, cap) for width in widths) > _LINE * 5 // 4:
            cap -= 1
        widths, size = [min(width, cap) for width in widths], r"\footnotesize"
        parts = (rf"\dimexpr {width / sum(widths):.3f}\linewidth-2\tabcolsep" for width in widths)
        layout = "".join(rf">{{\raggedright\arraybackslash}}p{{{part}}}" for part in parts)
    longest = min(_LONGEST_WORD, cap // 2)
    lines = [" & ".join(_cell(cell, longest) for cell in row) + r" \\" for row in rows]
    lines[1:1] = [r"\midrule"] * headed
    opening = rf"{{{size}\setlength{{\tabcolsep}}{{4pt}}\begin{{longtable}}{{{layout}}}"
    return "\n".join([opening, r"\toprule", *lines, r"\bottomrule", r"\end{longtable}}"])


def _width(cell: str) -> int:
    """In characters, with the space between columns. Other scripts may print as code points."""
    return 2 + sum(1 if c < "\N{LATIN SMALL LETTER B WITH STROKE}" else 8 for c in cell)


def _cell(cell: str, longest: int) -> str:
    if isinstance(cell, Math):
        return f"${cell.latex}$"
    if cell == "<-":
        return r"$\leftarrow$"
    return f"${cell}$" if _NUMBER.fullmatch(cell) else escaped(cell, longest)
