"""What stands around a passage in its document, as far as a quote could reach."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import groupby
from statistics import median_low

from msgspec.structs import replace

from demur.documents.blocks import Block, ParsedDocument
from demur.retrieval.form import section_of
from demur.retrieval.passage import Excerpt, Passage, Print, Vicinity

REACH = 2000
"""In characters, to each side. No quote is longer, so a huge list or block costs no more than a short one."""
_HEADINGS_ABOVE = 200


def in_its_place(passage: Passage, document: ParsedDocument) -> Passage:
    """The passage with what stands around it."""
    ranges: dict[int, list[int]] = {}
    for piece in (piece for piece in passage.pieces if piece.start >= passage.body):
        excerpt = passage.excerpts[piece.excerpt]
        page, start = (excerpt.page or 1) - 1, excerpt.offset + piece.offset
        if not _block_at(document, page, start).names_columns:  # Each row repeats those, from wherever they stand.
            ranges.setdefault(page, []).extend((start, start + piece.end - piece.start))
    found = (one for page, edges in ranges.items() for one in vicinities(document, page, min(edges), max(edges)))
    prints = (one for page, edges in ranges.items() for one in _prints(document, page, min(edges), max(edges)))
    return replace(passage, vicinities=tuple(found), prints=tuple(prints))


def _prints(document: ParsedDocument, page: int, low: int, high: int) -> Iterator[Print]:
    for sheet in document.sheets[page : page + 1]:
        boxes = list(sheet.boxes_between(0, len(document.pages[page])))
        usual, number = max(1, median_low([box.size for box in boxes] or [1])), document.page_number(page)
        for box in (box for box in boxes if low - _HEADINGS_ABOVE < box.end and box.start < high):
            yield Print(
                number, box.start, box.end, box.size / usual, box.baseline / sheet.height, box.left / sheet.width
            )


def vicinities(document: ParsedDocument, page: int, low: int, high: int) -> Iterator[Vicinity]:
    """One for each section that the page's text from `low` to `high` touches."""
    blocks = document.blocks
    first = bisect_right(blocks, (page, low - REACH), key=lambda block: (block.page, block.end))
    after = bisect_left(blocks, (page, high + REACH), key=lambda block: (block.page, block.start))
    for section, indices in groupby(range(first, after), key=lambda index: _section(blocks[index])):
        own = {index: blocks[index] for index in indices}
        opening, closing = blocks[min(own)], blocks[max(own)]
        if section is not None and opening.start < high and low < closing.end:
            start, end = max(opening.start, low - REACH), min(closing.end, high + REACH)
            text, name = document.pages[page][start:end], section_of(document, opening)
            yield Vicinity(
                excerpt=Excerpt(text, start, document.page_number(page), name),
                blocks=own,
                own=(max(low, start), min(high, end)),
                opens=min(own) == 0 or _section(blocks[min(own) - 1]) != section,
                closes=max(own) + 1 == len(blocks) or _section(blocks[max(own) + 1]) != section,
            )


def _section(block: Block) -> tuple[int, ...] | None:
    return None if block.kind == "heading" else block.headings


def _block_at(document: ParsedDocument, page: int, offset: int) -> Block:
    return document.blocks[bisect_right(document.blocks, (page, offset), key=lambda one: (one.page, one.start)) - 1]
