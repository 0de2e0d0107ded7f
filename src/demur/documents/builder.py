"""Writing a document's text and its blocks together, for formats whose text is not simply their content."""

from collections.abc import Sequence

from msgspec.structs import replace

from demur.documents.blocks import Cell, Kind, Outline, ParsedDocument, Range, packed
from demur.documents.headers import Table, is_one_cell, labels_a_sum, section_rows, shaped
from demur.documents.wording import breaks_off, without_terminal_codes
from demur.text.sentences import encodable

CELL_SEPARATOR = " | "

_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\ufeff\0"))

Columns = list[tuple[tuple[int, int, int], ...]]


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
            self.outline.heading(self._page, self._write(text, "heading"), level, text)

    def block(self, kind: Kind, text: str, depth: int = 0, continues: bool = False) -> None:
        """Code keeps its lines. In any other block a line break begins a new one, unless a sentence runs on."""
        lines = [text.strip()] if kind == "code" else _unwrapped(text)
        for number, line in enumerate(filter(None, lines)):
            place = self._write(line, kind, same_paragraph=number > 0)
            self.outline.add(kind, self._page, place, depth, continues=continues and not number)

    def extend(self, other: ParsedDocument) -> None:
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
            self.outline.blocks.append(replace(moved, packed_cells=packed(cells), headings=headings, leads=leads))

    def unread(self, text: str) -> None:
        """For running headers and the like, which are on the page and say nothing about it."""
        self._write(folded(text), "unread")

    def table(self, table: Table, depth: int = 0, columns: Columns | None = None) -> Columns:
        """Returns the names of its columns. Pass them with the rest of the table, if that is on another page."""
        rows = [row if (own := list(map(folded, row))) == row else own for row in table.rows]
        header_rows = table.header_rows and sum(map(any, rows[: table.header_rows]))
        rows = [row for row in rows if any(row)]
        columns = list(columns or ())
        if not columns:
            remarks, rows, header_rows = shaped(rows, header_rows, table.stressed)
            for remark in remarks:
                self.block("paragraph", remark, depth)
            depth += bool(remarks)
        header_rows = min(header_rows or 0, len(rows) - 1)
        merged, is_named = set(map(folded, table.merged)), header_rows > 0 or (columns and rows)
        sections = section_rows(rows[header_rows:], max(map(len, rows)), merged) if is_named else set()
        section: tuple[tuple[int, int, int], ...] = ()
        for number, row in enumerate(rows):
            if number - header_rows in sections:
                place = self._write(row[0], "row", number > 0, first=not number)
                section = ((len(self.outline.blocks), *place),)
                self.outline.add("row", self._page, place, depth, cells=[Cell(*place)], names_columns=True)
                continue
            if is_one_cell(row, merged) and " " in row[0]:  # A title inside the table.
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
            if names and labels_a_sum(row, rows[header_rows]):
                names.pop(min(places), None)
            cells = [Cell(*place, section + names.get(column, ())) for column, place in places.items()]
            self.outline.add("row", self._page, (start, end), depth, cells=cells, names_columns=number < header_rows)
        return columns

    def document(
        self, title: str = "", notices: Sequence[str] = (), attachments: Sequence[tuple[str, bytes]] = ()
    ) -> ParsedDocument:
        return ParsedDocument(
            pages=[encodable("".join(parts)) for parts in self._pages],
            blocks=self.outline.blocks,
            numbered=self._numbered,
            title=encodable(folded(title)),
            notices=list(map(encodable, notices)),
            attachments=[(encodable(name), content) for name, content in attachments],
        )

    @property
    def length(self) -> int:
        """Of the page that is being written."""
        return self._length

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


def _unwrapped(text: str) -> list[str]:
    groups: list[list[str]] = []
    for line in filter(None, map(folded, text.split("\n"))):
        if groups and (line[0].islower() or breaks_off(groups[-1][-1])):
            groups[-1].append(line)
        else:
            groups.append([line])
    return [" ".join(group) for group in groups]


def _places(row: Sequence[str], start: int, end: int) -> dict[int, Range]:
    """Of the cells that hold text, by column."""
    places = {}
    for column, cell in enumerate(row):
        if cell and start < end:
            places[column] = start, min(end, start + len(cell))
        start += len(cell) + len(CELL_SEPARATOR)
    return places
