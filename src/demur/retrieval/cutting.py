"""Cutting a document into passages of about a paragraph. None reaches over a heading."""

from collections.abc import Iterator
from pathlib import PurePath

from demur.documents.blocks import ParsedDocument
from demur.retrieval.form import Stretch, leads_of, write_passage
from demur.retrieval.passage import Passage
from demur.text.sentences import sentence_spans, trim

SHORTEST, LONGEST = 400, 1300
"""In characters: about 65 and 210 words."""

_OVERLAP = 200
_SHORTEST_ALONE = 120


def passages_of(document: ParsedDocument, source: str | None = None) -> list[Passage]:
    return list(each_passage_of(document, source))


def each_passage_of(document: ParsedDocument, source: str | None) -> Iterator[Passage]:
    """Every block is in one, or among the headings of one."""
    title = title_of(document, source)
    return (write_passage(document, stretches, title, source) for stretches in _groups(document))


def whole_passage(document: ParsedDocument, source: str | None = None) -> Passage:
    stretches = [
        (index, block.start, block.end) for index, block in enumerate(document.blocks) if not block.names_columns
    ]
    return write_passage(document, stretches, document.title, source)


def title_of(document: ParsedDocument, source: str | None) -> str:
    """Nothing where one heading stands over nearly all the text, since every passage shows that. Else, a name."""
    tops = [block.headings[0] if block.headings else None for block in document.blocks]
    if (top := tops[-1] or tops[len(tops) // 2]) is not None and tops.count(top) >= 0.8 * (len(tops) - 1):
        has_subsections = any(len(block.headings) > 1 for block in document.blocks)
        if has_subsections or not document.title:
            return ""
    return document.title or " ".join(PurePath(source or "").stem.replace("_", " ").replace("-", " ").split())


def _groups(document: ParsedDocument) -> Iterator[list[Stretch]]:
    blocks, group, size = document.blocks, list[Stretch](), 0
    for index, block in enumerate(blocks):
        following = blocks[index + 1] if index + 1 < len(blocks) else None
        if block.names_columns or (block.kind == "heading" and following and index in following.headings):
            continue
        names = sum(high - low for cell in block.cells for _, low, high in cell.columns)
        for start, end in _cut(document.pages[block.page], block.start, block.end, block.kind == "row"):
            length = end - start + names
            carried = block.continues and start == block.start
            if group and not _belongs(document, group, size, index, length, carried):
                yield group
                group, size = _last_sentence(document, group[-1]) if carried else [], 0
            group.append((index, start, end))
            size += length
    if group:
        yield group


def _belongs(document: ParsedDocument, group: list[Stretch], size: int, index: int, length: int, carried: bool) -> bool:
    first, last, block = (document.blocks[at] for at in (group[0][0], group[-1][0], index))
    if block.headings != first.headings or size + length > LONGEST + SHORTEST or group[-1][0] == index:
        return False
    if carried or (group[-1][0] in block.leads and last.end - last.start < SHORTEST):
        return True
    if any(lead not in block.leads for lead in leads_of(document, first)) and size >= _SHORTEST_ALONE:
        return False  # The passage opens with a lead-in that is not this block's.
    following = document.blocks[index + 1 : index + 2]
    opens_entry = bool(following and index in following[0].leads and block.kind in ("term", "code"))
    same_list = block.kind == last.kind == "item" and block.leads == last.leads
    return size < (_SHORTEST_ALONE if opens_entry else 2 * SHORTEST if same_list else SHORTEST)


def _last_sentence(document: ParsedDocument, stretch: Stretch) -> list[Stretch]:
    """It goes on in the next passage, and so is read again there."""
    index, start, end = stretch
    start = max(start, end - SHORTEST)
    return [(index, start + sentence_spans(document.pages[document.blocks[index].page][start:end])[-1][0], end)]


def _cut(text: str, start: int, end: int, is_row: bool) -> Iterator[tuple[int, int]]:
    """A long block, between its sentences."""
    while end - start > (3 * LONGEST if is_row else LONGEST):
        # Aiming at equal parts leaves no stub at the end.
        parts = -((start - end) // LONGEST)
        aim = start + (end - start) // parts
        ends = [start + stop for _, stop in sentence_spans(text[start : start + LONGEST + 50])[:-1] if stop >= SHORTEST]
        if ends := [place for place in ends if place < end]:
            stop = following = min(ends, key=lambda place: abs(place - aim))
        else:  # A cut inside a sentence may cut an answer, so the parts overlap.
            stop = _at_space(text, start + LONGEST)
            following = _at_space(text, stop - _OVERLAP)
        if text[start:stop].strip():
            yield trim(text, start, stop)
        start = following + len(head := text[following : following + LONGEST]) - len(head.lstrip())
    if start < end:
        yield start, end


def _at_space(text: str, place: int) -> int:
    return found if (found := text.rfind(" ", place - 100, place)) > 0 else place
