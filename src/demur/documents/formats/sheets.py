"""CSV files and workbooks. Each sheet is a section that holds tables."""

from demur.documents.archives import transitional
from demur.documents.blocks import ParsedDocument
from demur.documents.builder import Builder
from demur.documents.headers import Table, has_digits
from demur.errors import DemurError
from demur.files import decode, opening_office_file
from demur.spreadsheets.sheets import Sheet, delimited_sheet, workbook_sheets

_OWN_COLUMNS = ({"question", "answer", "confidence", "source", "start", "end"}, {"source", "check", "note", "evidence"})


def read(content: bytes, name: str) -> ParsedDocument:
    builder = Builder()
    if name.lower().removesuffix(".gz").endswith((".csv", ".tsv")):
        _require_no_answers(sheet := delimited_sheet(decode(content, name), name), name)
        _add_sheet(builder, sheet)
        return builder.document()
    with opening_office_file(name):
        content = transitional(content, name) if content.startswith(b"PK") else content
    sheets = {title: sheet for title, sheet in workbook_sheets(content, name).items() if sheet.rows}
    for title, sheet in sheets.items():
        _require_no_answers(sheet, name)
        if not sheet.hidden:
            builder.heading(title, 1)
            _add_sheet(builder, sheet.as_shown())
    hidden = ", ".join(title for title, sheet in sheets.items() if sheet.hidden)
    notices = [f"{name} has hidden sheets, which are not read: {hidden}."] * bool(hidden)
    if partly := [title for title, sheet in sheets.items() if not sheet.hidden and _hides_text(sheet)]:
        notices.append(
            f"{name} has hidden rows or columns, which are not read, in: {', '.join(partly)}. "
            "To have them read, clear the filter or unhide them."
        )
    if any(sheet.uncalculated for sheet in sheets.values()):
        notices.append(f"{name} has formulas that were never calculated, and read as empty. Open it and save it.")
    return builder.document(notices=notices)


def _hides_text(sheet: Sheet) -> bool:
    return any(
        number in sheet.hidden_rows or not sheet.hidden_columns.isdisjoint(cells)
        for number, cells in sheet.rows.items()
    )


def _require_no_answers(sheet: Sheet, name: str) -> None:
    """Lying among the documents, an earlier run's output would answer for them."""
    header = set(next(iter(sheet.rows.values()), {}).values())
    if any(columns <= header for columns in _OWN_COLUMNS):
        raise DemurError(f"{name} is a table of answers that demur wrote, and no document.")


def _add_sheet(builder: Builder, sheet: Sheet) -> None:
    """After an empty row, a title, or names under figures, begin another table."""
    tables, grid = [Table()], sheet.grid()
    for number, row in grid.items():
        has_body = bool(tables[-1].rows) and sum(map(bool, tables[-1].rows[-1])) > 1
        is_header = (
            has_body
            and len(tables[-1].rows) > 1
            and not has_digits(row)
            and all(map(has_digits, tables[-1].rows[1:][-9:]))
        )
        if has_body and number - 1 not in grid and (sum(map(bool, row)) == 1 or is_header):
            tables.append(Table())
        tables[-1].rows.append(row)
    for table in tables:
        table.merged = {row[0] for row in table.rows if row[0] in sheet.merged}
        builder.table(table)
