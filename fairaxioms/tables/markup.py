"""What an xlsx file says about a sheet beyond its values, which is all that the reader gives."""

import math
import re
import zipfile
from collections import defaultdict
from contextlib import suppress
from functools import cached_property, reduce
from pathlib import PurePosixPath
from typing import NamedTuple
from xml.etree import ElementTree
from xml.parsers import expat

_MAY_HAVE_ERRORS = re.compile(rb"""t=["']e["']""")
_MAY_HIDE_ROWS = re.compile(rb"""h(idden=["'][1t]|t=["']0(\.0*)?["'])""")
_MAY_BE_WIDE = re.compile(rb"""r=["']([A-Z]{2}|[A-Z]\d{8})""")
_COLUMN = re.compile(rb"<(?:\w+:)?col\s[^>]*>")
_ATTRIBUTE = re.compile(rb"""(\w+)\s*=\s*["']([^"']*)""")
_CODE_PART = re.compile(r'"[^"]*"|\\.|[0#() -]')  # of a number format such as "A"000\-00
_REFERENCE = re.compile(r"([A-Za-z]+)(\d+)")


class Stored(NamedTuple):
    """A cell that is not text. Dates and times are numbers, told apart only by their formats."""

    value: float | bool
    number_format: int | str  # the number of a built-in format, or the code of another


class Markup:
    """One sheet. Rows are numbered from 1 and columns from 0. It is read through only if asked."""

    def __init__(self, archive: zipfile.ZipFile, part: str) -> None:
        self._archive, self._part = archive, part
        xml = archive.read(part)
        self._may_have_errors = bool(_MAY_HAVE_ERRORS.search(xml))
        self._may_hide_rows = bool(_MAY_HIDE_ROWS.search(xml))
        self._may_be_wide = bool(_MAY_BE_WIDE.search(xml))
        self._columns = _COLUMN.findall(xml, 0, max(0, xml.find(b"sheetData")))

    @classmethod
    def of_sheets(cls, archive: zipfile.ZipFile) -> dict[str, "Markup"]:
        """By the sheets' names. It is empty for a spreadsheet that is not xlsx."""
        targets = {
            link.get("Id"): PurePosixPath("/xl", link.get("Target", ""))
            for link in _elements(archive, "xl/_rels/workbook.xml.rels", "Relationship")
        }
        parts = {
            sheet.get("name", ""): str(targets.get(value))[1:]
            for sheet in _elements(archive, "xl/workbook.xml", "sheet")
            for key, value in sheet.items()
            if key.endswith("}id")
        }
        present = {name.lower(): name for name in archive.namelist()}
        return {
            name: cls(archive, present[part.lower()])
            for name, part in parts.items()
            if part.lower() in present
        }

    @property
    def wide_shape(self) -> tuple[int, int] | None:
        """The rows and columns up to the last value, if they may be past the limits."""
        return self._scan.shape if self._may_be_wide else None

    @property
    def hidden_rows(self) -> list[int]:
        return self._scan.hidden_rows if self._may_hide_rows else []

    def hides_column(self, column: int) -> bool:
        for element in self._columns:
            span = dict(_ATTRIBUTE.findall(element))
            with suppress(KeyError, ValueError):
                if int(span[b"min"]) <= column + 1 <= int(span[b"max"]):
                    return span.get(b"hidden") in (b"1", b"true") or not float(span[b"width"])
        return False

    def codes(self, column: int) -> dict[int, str]:
        """By row, the whole numbers that a format pads with zeros or sets among fixed text."""
        layouts = {
            code: parts
            for code in self._number_formats.values()
            if isinstance(code, str) and "".join(parts := _CODE_PART.findall(code)) == code
            if "0" in parts
        }
        cells = self.stored(column).items() if layouts else ()
        return {
            row: _laid_out(int(value), layouts[code])
            for row, (value, code) in cells
            if code in layouts and value >= 0 and value % 1 == 0
        }

    def errors(self, column: int) -> dict[int, str]:
        """Values such as #N/A, by row."""
        return self._scan.errors.get(column, {}) if self._may_have_errors else {}

    def unsaved(self, column: int) -> list[int]:
        """The rows of formulas that were saved without their values."""
        return self._scan.unsaved.get(column, [])

    def stored(self, column: int) -> dict[int, Stored]:
        formats = self._number_formats
        cells = self._scan.numbers.get(column, {})
        return {row: Stored(value, formats.get(style, 0)) for row, (value, style) in cells.items()}

    @cached_property
    def dates_from_1904(self) -> bool:
        settings = _elements(self._archive, "xl/workbook.xml", "workbookPr")
        return any(one.get("date1904") in ("1", "true") for one in settings)

    @cached_property
    def _number_formats(self) -> dict[str, int | str]:
        codes = {
            code.get("numFmtId"): code.get("formatCode", "")
            for code in _elements(self._archive, "xl/styles.xml", "numFmts/{*}numFmt")
        }
        styles = _elements(self._archive, "xl/styles.xml", "cellXfs/{*}xf")
        numbers = [style.get("numFmtId", "0") for style in styles]
        return {
            str(style): codes.get(number, int(number) if number.isdecimal() else 0)
            for style, number in enumerate(numbers)
        }

    @cached_property
    def _scan(self) -> "_Scan":
        scan, parser = _Scan(), expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = scan.start, scan.end
        parser.CharacterDataHandler = scan.texts.append
        with self._archive.open(self._part) as xml:
            parser.ParseFile(xml)
        return scan


