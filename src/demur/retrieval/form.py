"""The passage form: how a stretch of a document is written out with its place, for reading and training alike.

    Birch pump. Servicing. Keep these in stock: seals. Part: Seal; Price: $4.

The title comes first, then the headings, then what introduces the stretch. A row names each cell's column.
Tokenizers drop line breaks, so a full stop closes every block that lacks one.
"""

from collections.abc import Sequence

from demur.documents.blocks import Block, ParsedDocument
from demur.retrieval.passage import Excerpt, Passage, Piece
from demur.text.sentences import sentence_spans

PASSAGE_FORM = 2
"""Calibrations record it. Count it up whenever a reader would see other text."""

SECTION_SEPARATOR = " > "

Stretch = tuple[int, int, int]
"""A block's index, and where the part of it that is meant starts and ends in its page."""

_HEADINGS_SHOWN, _LEADS_SHOWN = 3, 2
_LONGEST_PLACE = 160
"""In characters, for each of title, heading and lead-in."""
_CLOSED = tuple(".!?:;,\u3002")


def write_passage(
    document: ParsedDocument, stretches: Sequence[Stretch], title: str = "", source: str | None = None
) -> Passage:
    """`title` is left out where the first heading says the same."""
    writer, first = _Writer(document), document.blocks[stretches[0][0]]
    headings = [*first.headings[:-_HEADINGS_SHOWN][:1], *first.headings[-_HEADINGS_SHOWN:]]
    opening = [*headings, stretches[0][0]][0]
    if title and not _says_the_same(title, document.text_of(document.blocks[opening])[:_LONGEST_PLACE]):
        writer.glue(_shortened(title))
        writer.close()
    for index in headings:
        writer.place(index)
    for index in leads_of(document, first)[-_LEADS_SHOWN:]:
        writer.place(index)
    body = writer.length
    for number, stretch in enumerate(stretches):
        writer.stretch(*stretch)
        following = document.blocks[stretches[number + 1][0]] if number + 1 < len(stretches) else None
        cut_short = stretch[2] < document.blocks[stretch[0]].end
        writer.glue(" ") if cut_short or (following and following.continues) else writer.close()
    return writer.passage(body, source)


def section_of(document: ParsedDocument, block: Block) -> str | None:
    headings = [document.blocks[index] for index in block.headings] + [block] * (block.kind == "heading")
    return SECTION_SEPARATOR.join(" ".join(document.text_of(one).split()) for one in headings) or None


def leads_of(document: ParsedDocument, block: Block) -> list[int]:
    """A long paragraph introduces a list or a table, but not the indented paragraph after it."""
    leads = [(index, document.blocks[index]) for index in block.leads]
    return [
        index
        for index, lead in leads
        if lead.kind == "term"
        or lead.end - lead.start <= _LONGEST_PLACE
        or (block.kind != "paragraph" and index == block.leads[-1])
    ]


def _says_the_same(title: str, heading: str) -> bool:
    return "".join(filter(str.isalnum, title.lower())) in "".join(filter(str.isalnum, heading.lower()))


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_PLACE else text[:_LONGEST_PLACE].rsplit(maxsplit=1)[0]


class _Writer:
    def __init__(self, document: ParsedDocument) -> None:
        self._document, self.length = document, 0
        self._parts: list[str] = []
        self._pieces: list[Piece] = []
        self._excerpts: list[tuple[Block, int, int]] = []
        self._flowing = False

    def glue(self, text: str) -> None:
        self._parts.append(text)
        self.length += len(text)

    def close(self, mark: str = ".") -> None:
        self.glue(" " if self._parts[-1].rstrip("\"')]\u201d\u2019").endswith(_CLOSED) else f"{mark} ")

    def place(self, index: int) -> None:
        """A heading's or a term's beginning; a lead-in's last sentence."""
        block = self._document.blocks[index]
        text, start = self._document.text_of(block), block.start
        if block.kind not in ("heading", "term") and len(text) > _LONGEST_PLACE:
            tail = text[-2 * _LONGEST_PLACE :]
            text = tail[sentence_spans(tail)[-1][0] :]
            text = text if len(text) <= _LONGEST_PLACE else text[-_LONGEST_PLACE:].split(maxsplit=1)[-1]
            start = block.end - len(text)
        end = start + len(_shortened(text))
        self._copy(self._excerpt(block, start, end), start, end)
        self.close()

    def stretch(self, index: int, start: int, end: int) -> None:
        block, page = self._document.blocks[index], self._document.pages[self._document.blocks[index].page]
        if block.packed_cells and (start, end) == (block.start, block.end):
            return self._row(block)
        if self._flowing and block.kind != "heading":
            last, low, high = self._excerpts[-1]
            if (last.page, last.headings) == (block.page, block.headings) and not page[high:start].strip():
                self._excerpts[-1] = last, low, end
                return self._copy(len(self._excerpts) - 1, start, end, same_run=True)
        self._copy(self._excerpt(block, start, end), start, end)
        self._flowing = block.kind not in ("heading", "row")

    def _row(self, block: Block) -> None:
        own, cells = self._excerpt(block, block.start, block.end), block.cells
        is_field = len(cells) == 2 and not block.names_columns and not cells[1].columns
        for number, cell in enumerate(cells):
            if number:
                self.close(":" if is_field else ";")
            for place, (index, start, end) in enumerate(cell.columns, 1):
                header = self._document.blocks[index]
                self._copy(self._excerpt(header, header.start, header.end), start, min(end, start + _LONGEST_PLACE))
                self.close(":" if place == len(cell.columns) else ",")
            self._copy(own, cell.start, cell.end)

    def _excerpt(self, block: Block, start: int, end: int) -> int:
        self._flowing = False
        if (block, start, end) not in self._excerpts[:8]:  # A table's header comes early, and is named in every row.
            self._excerpts.append((block, start, end))
            return len(self._excerpts) - 1
        return self._excerpts.index((block, start, end))

    def _copy(self, excerpt: int, start: int, end: int, same_run: bool = False) -> None:
        block, low, _ = self._excerpts[excerpt]
        run = self._pieces[-1].run + (not same_run) if self._pieces else 0
        self._pieces.append(Piece(self.length, self.length + end - start, excerpt, start - low, run))
        self.glue(self._document.pages[block.page][start:end])

    def passage(self, body: int, source: str | None) -> Passage:
        document, excerpts = self._document, []
        for block, start, end in self._excerpts:
            excerpts.append(
                Excerpt(
                    document.pages[block.page][start:end],
                    start,
                    document.page_number(block.page),
                    section_of(document, block),
                    indivisible=block.kind in ("heading", "row"),
                )
            )
        text = "".join(self._parts)[:-1]
        return Passage(text=text, pieces=tuple(self._pieces), excerpts=tuple(excerpts), body=body, source=source)
