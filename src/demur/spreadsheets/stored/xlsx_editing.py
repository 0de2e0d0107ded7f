"""Changing a few cells of a workbook. Its other parts keep their bytes, so no chart, box or stored result is lost."""

import io
import re
import zipfile
from collections.abc import Callable, Iterable
from posixpath import join, normpath
from typing import Any

from lxml import etree
from openpyxl.utils import column_index_from_string, get_column_letter

from demur.errors import DemurError

Element = Any

_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def with_texts(content: bytes, name: object, title: str, cells: Iterable[tuple[int, int, str]]) -> bytes:
    """`cells`: each one's row and column, from 0, and its new text. The rows exist already."""
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(result := io.BytesIO(), "w") as new:
        sheet = _parsed(old, path := _path_of(old, title))
        rows = _by_number(sheet.iterfind("{*}sheetData/{*}row"), int)
        for row, column, text in cells:
            if (cell := _cell_in(rows[row + 1], row + 1, column + 1)).find("{*}f") is not None:
                raise DemurError(
                    f"{name}, sheet {title}, cell {cell.get('r')} holds a formula. Clear it to judge here."
                )
            _fill(cell, text)
        for extent in sheet.findall("{*}dimension"):  # It is optional, and would now be too narrow.
            sheet.remove(extent)
        changed = etree.tostring(sheet, xml_declaration=True, encoding="UTF-8", standalone=True)
        for member in old.infolist():
            new.writestr(member, changed if member.filename == path else old.read(member))
    return result.getvalue()


def _parsed(archive: zipfile.ZipFile, path: str) -> Element:
    return etree.fromstring(archive.read(path), etree.XMLParser(resolve_entities=False, huge_tree=True))


def _path_of(archive: zipfile.ZipFile, title: str) -> str:
    [link] = _parsed(archive, "xl/workbook.xml").xpath(
        "//*[local-name()='sheet'][@name=$title]/@*[local-name()='id']", title=title
    )
    [target] = _parsed(archive, "xl/_rels/workbook.xml.rels").xpath("*[@Id=$link]/@Target", link=link)
    return str(normpath(join("/xl", target))).lstrip("/")


def _by_number(elements: Iterable[Element], number_in: Callable[[str], int]) -> dict[int, Element]:
    """A row or a cell that does not state its place follows the one before it."""
    found, number = {}, 0
    for element in elements:
        found[number := number_in(element.get("r")) if element.get("r") else number + 1] = element
    return found


def _cell_in(row: Element, number: int, column: int) -> Element:
    cells = _by_number(row.iterfind("{*}c"), lambda place: column_index_from_string(place.rstrip("0123456789")))
    if column not in cells:
        cells[column] = row.makeelement(row.tag.removesuffix("row") + "c")
        row.insert(sorted(cells).index(column), cells[column])
        row.attrib.pop("spans", None)
    for own, cell in cells.items():
        cell.set("r", f"{get_column_letter(own)}{number}")
    return cells[column]


def _fill(cell: Element, text: str) -> None:
    """As a string, which never runs as a formula. The cell keeps its style."""
    cell[:], namespace = [], cell.tag.removesuffix("c")
    cell.attrib.pop("t", None)
    if text:
        cell.set("t", "inlineStr")
        etree.SubElement(etree.SubElement(cell, f"{namespace}is"), f"{namespace}t").text = _NOT_IN_XML.sub(" ", text)
