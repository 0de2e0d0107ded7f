"""Excel's workbooks since 2007."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator

from openpyxl import load_workbook
from openpyxl.utils import range_boundaries

from demur.spreadsheets.stored.sheet import StoredSheet, text_of_cell

# The library's streaming mode, which a far-off cell needs, reports none of these.
_MERGED = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_UNCALCULATED = re.compile(rb"<c(?![^>]*t=.str)[^>]*><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>")
_ROW_OR_COLUMN = re.compile(rb"<(?:\w+:)?(row|col)\b([^>]*)>")
_HIDING = re.compile(rb"""\s(?:hidden=["'](?:1|true)|(?:ht|width)=["']0(?:\.0*)?)["']""")
_NUMBERED = re.compile(rb"""\s(r|min|max)=["'](\d+)""")
_MOST_COLUMNS = 16_384


def sheets_in(content: bytes, exact: bool) -> Iterator[StoredSheet]:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # About styles and charts that it would not write back.
        book = load_workbook(io.BytesIO(content), read_only=True, data_only=True, keep_links=False)
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # Or every row is padded to the farthest cell.
            xml = zipfile.ZipFile(io.BytesIO(content)).read(sheet._worksheet_path)  # noqa: SLF001
            areas = (range_boundaries(area.decode()) for area in _MERGED.findall(xml))
            stored = StoredSheet(
                title=sheet.title,
                hidden=sheet.sheet_state != "visible",
                rows=(
                    [text_of_cell(one.value, _mended(one.number_format), exact) for one in row] for row in sheet.rows
                ),
                merged=[(top - 1, left - 1, bottom - 1, right - 1) for left, top, right, bottom in areas],
                uncalculated=bool(_UNCALCULATED.search(xml)),
            )
            _note_hidden(stored, xml)
            yield stored


def _mended(number_format: str | None) -> str:
    """The library's copy of Excel's accounting format lacks its semicolons."""
    text = number_format or "General"
    return text if ";" in text else text.replace(")_(", ");_(")


def _note_hidden(sheet: StoredSheet, xml: bytes) -> None:
    row = 0
    for kind, attributes in _ROW_OR_COLUMN.findall(xml) if _HIDING.search(xml) else ():
        numbers = {name: int(number) for name, number in _NUMBERED.findall(attributes)}
        row = numbers.get(b"r", row + (kind == b"row"))
        if _HIDING.search(attributes) and kind == b"row":
            sheet.hidden_rows.add(row - 1)
        elif _HIDING.search(attributes):
            sheet.hidden_columns.update(range(numbers[b"min"] - 1, min(numbers[b"max"], _MOST_COLUMNS)))
