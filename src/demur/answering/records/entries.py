"""What a document lists: series of entries, from its tables and its lists."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from demur.answering.layout.lines import Part, lines_of
from demur.documents.blocks import Block, ParsedDocument

Header = tuple[str, ...]

_WORD = re.compile(r"[^\W\d]{3} ?[^\W\d]|^[^\W\d]{3}\b.*%|^[^\W\d]{3}$")


@dataclass(slots=True)
class Printed:
    """A row of a table, an item of a list, or a line of any other block."""

    block: Block
    whole: Part
    parts: list[Part]
    indent: int = 0
    header: Header = ()
    """That of its table, if the document knows it. Then `columns` has each part's place in it."""
    columns: list[int] = field(default_factory=list)
    may_wrap: bool = True
    """Whether it could be the rest of the row above. In a table with real cells, it could not."""
    spans_columns: bool = False


@dataclass(slots=True)
class Entry:
    """What may become one record."""

    block: Block
    start: int
    end: int
    cells: dict[int, list[Part]]
    """By column, with the lines that each wraps over. Empty if its columns cannot be told apart by their places."""


@dataclass(slots=True)
class Series:
    header: Header
    """Empty for a list."""
    entries: list[Entry] = field(default_factory=list)
    is_summary: bool = False
    """Whether it stands under the total, and sums up the tax."""


def printed_in(document: ParsedDocument) -> Iterator[Printed]:
    headers = _Headers(document)
    for block in (block for block in document.blocks if block.kind != "note"):
        page = document.pages[block.page]
        whole = Part(block.start, block.end, page[block.start : block.end])
        if block.kind == "row" and not block.names_columns:
            parts = [Part(cell.start, cell.end, page[cell.start : cell.end]) for cell in block.cells]
            header, columns = headers.of(block)
            # A cell that spans columns is repeated in each.
            own = [
                at
                for at, one in enumerate(parts)
                if not (at and one.text == parts[at - 1].text and _WORD.search(one.text))
            ]
            may_wrap = bool(document.sheets) or not headers.have_bars(block)
            columns = [columns[at] for at in own] if header else []
            yield Printed(block, whole, [parts[at] for at in own], 0, header, columns, may_wrap, len(own) < len(parts))
        elif block.kind == "item":
            yield Printed(block, whole, [whole])
        elif not block.names_columns:
            start = max(page.rfind("\n", max(0, block.start - 200), block.start) + 1, block.start - 200)
            start = block.start if page[start : block.start].strip() else start
            yield from (
                Printed(block, one.whole, one.parts, one.indent) for one in lines_of(page[start : block.end], start)
            )


class _Headers:
    def __init__(self, document: ParsedDocument) -> None:
        self._document = document
        self._known: dict[int, list[tuple[int, str]]] = {}

    def of(self, row: Block) -> tuple[Header, list[int]]:
        """The names of its table's columns, and the column of each of its cells."""
        named = [[one for one in cell.columns if len(self._cells(one[0])) > 1] for cell in row.cells]
        if (lowest := max((own[-1][0] for own in named if own), default=-1)) < 0:
            return (), []
        starts = [start for start, _ in self._cells(lowest)]
        # A column without a name, or whose name spans the header's rows, is known by its place in the row.
        columns = [
            starts.index(own[-1][1]) if own and own[-1][0] == lowest else -1 - at for at, own in enumerate(named)
        ]
        return tuple(name for _, name in self._cells(lowest)), columns

    def have_bars(self, row: Block) -> bool:
        """Whether its table's cells are kept apart by more than spaces."""
        headers = (self._document.blocks[index] for cell in row.cells for index, _, _ in cell.columns)
        return any("|" in self._document.text_of(one) for one in headers)

    def _cells(self, index: int) -> list[tuple[int, str]]:
        if index not in self._known:
            block = self._document.blocks[index]
            page = self._document.pages[block.page]
            self._known[index] = [(cell.start, page[cell.start : cell.end].rstrip(": ")) for cell in block.cells]
        return self._known[index]
