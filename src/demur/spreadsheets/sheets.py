"""The cells of workbooks and CSV files, each as the text that a spreadsheet shows."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Set
from dataclasses import dataclass
from importlib import import_module

from demur.errors import DemurError
from demur.files import opening_office_file
from demur.spreadsheets.delimited import delimiter_of, parsed, without_declaration
from demur.spreadsheets.stored.sheet import Area

CELL_LIMIT = 2_000_000

_EMPTY_CELLS_PER_CELL = 20
_WIDEST_MERGE = 50


@dataclass(frozen=True)
class Sheet:
    rows: dict[int, dict[int, str]]
    """The cells that hold text, by row and column, both from 0. So a far-off cell costs no more than any other."""
    hidden: bool = False
    uncalculated: bool = False
    """Whether some of its formulas have no stored result."""
    hidden_rows: Set[int] = frozenset()
    hidden_columns: Set[int] = frozenset()
    merged: Set[str] = frozenset()
    """The texts of the cells that span columns."""

    def as_shown(self) -> "Sheet":
        """Without its hidden rows and columns. The rows close up, as they do on the screen."""
        if not (self.hidden_rows or self.hidden_columns):
            return self
        gone = sorted(self.hidden_rows)
        rows = {
            number - bisect_left(gone, number): {
                at: text for at, text in cells.items() if at not in self.hidden_columns
            }
            for number, cells in self.rows.items()
            if number not in self.hidden_rows
        }
        return Sheet({number: cells for number, cells in rows.items() if cells}, merged=self.merged)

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
    is_open_document = b"opendocument.spreadsheet" in content[:200] or b"META-INF/manifest.xml" in content
    kind = "xls" if not content.startswith(b"PK") else "ods" if is_open_document else "xlsx"
    with opening_office_file(name):
        for one in import_module(f"demur.spreadsheets.stored.{kind}").sheets_in(content, exact):
            used = sum(len(cells) for sheet in sheets.values() for cells in sheet.rows.values())
            _fill_merged(cells := _sheet(one.rows, name, used).rows, one.merged, name)
            merged = {cells.get(top, {}).get(left, "") for top, left, _, right in one.merged if right > left}
            sheets[one.title] = Sheet(cells, one.hidden, one.uncalculated, one.hidden_rows, one.hidden_columns, merged)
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


def _fill_merged(rows: dict[int, dict[int, str]], areas: Iterable[Area], name: object) -> None:
    """A merged cell's text is stored in its first corner only. It is copied into the rows that hold anything."""
    numbers, count = list(rows), 0
    for top, left, bottom, right in areas:
        if text := rows.get(top, {}).get(left):
            for number in numbers[bisect_left(numbers, top) : bisect_right(numbers, bottom)]:
                rows[number] |= dict.fromkeys(range(left, min(right + 1, left + _WIDEST_MERGE)), text)
                require_few_cells(count := count + min(right + 1 - left, _WIDEST_MERGE), name)
