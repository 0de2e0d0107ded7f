"""The cells of workbooks and CSV files, each as the text that a spreadsheet shows."""

import io
import re
import warnings
import zipfile
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from demur.errors import DemurError
from demur.files import opening_office_file
from demur.spreadsheets.delimited import delimiter_of, parsed, without_declaration

CELL_LIMIT = 2_000_000

_LOCAL_FORMATS = {"mm-dd-yy": "m/d/yyyy", "m/d/yy h:mm": "m/d/yyyy h:mm"}
"""Excel shows these two as the computer's region has it. This is how it does in the United States."""
_EMPTY_CELLS_PER_CELL = 20
_WIDEST_MERGE = 50
# The library's streaming mode, which a far-off cell needs, reports neither of these.
_MERGED = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_UNCALCULATED = re.compile(rb"<c(?![^>]*t=.str)[^>]*><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>")

_Stored = tuple[str, bool, Iterable[list[str]], bytes]
"""A sheet's title, whether it is hidden, its rows, and its XML if it has any."""


@dataclass(frozen=True)
class Sheet:
    rows: dict[int, dict[int, str]]
    """The cells that hold text, by row and column, both from 0. So a far-off cell costs no more than any other."""
    hidden: bool = False
    uncalculated: bool = False
    """Whether some of its formulas have no stored result."""

    def grid(self) -> dict[int, list[str]]:
        """The rows that hold text, with the columns that do."""
        columns = sorted({column for cells in self.rows.values() for column in cells})
        places = {column: place for place, column in enumerate(columns)}
        return {
            number: [cells.get(column, "") for column in columns[: places[max(cells)] + 1]]
            for number, cells in self.rows.items()
        }


def require_few_cells(count: float, name: object) -> None:
    if count > CELL_LIMIT:
        raise DemurError(f"{name} is over the limit of {CELL_LIMIT:,} cells. Split it into smaller files.")


def cell_text(cell: object) -> str:
    """A spreadsheet keeps the answer 1889 as the number 1889.0."""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return "" if cell is None else str(cell)


def delimited_sheet(text: str, name: object) -> Sheet:
    text = without_declaration(text)
    return _sheet(parsed(text, delimiter_of(text), name, skip_spaces=True), name)


def workbook_sheets(content: bytes, name: object, exact: bool = False) -> dict[str, Sheet]:
    """`exact`: numbers keep all their digits, however the sheet shows them."""
    sheets: dict[str, Sheet] = {}
    with opening_office_file(name):
        found = _xlsx_rows(content, exact) if b"xl/workbook.xml" in content else _other_rows(content)
        for title, hidden, rows, xml in found:
            used = sum(len(cells) for sheet in sheets.values() for cells in sheet.rows.values())
            cells = _sheet(rows, name, used).rows
            _fill_merged(cells, xml, name)
            sheets[title] = Sheet(cells, hidden, bool(_UNCALCULATED.search(xml)))
    return sheets


def _sheet(rows: Iterable[list[str]], name: object, count: float = 0) -> Sheet:
    kept, columns = {}, set[int]()
    for number, row in enumerate(rows):
        if cells := {column: text for column, text in enumerate(row) if text.strip()}:
            kept[number] = cells
            columns.update(cells)
        empty = max(len(row), len(columns) * bool(cells)) - len(cells)
        require_few_cells(count := count + len(cells) + empty / _EMPTY_CELLS_PER_CELL, name)
    return Sheet(kept)


def _fill_merged(rows: dict[int, dict[int, str]], xml: bytes, name: object) -> None:
    """A merged cell's text is stored in its first corner only. It is copied into the rows that hold anything."""
    from openpyxl.utils import range_boundaries

    numbers, count = list(rows), 0
    for area in _MERGED.findall(xml):
        left, top, right, bottom = (edge - 1 for edge in range_boundaries(area.decode()))
        if text := rows.get(top, {}).get(left):
            for number in numbers[bisect_left(numbers, top) : bisect_right(numbers, bottom)]:
                rows[number] |= dict.fromkeys(range(left, min(right + 1, left + _WIDEST_MERGE)), text)
                require_few_cells(count := count + min(right + 1 - left, _WIDEST_MERGE), name)


def _xlsx_rows(content: bytes, exact: bool) -> Iterator[_Stored]:
    from openpyxl import load_workbook

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # About styles and charts that it would not write back.
        book = load_workbook(io.BytesIO(content), read_only=True, data_only=True, keep_links=False)
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # Or every row is padded to the farthest cell.
            xml = zipfile.ZipFile(io.BytesIO(content)).read(sheet._worksheet_path)  # noqa: SLF001
            rows = ([_shown(cell, exact) for cell in row] for row in sheet.rows)
            yield sheet.title, sheet.sheet_state != "visible", rows, xml


def _other_rows(content: bytes) -> Iterator[_Stored]:
    """For .xls and .ods, whose number formats this library does not give."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    for sheet in book.sheets_metadata:
        rows = book.get_sheet_by_name(sheet.name).to_python(skip_empty_area=False)
        yield sheet.name, sheet.visible != SheetVisibleEnum.Visible, (list(map(cell_text, row)) for row in rows), b""


def _shown(cell: Any, exact: bool) -> str:
    if (value := cell.value) is None or isinstance(value, str):
        return value or ""
    if isinstance(value, bool):
        return str(value).upper()
    if cell.number_format in ("General", "@") or (exact and isinstance(value, int | float)):
        return f"{value:.15g}" if isinstance(value, float) else str(value)
    return str(_formatter().format(_LOCAL_FORMATS.get(cell.number_format, cell.number_format), value)).strip()


@cache
def _formatter() -> Any:
    from ssf import SSF

    return SSF(locale_support=False, errors="ignore")
