"""Excel's workbooks before 2007."""

import io
from collections.abc import Iterator
from datetime import timedelta
from typing import Any

import xlrd

from demur.spreadsheets.stored.sheet import StoredSheet, text_of_cell


def sheets_in(content: bytes, exact: bool) -> Iterator[StoredSheet]:
    book = xlrd.open_workbook(file_contents=content, formatting_info=True, ragged_rows=True, logfile=io.StringIO())

    def text_of(cell: Any) -> str:
        value, number_format = cell.value, book.format_map[book.xf_list[cell.xf_index].format_key].format_str
        if cell.ctype == xlrd.XL_CELL_DATE:
            is_elapsed = (number_format or "").lower().startswith(("[h", "[m", "[s"))
            value = timedelta(days=value) if is_elapsed else xlrd.xldate_as_datetime(value, book.datemode)
            number_format = number_format or "yyyy-mm-dd"
        elif cell.ctype == xlrd.XL_CELL_BOOLEAN:
            value = bool(value)
        return "" if cell.ctype == xlrd.XL_CELL_ERROR else text_of_cell(value, number_format or "General", exact)

    for sheet in book.sheets():
        yield StoredSheet(
            title=sheet.name,
            hidden=bool(sheet.visibility),
            rows=(list(map(text_of, row)) for row in sheet.get_rows()),
            merged=[(top, left, below - 1, beyond - 1) for top, below, left, beyond in sheet.merged_cells],
            hidden_rows={number for number, row in sheet.rowinfo_map.items() if row.hidden},
            hidden_columns={
                number for number, column in sheet.colinfo_map.items() if column.hidden or not column.width
            },
        )
