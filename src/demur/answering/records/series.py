"""Going down a document line by line, and gathering the entries of each table and each list."""

import re
from collections.abc import Sequence
from itertools import pairwise

from demur.answering.layout.lines import Part
from demur.answering.records.entries import Entry, Header, Printed, Series, printed_in
from demur.answering.records.sums import Sum, is_adjustment, names_a_tax, sum_named_by
from demur.documents.blocks import ParsedDocument

_FIGURE = re.compile(r"(?:[A-Z]{1,3} ?)?\W{0,3}\d[\d.,'/ -]*(?:\W{0,3}[A-Za-z]{0,3}\W?)")
_PRICED = re.compile(r"(?<![\d.,/])\d[\d,.']*[.,]\d\d(?: {0,4}(?:[A-Z]{1,3}|\W))?$")
_TAX_CODE = re.compile(r"[A-Z*]{1,3}")
_OWN_WORDS = re.compile(r"[^\W\d]{4}")
_MOST_LINES_BETWEEN, _MOST_LINES_OVERLEAF, _MOST_WORDS_IN_A_NAME = 4, 25, 4

Cells = dict[int, list[Part]]


def series_in(document: ParsedDocument) -> list[Series]:
    """Tables with the same header are one series, so a table may go on over a page."""
    tables, lists, current = dict[Header, Series](), list[Series](), None
    lines, paid_on, under_header = list(printed_in(document)), -1, -1
    for at, line in enumerate(lines):
        header = line.header or _header_in(line, lines[at + 1 : at + 5])
        if not line.header and header and at == under_header and len(header) <= len(lines[at - 1].parts):
            continue  # The names' second line.
        if header and not (line.header and current and current.series.header == header and current.is_open):
            current = _Gatherer(tables.setdefault(header, Series(header)), None if line.header else line)
            current.series.is_summary = paid_on == line.block.page and names_a_tax(" ".join(header))
            if not line.header:
                under_header = at + 1
                continue
        is_priced = _PRICED.search(line.whole.text)
        if is_priced and (lists or tables) and sum_named_by(line.whole.text, False, False) == "final":
            paid_on = line.block.page
        if current and current.take(line):
            continue
        if line.block.kind == "item" or (is_priced and line.block.page != paid_on):
            lists.append(Series(()))
            current = _Gatherer(lists[-1], None)
            if (
                at
                and line.block.kind != "item"
                and not _OWN_WORDS.search(line.whole.text)
                and ":" not in lines[at - 1].whole.text
            ):
                current.take(lines[at - 1])
            current.take(line)
        else:
            current = None
    return [one for one in (*tables.values(), *lists) if one.entries]


def _header_in(line: Printed, below: Sequence[Printed]) -> Header:
    """For a table that its document does not know of, such as a till's."""
    names = tuple(part.text for part in line.parts)
    are_names = all(name.count(" ") < _MOST_WORDS_IN_A_NAME and not re.search(r"\d|:", name) for name in names)
    is_over_figures = any(not one.header and one.parts[1:] and _FIGURE.fullmatch(one.parts[-1].text) for one in below)
    return names if len(names) > 1 and are_names and is_over_figures else ()