class _Scan:
    """Follows the elements of a sheet: `row`, in that `c` for a cell, and in that `v` or `is`."""

    def __init__(self) -> None:
        self.shape = (0, 0)
        self.hidden_rows: list[int] = []
        self.errors: dict[int, dict[int, str]] = defaultdict(dict)
        self.unsaved: dict[int, list[int]] = defaultdict(list)
        self.numbers: dict[int, dict[int, tuple[float | bool, str]]] = defaultdict(dict)
        self.texts: list[str] = []
        self._row, self._column, self._value, self._is_formula = 0, -1, "", False
        self._cell: dict[str, str] = {}

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self.texts.clear()
        tag = tag.rpartition(":")[2]
        if tag == "c":
            self._cell, self._value, self._is_formula = attributes, "", False
            self._column += 1
            if place := _REFERENCE.fullmatch(attributes.get("r", "")):
                letters = place[1].upper().encode()
                self._column = reduce(lambda total, c: 26 * total + c - 64, letters, 0) - 1
                self._row = int(place[2])
        elif tag == "row":
            self._row, self._column = int(attributes.get("r", self._row + 1)), -1
            if attributes.get("hidden") in ("1", "true") or not float(attributes.get("ht", 1)):
                self.hidden_rows.append(self._row)
        elif tag == "f":
            self._is_formula = True

    def end(self, tag: str) -> None:
        tag = tag.rpartition(":")[2]
        if tag == "v":
            self._value = "".join(self.texts)
        elif tag == "c":
            self._keep(self._cell.get("t", "n"), self._row, self._column, self._value)

    def _keep(self, kind: str, row: int, column: int, value: str) -> None:
        if value or kind in ("inlineStr", "str"):
            self.shape = max(self.shape[0], row), max(self.shape[1], column + 1)
        elif self._is_formula:
            self.unsaved[column].append(row)
        if kind == "e" and value:
            self.errors[column][row] = value
        elif kind == "b" and value:
            self.numbers[column][row] = value != "0", "0"
        elif kind == "n":
            with suppress(ValueError):
                if math.isfinite(number := float(value)):
                    self.numbers[column][row] = number, self._cell.get("s", "0")


def _laid_out(number: int, parts: list[str]) -> str:
    """Digits fill the places from the right, and the first place takes all that are left."""
    digits, shown = str(number), []
    first = min(parts.index(place) for place in "0#" if place in parts)
    for at, part in reversed(list(enumerate(parts))):
        if part in ("0", "#"):
            cut = 0 if at == first else -1
            shown.append(digits[cut:] or part.strip("#"))
            digits = digits[:cut]
        else:
            shown.append(part[1:-1] if part[0] == '"' else part[-1])
    return "".join(reversed(shown))


def _elements(archive: zipfile.ZipFile, part: str, path: str) -> list[ElementTree.Element]:
    if part not in archive.namelist():
        return []
    return ElementTree.fromstring(archive.read(part)).findall(f".//{{*}}{path}")
