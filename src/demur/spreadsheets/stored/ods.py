"""OpenDocument's workbooks, which store each cell's text as it is shown."""

import io
import zipfile
from collections.abc import Iterator
from itertools import repeat
from typing import Any

from lxml import etree

from demur.spreadsheets.stored.sheet import StoredSheet

_OFFICE, _STYLE, _TABLE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("office", "style", "table", "text")
)
_ERROR = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type"
_MOST_ROWS, _MOST_COLUMNS = 1_048_576, 16_384
_LONGEST_GAP = 100

Element = Any


def sheets_in(content: bytes, exact: bool) -> Iterator[StoredSheet]:
    xml = zipfile.ZipFile(io.BytesIO(content)).read("content.xml")
    root = etree.fromstring(xml, etree.XMLParser(resolve_entities=False, huge_tree=True))
    styles = root.iter(f"{_STYLE}table-properties")
    hiding = {one.getparent().get(f"{_STYLE}name") for one in styles if one.get(f"{_TABLE}display") == "false"}
    for table in root.iterfind(f"{_OFFICE}body/{_OFFICE}spreadsheet/{_TABLE}table"):
        sheet = StoredSheet(title=table.get(f"{_TABLE}name", ""), hidden=table.get(f"{_TABLE}style-name") in hiding)
        for first, count, column in _numbered(table.iter(f"{_TABLE}table-column"), "columns", _MOST_COLUMNS):
            sheet.hidden_columns.update(range(first, first + count) if _is_hidden(column) else ())
        sheet.rows = _rows(table, sheet, exact)
        yield sheet


def _numbered(elements: Iterator[Element], kind: str, most: int) -> Iterator[tuple[int, int, Element]]:
    """One element stands for a run of like rows or columns: this gives the first one's number, and how many."""
    first = 0
    for element in elements:
        yield first, (count := min(most - first, int(element.get(f"{_TABLE}number-{kind}-repeated", 1)))), element
        first += count


def _is_hidden(element: Element) -> bool:
    return element.get(f"{_TABLE}visibility") in ("collapse", "filter")


def _rows(table: Element, sheet: StoredSheet, exact: bool) -> Iterator[list[str]]:
    done = 0
    for number, count, row in _numbered(table.iter(f"{_TABLE}table-row"), "rows", _MOST_ROWS):
        texts: list[str] = []
        for column, times, cell in _numbered(row.iterchildren(f"{_TABLE}*"), "columns", _MOST_COLUMNS):
            if cell.tag == f"{_TABLE}table-cell" and (text := _text_of(cell, exact)):
                texts += [""] * (column - len(texts)) + [text] * times
                down, across = (int(cell.get(f"{_TABLE}number-{kind}-spanned", 1)) for kind in ("rows", "columns"))
                sheet.merged += [(number, column, number + down - 1, column + across - 1)] * (down * across > 1)
        if texts:
            sheet.hidden_rows.update(range(number, number + count) if _is_hidden(row) else ())
            yield from repeat([], number - done)
            yield from repeat(texts, count)
            done = number + count


def _text_of(cell: Element, exact: bool) -> str:
    if cell.get(_ERROR) == "error":
        return ""
    stored = next(filter(None, (cell.get(f"{_OFFICE}{kind}value") for kind in ("", "date-", "string-"))), "")
    shown = "\n".join(map(_words_of, cell.iterchildren(f"{_TEXT}p")))
    return stored if not shown or (exact and cell.get(f"{_OFFICE}value")) else shown


def _words_of(element: Element) -> str:
    if element.tag == f"{_TEXT}s":
        return " " * min(_LONGEST_GAP, int(element.get(f"{_TEXT}c", 1)))
    own = {f"{_TEXT}tab": "\t", f"{_TEXT}line-break": "\n"}.get(element.tag, element.text or "")
    return own + "".join(_words_of(child) + (child.tail or "") for child in element)
