"""Tables in plain text: cells stand between bars or tabs, or are lined up with spaces."""

import re
from bisect import bisect
from collections.abc import Sequence
from typing import NamedTuple

from demur.documents.blocks import Cell, Outline, Range
from demur.documents.headers import are_names, has_digits
from demur.documents.wording import ITEM_MARK, ends_sentence
from demur.text.sentences import trim

_RULE = re.compile(r"[-=+|: ]+")
_BETWEEN_BARS = re.compile(r"(?:^|(?<=[|\t]))[^|\t]*")
_BETWEEN_GAPS = re.compile(r"\S+(?: \S+)*")
_MOST_WORDS_IN_A_NAME = 4
_MOST_LINES_OF_A_CAPTION = 2


class Line(NamedTuple):
    text: str
    start: int
    end: int
    indent: int


class Row(NamedTuple):
    place: Range
    cells: dict[int, Range]
    """By column. An empty cell is left out."""


class TextTable(NamedTuple):
    caption: list[Line]
    rows: list[Row]
    has_header: bool

    def add_to(self, outline: Outline) -> None:
        header = self.rows[0].cells if self.has_header else {}
        names = {column: ((len(outline.blocks), *place),) for column, place in header.items()}
        for row in self.rows:
            is_header = row.cells is header
            cells = [Cell(*place, () if is_header else names.get(column, ())) for column, place in row.cells.items()]
            outline.add("row", 0, row.place, 1, cells=cells, names_columns=is_header)


def table_of(lines: list[Line]) -> TextTable | None:
    """The table that a paragraph's lines make, if they make one."""
    for first in range(min(_MOST_LINES_OF_A_CAPTION + 1, len(lines) - 1)):
        if any(mark in lines[first].text for mark in ("|", "\t", "+-", "  ")) or _RULE.fullmatch(lines[first].text):
            own = lines[first:]
            filled = [line for line in own if not _RULE.fullmatch(line.text)]
            found = (_with_bars(own, filled) or _lined_up(own, filled)) if len(filled) > 1 else None
            return found and found._replace(caption=lines[:first])
    return None


def _with_bars(lines: list[Line], filled: list[Line]) -> TextTable | None:
    """Lines that each have as many bars or tabs between their cells. `filled` is the lines less the rules."""
    counts = {line.text.count("|") + line.text.count("\t") for line in filled}
    if len(counts) > 1 or 0 in counts or not all(line.text.strip("|\t ") for line in filled):
        return None
    rows = []
    for line in filled:
        texts = ((column, found) for column, found in enumerate(_BETWEEN_BARS.finditer(line.text)) if found[0].strip())
        cells = {column: _shifted(trim(line.text, *found.span()), line.start) for column, found in texts}
        rows.append(Row((line.start, line.end), cells))
    is_form = bool(re.search(r":\s*[|\t]", filled[0].text))
    return TextTable([], rows, has_header=len(filled) < len(lines) or (len(rows[0].cells) > 2 and not is_form))


def _lined_up(lines: list[Line], filled: list[Line]) -> TextTable | None:
    """Lines with gaps at the same places, under names. Without names, a line reads as well on its own."""
    if not _names_columns(lines, filled):
        return None
    spans = [[found.span() for found in _BETWEEN_GAPS.finditer(line.text)] for line in filled]
    starts = _column_starts(
        [_shifted(span, line.indent) for line, own in zip(filled, spans, strict=True) for span in own]
    )
    rows: list[Row] = []
    for line, own in zip(filled, spans, strict=True):
        cells = {bisect(starts, line.indent + span[0]) - 1: _shifted(span, line.start) for span in own}
        if len(cells) < len(own):
            return None
        if len(rows) > 1 and list(cells) == [last := max(rows[-1].cells)] and last:  # The last cell is wrapped.
            above = rows.pop()
            rows.append(Row((above.place[0], line.end), above.cells | {last: (above.cells[last][0], line.end)}))
        else:
            rows.append(Row((line.start, line.end), cells))
    return TextTable([], rows, has_header=True) if len(starts) <= len(spans[0]) + 1 else None


def _names_columns(lines: list[Line], filled: list[Line]) -> bool:
    """Whether the first row does. If no rule under it says so, it must be unlike the rows of a log or a listing."""
    names, below = _BETWEEN_GAPS.findall(filled[0].text), [line.text for line in filled[1:]]
    if len(names) < 2 or ITEM_MARK.match(filled[0].text) or not are_names(names):
        return False
    if lines.index(filled[1]) > lines.index(filled[0]) + 1:
        return True
    are_short = all(name[0].isalnum() and name.count(" ") < _MOST_WORDS_IN_A_NAME for name in names)
    are_unique = set(names).isdisjoint(cell for text in below for cell in _BETWEEN_GAPS.findall(text))
    stand_out = has_digits(below) or (filled[0].text.isupper() and not below[0].isupper())
    return len(names) > 2 and are_short and are_unique and stand_out and not any(map(ends_sentence, names))


def _column_starts(spans: Sequence[Range]) -> list[int]:
    """A column is a run of cells that overlap, so figures may be aligned on the right."""
    starts, reach = [], -1
    for start, end in sorted(spans):
        if start > reach:
            starts.append(start)
        reach = max(reach, end)
    return starts


def _shifted(span: Range, by: int) -> Range:
    return span[0] + by, span[1] + by