class _Gatherer:
    def __init__(self, series: Series, header_line: Printed | None) -> None:
        self.series, self._header_line, self.is_open = series, header_line, True
        self.last_sum: Sum | None = None
        self._last: Entry | None = None
        self._has_sections = False
        self._last_figures = 0
        """Where the last entry's line of figures starts."""
        self._waiting: list[Printed] = []
        """Lines without figures since the last entry. What follows shows whose they are."""

    def take(self, line: Printed) -> bool:
        """False if the series has ended before this line."""
        is_item = line.block.kind == "item"
        if not self.series.header and self._last and is_item != (self._last.block.kind == "item"):
            return False
        cells = self._cells(line)
        if not (self._is_entry(line, cells) or (is_item and not self.series.header)):
            return self._wait(line, cells)
        usual = min((len(one.cells) for one in self.series.entries[-5:] if one.cells), default=len(self.series.header))
        width, text = len(self.series.header), line.whole.text
        is_sparse, is_full = len(cells or line.parts) < max(usual, min(width, 3)) > 2, len(cells) >= max(3, usual)
        is_full = is_full and not line.spans_columns
        named = sum_named_by(text, is_sparse, is_full) if any(map(str.isdigit, text)) else None
        is_bare_sum = self._last and is_sparse and cells and not any(map(_is_words, cells.values()))
        is_adjusting = not is_full and (self.last_sum or line.spans_columns) and is_adjustment(text)
        if named or is_bare_sum or is_adjusting:
            self._settle(line)
            if self.series.entries and named != "carried" and self.last_sum != "final":
                self.last_sum = named or "partial"
        elif is_full or self.last_sum != "final" or not line.may_wrap:  # Under a till's total stands how it was paid.
            self._add(line, cells)
        return True

    def _cells(self, line: Printed) -> Cells:
        parts, width = line.parts, len(self.series.header)
        if line.header:
            return {column: [part] for column, part in zip(line.columns, parts, strict=True)}
        if width and (aligned := self._aligned(line)):
            return aligned
        if len(parts) == width + 1 and _TAX_CODE.fullmatch(parts[-1].text):
            parts = parts[:-1]
        elif len(parts) == 1 and width > 2:
            parts = _with_figures_apart(parts[0], width)
        return {column: [part] for column, part in enumerate(parts)} if len(parts) == width else {}

    def _aligned(self, line: Printed) -> Cells:
        """In plain text, where each part stands under one name."""
        if not (top := self._header_line) or len(line.parts) == len(top.parts):
            return {}
        names, parts = (
            [
                range(one.start - own.whole.start + own.indent, one.end - own.whole.start + own.indent)
                for one in own.parts
            ]
            for own in (top, line)
        )
        under = [
            [at for at, name in enumerate(names) if name.start < part.stop and part.start < name.stop] for part in parts
        ]
        is_clear = all(len(own) == 1 for own in under) and len({own[0] for own in under}) == len(under)
        is_ragged = all(after.start - before.stop == 2 for before, after in pairwise(names))
        return (
            {own[0]: [part] for own, part in zip(under, line.parts, strict=True)} if is_clear and not is_ragged else {}
        )

    def _is_entry(self, line: Printed, cells: Cells) -> bool:
        if not cells:
            return bool(_PRICED.search(line.whole.text))
        has_figures = not all(map(_is_words, cells.values()))
        is_known = bool(line.header) or len(self.series.header) > 2
        if not line.may_wrap and not line.whole.text.lstrip(" |")[:1].islower():
            return len(cells) > 1 or has_figures or not self._is_title(line)
        if len(cells) == 1:
            return has_figures and bool(_PRICED.search(line.whole.text)) and min(cells) > 0
        return has_figures or (is_known and 2 * len(cells) > len(self.series.header))

    def _is_title(self, line: Printed) -> bool:
        """For a row of one cell. A table with sections has a title before its first entry."""
        is_first = not self.series.entries
        return (
            is_first or self._has_sections or line.spans_columns or bool(self.last_sum) or line.whole.text.endswith(":")
        )

    def _wait(self, line: Printed, cells: Cells) -> bool:
        last = self._last
        self._has_sections |= not self.series.entries and bool(line.header)
        if last and line.header and not self.last_sum and not self._waiting and self._wraps(line, last):
            self._extend(last, line, cells)
            return True
        self._waiting.append(line)
        is_overleaf = bool(last and self.series.header and line.block.page > last.block.page)
        self.is_open = len(self._waiting) <= (_MOST_LINES_OVERLEAF if is_overleaf else _MOST_LINES_BETWEEN)
        return self.is_open or bool(line.header)

    def _wraps(self, line: Printed, entry: Entry) -> bool:
        text = line.whole.text.lstrip(" |")
        if not text[:1].islower() and (not line.may_wrap or (self._has_sections and text.count(" ") < 2)):
            return False
        is_title = text.endswith(":") or line.block.kind == "heading" or sum_named_by(text, False, False)
        return line.block.page == entry.block.page and not is_title

    def _settle(self, following: Printed) -> None:
        """Lines between an entry and the next line of figures carry that entry on."""
        last, waiting, self._waiting = self._last, self._waiting, []
        if last and not self.last_sum and following.block.page == last.block.page:
            for line in waiting:
                if not self._wraps(line, last):
                    break
                self._extend(last, line, self._cells(line))

    def _add(self, line: Printed, cells: Cells) -> None:
        entry = Entry(line.block, line.whole.start, line.whole.end, cells)
        above = self._waiting[-1] if self._waiting and self._waiting[-1].block.page == line.block.page else None
        opens_page = not self._last or self._last.block.page < line.block.page
        names_come_first = not self._last or self._last.start < self._last_figures
        has_no_name = line.may_wrap and _widest(cells) is None and not _OWN_WORDS.search(line.whole.text)
        if above and names_come_first and has_no_name:
            entry.start, entry.cells = self._waiting.pop().whole.start, {}
        elif above and opens_page and (column := _widest(cells)) is not None and cells[column][0].text[0].islower():
            entry.start = above.whole.start  # Its cell begins a line higher.
            cells[column].insert(0, self._waiting.pop().whole)
        self._settle(line)
        self.series.entries.append(entry)
        self._last, self._last_figures, self.last_sum = entry, line.whole.start, None

    def _extend(self, entry: Entry, line: Printed, cells: Cells) -> None:
        entry.end = line.whole.end
        if (widest := _widest(entry.cells)) is None and not line.header:
            entry.cells = {}
        elif entry.cells:
            for column, parts in (cells or {widest or 0: [line.whole]}).items():
                entry.cells.setdefault(column, []).extend(parts)


def _widest(cells: Cells) -> int | None:
    """The column of the description."""
    wordy = (column for column, parts in cells.items() if _is_words(parts))
    return max(wordy, key=lambda column: len(cells[column][0].text), default=None)


def _is_words(cell: Sequence[Part]) -> bool:
    return not _FIGURE.fullmatch(cell[0].text)


def _with_figures_apart(line: Part, width: int) -> list[Part]:
    """A description and then a figure for each further column, with single spaces between them."""
    words = list(re.finditer(r"\S+", line.text))[1:][1 - width :]
    if len(words) < width - 1 or not all(_FIGURE.fullmatch(word[0]) for word in words):
        return [line]
    return [line.cut(0, words[0].start()), *(line.cut(*word.span()) for word in words)]
