"""Plain text and logs. The text stays as it is, and its structure is read from how it is laid out."""

import re
from collections.abc import Iterator
from itertools import pairwise

from demur.documents.blocks import SUPPOSED_TITLE, Kind, Outline, ParsedDocument
from demur.documents.extraction import extract
from demur.documents.formats.plain_tables import Line, table_of
from demur.documents.wording import (
    ITEM_MARK,
    SECTION_NUMBER,
    breaks_off,
    ends_sentence,
    looks_like_heading,
    without_terminal_codes,
)
from demur.files import decode

_LINE = re.compile(r"(?:^|(?<=[\r\n\f]))[^\S\r\n\f]*(\S(?:[^\r\n\f]*\S)?)")
_BREAK = re.compile(r"\r\n|[\r\n\f]")
_RULE = re.compile(r"([=\-~^*#_+])\1{2,}")
_HASHES = re.compile(r"(#{1,6}) +(?=\S)")
_OWN_LINE = re.compile(r"[A-Z][\w /&().'-]{0,30}:\s+\S|\[?\d{2,4}[-/:]\d\d[-/:]\d\d|\[?[A-Z]{4,8}\b[\]:]")
"""A field of a form, or an entry of a log."""
_NARROWEST_WRAP = 55


def read(content: bytes, name: str) -> ParsedDocument:
    if content.startswith(rb"{\rtf"):
        return extract(content, f"{name}.rtf")
    return document_of(without_terminal_codes(decode(content, name)))


def document_of(text: str) -> ParsedDocument:
    outline, underlines = Outline(), list[str]()
    paragraphs = list(_paragraphs(text))
    for number, lines in enumerate(paragraphs):
        alone = len(lines) == 1 and number + 1 < len(paragraphs)
        if len(lines) > 2 and _RULE.fullmatch(lines[0].text) and lines[2].text == lines[0].text:
            lines = lines[1:]
        first = lines[0]
        if len(lines) == 1 and _RULE.fullmatch(first.text) and len(paragraphs) > 1:
            continue
        if _is_underlined(lines):
            underlines += [lines[1].text[0]] * (lines[1].text[0] not in underlines)
            outline.heading(0, (first.start, first.end), 1 + underlines.index(lines[1].text[0]), first.text)
            lines = lines[2:]
        elif alone and (hashes := _HASHES.match(first.text)) and looks_like_heading(first.text, marked=True):
            outline.heading(0, (first.start + hashes.end(), first.end), len(hashes[1]), first.text)
            continue
        elif alone and (level := _level(first, paragraphs[number + 1], number)) is not None:
            outline.heading(0, (first.start, first.end), level, first.text)
            continue
        table, above = table_of(lines), paragraphs[number - 1][-1].text if number else "."
        _add_prose(outline, table.caption if table else lines, continues=first.text[0].islower() and breaks_off(above))
        if table:
            table.add_to(outline)
    return ParsedDocument(pages=[text], blocks=outline.blocks)


def _paragraphs(text: str) -> Iterator[list[Line]]:
    lines: list[Line] = []
    for found in _LINE.finditer(text):
        if lines and len(_BREAK.findall(text, lines[-1].end, found.start())) > 1:
            yield lines
            lines = []
        lines.append(Line(found[1], found.start(1), found.end(1), found.start(1) - found.start()))
    if lines:
        yield lines


def _is_underlined(lines: list[Line]) -> bool:
    """Whether the first line is a heading. A rule also stands under the names of a table's columns."""
    if len(lines) < 2 or not _RULE.fullmatch(lines[1].text) or not looks_like_heading(lines[0].text, marked=True):
        return False
    table = table_of(lines)
    return not table or bool(table.caption)


def _level(line: Line, following: list[Line], number: int) -> float | None:
    """Of a line that stands alone, if it is a heading."""
    if not looks_like_heading(line.text):
        return None
    if section := SECTION_NUMBER.match(line.text):
        is_list = len(following) == 1 and ITEM_MARK.match(following[0].text) and "." not in section[1]
        return None if is_list and not following[0].text.startswith(f"{section[1]}.") else 10 + section[1].count(".")
    if not number:
        return SUPPOSED_TITLE
    before_prose = len(following) > 1 or ends_sentence(following[0].text)
    return 10 if before_prose and line.indent <= following[0].indent and not ITEM_MARK.match(line.text) else None


def _add_prose(outline: Outline, lines: list[Line], continues: bool) -> None:
    """Wrapped lines are one block. A list's items, a form's fields and a log's entries are one each."""
    width = max([_NARROWEST_WRAP, *(line.indent + len(line.text) for line in lines)])
    starts = [0, *(at for at, pair in enumerate(pairwise(lines), 1) if _begins_block(*pair, width)), len(lines)]
    for first, after in pairwise(starts if lines else ()):
        line = lines[first]
        kind: Kind = "item" if ITEM_MARK.match(line.text) else "paragraph"
        depth = 1 + line.indent if kind == "item" else 0
        outline.add(kind, 0, (line.start, lines[after - 1].end), depth, continues=continues and not first)


def _begins_block(previous: Line, line: Line, width: int) -> bool:
    next_word = len(line.text.split(maxsplit=1)[0])
    left_room = previous.indent + len(previous.text) + next_word < 0.7 * min(width, 100)
    if ITEM_MARK.match(line.text):
        return left_room or ends_sentence(previous.text) or bool(ITEM_MARK.match(previous.text))
    if _OWN_LINE.match(line.text) and (left_room or _OWN_LINE.match(previous.text)):
        return True
    return left_room and not line.text[0].islower() and not breaks_off(previous.text)
