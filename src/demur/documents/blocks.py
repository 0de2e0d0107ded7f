"""A document: its text, page by page, and the blocks that the text is made of."""

import math
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct, msgpack

from demur.documents.boxes import Sheet

Kind = Literal["heading", "paragraph", "item", "row", "code", "term", "note"]
"""A `term` is what a definition list defines. A `note` stands outside the flow, as a footnote does."""

Range = tuple[int, int]

SUPPOSED_TITLE = -1
"""The level of a heading that is taken for the title only because it comes first, and may have siblings."""


class Cell(Struct, frozen=True, array_like=True, gc=False):
    start: int
    end: int
    columns: tuple[tuple[int, int, int], ...] = ()
    """The cells that name its column, from the top down: each one's block, start and end."""


_CELLS = msgpack.Decoder(tuple[Cell, ...])


class Block(Struct, frozen=True, kw_only=True, gc=False):
    kind: Kind
    page: int
    """An index into `ParsedDocument.pages`, in which `start` and `end` count."""
    start: int
    end: int
    headings: tuple[int, ...] = ()
    """The headings above it, outermost first, as indices into `ParsedDocument.blocks`."""
    leads: tuple[int, ...] = ()
    """The blocks that introduce it: a list's lead-in, a parent item, a term, a caption."""
    packed_cells: bytes = b""
    """As objects, the cells of a long table would take fifty times the memory of its text."""
    names_columns: bool = False
    continues: bool = False
    """Whether it carries on the sentence of the block before it, from another page or column."""

    @property
    def cells(self) -> tuple[Cell, ...]:
        return _CELLS.decode(self.packed_cells) if self.packed_cells else ()


def packed(cells: Sequence[Cell]) -> bytes:
    return msgpack.encode(cells) if cells else b""


class ParsedDocument(Struct, frozen=True, kw_only=True):
    pages: list[str]
    """Text that is in no block, such as a page number, is never read."""
    blocks: list[Block]
    numbered: bool = False
    """Whether the format has pages. If not, all of the text is in `pages[0]`."""
    title: str = ""
    """What the file calls itself, if it does."""
    notices: list[str] = []
    """What its user should know, such as pages without text."""
    sheets: list[Sheet] = []
    """One for each page of a PDF or a scan."""
    attachments: list[tuple[str, bytes]] = []
    """By the names that a mail gives them. `with_attachments` reads them, and leaves this empty."""

    def text_of(self, block: Block) -> str:
        return self.pages[block.page][block.start : block.end]

    def page_number(self, index: int) -> int | None:
        return index + 1 if self.numbered else None


class Outline:
    """Takes blocks in reading order, and gives each the headings and the leads that it stands under."""

    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self._headings: list[tuple[float, int]] = []
        self._leads: list[tuple[int, int]] = []
        self._above: tuple[int, ...] = ()
        self._title: list[str] = []

    def heading(self, page: int, place: Range, level: float, text: str) -> None:
        """A heading closes those of its own level or a higher number."""
        words = text.lower().split()
        if level == SUPPOSED_TITLE:
            self._title = words
        elif len(words) == len(self._title) > 1 and (words[:-1] == self._title[:-1] or words[1:] == self._title[1:]):
            level = SUPPOSED_TITLE
        self.close_sections(level)
        above, self._above = self._above, (*self._above, len(self.blocks))
        self._headings.append((level, len(self.blocks)))
        self.blocks.append(Block(kind="heading", page=page, start=place[0], end=place[1], headings=above))

    def add(
        self,
        kind: Kind,
        page: int,
        place: Range,
        depth: int = 0,
        *,
        cells: Sequence[Cell] = (),
        names_columns: bool = False,
        continues: bool = False,
    ) -> None:
        """A block is introduced by the latest one of each lesser `depth`."""
        leads = [entry for entry in self._leads if entry[0] < depth] if depth else []
        if kind != "note":
            self._leads = leads if kind == "row" else [*leads, (depth, len(self.blocks))]
        self.blocks.append(
            Block(
                kind=kind,
                page=page,
                start=place[0],
                end=place[1],
                headings=self._above,
                leads=tuple(index for _, index in leads),
                packed_cells=packed(cells),
                names_columns=names_columns,
                continues=continues,
            )
        )

    def close_sections(self, level: float = -math.inf) -> None:
        self._headings = [entry for entry in self._headings if entry[0] < level]
        self._above, self._leads = tuple(index for _, index in self._headings), []
