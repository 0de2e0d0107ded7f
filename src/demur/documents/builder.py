"""Writing a document's text and its blocks together, for formats whose text is not simply their content."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from demur.documents.blocks import Cell, Document, Kind, Outline, Range
from demur.documents.wording import without_terminal_codes
from demur.text.sentences import encodable

CELL_SEPARATOR = " | "

_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\ufeff\0"))
_NUMBER = re.compile(r"\W*\d[\d\W]*")
_LONGEST_COLUMN_NAME = 80
_LONGEST_FORM = 30

Columns = list[tuple[tuple[int, int, int], ...]]


@dataclass
class Table:
    rows: list[list[str]] = field(default_factory=list)
    """A cell that spans several columns or rows is repeated in each."""
    header_rows: int | None = None
    """How many rows at the top name the columns. None where the format does not say."""


def folded(text: str) -> str:
    """On one line, with single spaces."""
    return " ".join((text if text.isprintable() else without_terminal_codes(text).translate(_INVISIBLE)).split())


class Builder:
    def __init__(self, numbered: bool = False) -> None:
        self.outline, self._numbered = Outline(), numbered
        self._pages: list[list[str]] = [] if numbered else [[]]
        self._length, self._last_kind = 0, ""

    def new_page(self) -> None:
        self._pages.append([])
        self._length = 0

    def heading(self, text: str, level: float) -> None:
        if text := folded(text):
            self.outline.heading(self._page, self._write(text, "heading"), level)

    def block(self, kind: Kind, text: str, depth: int = 0, continues: bool = False) -> None:
        """Code keeps its lines. A line break in any other block begins a new one."""
        lines = [text.strip()] if kind == "code" else map(folded, text.split("\n"))
        for number, line in enumerate(filter(None, lines)):
            place = self._write(line, kind, same_paragraph=number > 0)
            self.outline.add(kind, self._page, place, depth, continues=continues and not number)

    def extend(self, other: Document) -> None:
        """Adds the text of a document without pages as it is, with its blocks."""
        shift, first = self._write(other.pages[0], "text")[0], len(self.outline.blocks)
        for block in other.blocks:
            cells = tuple(
                Cell(
                    cell.start + shift,
                    cell.end + shift,
                    tuple((first + index, start + shift, end + shift) for index, start, end in cell.columns),
                )
                for cell in block.cells
            )
            headings, leads = (tuple(first + index for index in found) for found in (block.headings, block.leads))
            moved = replace(block, start=block.start + shift, end=block.end + shift, page=self._page)
            self.outline.blocks.append(replace(moved, cells=cells, headings=headings, leads=leads))

    def unread(self, text: str) -> None:
        """For running headers and the like, which are on the page and say nothing about it."""
        self._write(folded(text), "unread")

    def table(self, table: Table, depth: int = 0, columns: Columns | None = None) -> Columns:
        """Returns the names of its columns. Pass them with the rest of the table, if that is on another page."""
        rows = [[folded(cell) for cell in row] for row in table.rows]
        header_rows = table.header_rows and sum(map(any, rows[: table.header_rows]))
        rows = [row for row in rows if any(row)]
        columns = list(columns or ())
        if header_rows is None:
            for _ in range(above := 0 if columns else _rows_above_header(rows)):
                self.block("paragraph", " ".join(dict.fromkeys(filter(None, rows.pop(0)))), depth)
            depth += bool(above)
            header_rows = int(not columns and len(rows) > 1 and _names_columns(rows))
        header_rows = min(header_rows, len(rows) - 1)
        for number, row in enumerate(rows):
            if _is_banner(row):
                self.block("paragraph", row[0], depth)
                continue
            start, end = self._write(CELL_SEPARATOR.join(row).rstrip(" |") or "|", "row", number > 0, first=not number)
            places = _places(row, start, end)
            if number < header_rows:
                columns += [()] * (len(row) - len(columns))
                for column, place in places.items():
                    if not number or rows[number - 1][column : column + 1] != [row[column]]:
                        columns[column] += ((len(self.outline.blocks), *place),)
            names = dict(enumerate(columns if number >= header_rows else ()))
            cells = [Cell(*place, names.get(column, ())) for column, place in places.items()]
            self.outline.add("row", self._page, (start, end), depth, cells=cells, names_columns=number < header_rows)
        return columns

    def document(self, title: str = "", notices: Sequence[str] = ()) -> Document:
        return Document(
            pages=[encodable("".join(parts)) for parts in self._pages],
            blocks=self.outline.blocks,
            numbered=self._numbered,
            title=encodable(folded(title)),
            notices=list(map(encodable, notices)),
        )

    @property
    def _page(self) -> int:
        return len(self._pages) - 1

    def _write(self, text: str, kind: str, same_paragraph: bool = False, first: bool = False) -> Range:
        if self._length:
            close = same_paragraph or (kind == self._last_kind and kind in ("item", "unread") and not first)
            self._pages[-1].append("\n" if close else "\n\n")
            self._length += 1 if close else 2
        self._pages[-1].append(text)
        self._length, self._last_kind = self._length + len(text), kind
        return self._length - len(text), self._length


def _places(row: Sequence[str], start: int, end: int) -> dict[int, Range]:
    """Of the cells that hold text, by column."""
    places = {}
    for column, cell in enumerate(row):
        if cell and start < end:
            places[column] = start, min(end, start + len(cell))
        start += len(cell) + len(CELL_SEPARATOR)
    return places


def _is_banner(row: Sequence[str]) -> bool:
    """A title inside a table: one text across all the columns."""
    return len(row) > 1 and len(set(row)) == 1 and len(row[0].split()) > 1


def _rows_above_header(rows: Sequence[Sequence[str]]) -> int:
    """A title, a date or a source may stand there. Such rows hold fewer texts than the table's own."""
    counts = [len(set(row) - {""}) for row in rows[:_LONGEST_FORM]]
    first = next((number for number, count in enumerate(counts) if 3 * count > 2 * max(counts)), 0)
    is_header = first + 1 < len(rows) and (max(counts[:first], default=1) == 1 or _names_columns(rows[first:]))
    return first if is_header else 0


def _names_columns(rows: Sequence[Sequence[str]]) -> bool:
    """Whether the first row does. Two columns are a form, whose rows each name a value, unless the values are alike."""
    row, names = rows[0], [cell for cell in rows[0] if cell]
    with_digits = [any(map(str.isdigit, "".join(other[1:]))) for other in rows[:_LONGEST_FORM]]
    is_list = len(rows) > _LONGEST_FORM or (len(rows) > 2 and not with_digits[0] and all(with_digits[1:]))
    years = [cell for cell in names if re.fullmatch(r"(19|20)\d\d", cell)]
    return (
        (len(row) > 2 or (len(row) == 2 and is_list))
        and 2 * len(names) > len(row)
        and all(len(cell) <= _LONGEST_COLUMN_NAME and (cell in years or not _NUMBER.fullmatch(cell)) for cell in names)
    )
