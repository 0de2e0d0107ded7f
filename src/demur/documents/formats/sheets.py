"""CSV files and workbooks. Each sheet is a section that holds tables."""

from demur.data.sheets import Sheet, delimited_sheet, workbook_sheets
from demur.documents.blocks import Document
from demur.documents.builder import Builder, Table
from demur.documents.limits import UNPACKED_LIMIT
from demur.files import decode, require_small_unpacked


def read(content: bytes, name: str) -> Document:
    builder = Builder()
    if name.lower().removesuffix(".gz").endswith((".csv", ".tsv")):
        _add_sheet(builder, delimited_sheet(decode(content, name), name))
        return builder.document()
    require_small_unpacked(content, name, UNPACKED_LIMIT)
    sheets = {title: sheet for title, sheet in workbook_sheets(content, name).items() if sheet.rows}
    for title, sheet in sheets.items():
        if not sheet.hidden:
            builder.heading(title, 1)
            _add_sheet(builder, sheet)
    hidden = ", ".join(title for title, sheet in sheets.items() if sheet.hidden)
    return builder.document(notices=[f"{name} has hidden sheets, which are not read: {hidden}."] if hidden else [])


def _add_sheet(builder: Builder, sheet: Sheet) -> None:
    """After an empty row, a row with one cell is the title of another table."""
    tables, grid = [Table()], sheet.grid()
    for number, row in grid.items():
        has_body = bool(tables[-1].rows) and sum(map(bool, tables[-1].rows[-1])) > 1
        if has_body and number - 1 not in grid and sum(map(bool, row)) == 1:
            tables.append(Table())
        tables[-1].rows.append(row)
    for table in tables:
        builder.table(table)
