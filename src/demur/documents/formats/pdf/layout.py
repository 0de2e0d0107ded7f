"""From pages of fragments to a document."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property

from msgspec.structs import replace

from demur.documents.blocks import SUPPOSED_TITLE, Kind, ParsedDocument
from demur.documents.boxes import sheet_of
from demur.documents.builder import Builder, Columns
from demur.documents.formats.pdf.columns import regions
from demur.documents.formats.pdf.fragments import Fragment, Page, lines_of
from demur.documents.formats.pdf.grids import Grid
from demur.documents.formats.pdf.hyphens import Joiner
from demur.documents.formats.pdf.margins import take_margins
from demur.documents.formats.pdf.paragraphs import Paragraph, is_contents_entry, is_table_of_contents, parts_of_region
from demur.documents.formats.pdf.placing import BULLET, DOTS, boxes_in
from demur.documents.headers import Table
from demur.documents.wording import ITEM_MARK, SECTION_NUMBER, ends_sentence, looks_like_heading

Bookmarks = Mapping[tuple[int, str], int]
"""The depth of each entry of a PDF's outline, by its page's index and `bookmark_key`."""

_PAGE_AT_END = re.compile(r"\s\d{1,4}$")
_CHAPTER = re.compile(r"^Chapter \d+$")
"""Alone on its line, above the chapter's real heading."""
_CONTACT = re.compile(r"@|\d[\d ]{6}")
"""A footer with an address or a long number is read once."""
_FACT = re.compile(r"\w: ?\w|\d[./-]\d|\d{3}|(?i:\b(?:rev|revision|version|issue|edition)\b\W*\w)")
_FOOT = 0.7
"""Of the page's height. A table that ends above it does not go on overleaf."""
_LARGER = 1.12
_FONT_LEVELS = 1000
"""Levels from the font count down from here as it grows, so they all lie under the outline's."""


def bookmark_key(title: str) -> str:
    """An outline often leaves the section's number out."""
    number = SECTION_NUMBER.match(title)
    return "".join(filter(str.isalnum, title[number.end() if number else 0 :].lower()))


def lay_out(
    pages: Sequence[Page], bookmarks: Bookmarks, *, title: str, notices: Sequence[str], numbered: bool = True
) -> ParsedDocument:
    sizes: Counter[float] = Counter()
    for page in pages:
        for one in page.fragments:
            sizes[one.size] += len(one.text)
    body_size = sizes.most_common(1)[0][0] if sizes else 1
    margins = take_margins(pages, body_size)
    # A line in the margin of most pages says what the document is, and may be the only place that does.
    repeated = Counter(key for margin in margins for key in set(map(_without_page_number, margin.top + margin.bottom)))
    facts = {key for key, count in repeated.items() if 2 * count > len(pages) and _FACT.search(key)}
    asides, placed = set[str](), list[tuple[int, list[Fragment]]]()
    writer = _Writer(Builder(numbered), pages, bookmarks, body_size)

    def add_margin(text: str, is_contact: bool) -> None:
        key = _without_page_number(text)
        writer.builder.block("note", text) if is_contact or key in facts else writer.builder.unread(text)
        facts.discard(key)

    for index, (page, margin) in enumerate(zip(pages, margins, strict=True)):
        if numbered:
            writer.builder.new_page()
        if not page.fragments and not any(other.fragments for other in pages):
            writer.builder.block("paragraph", "\n".join(margin.top + margin.bottom))
            placed.append((0, []))
            continue
        for text in margin.top:
            add_margin(text, is_contact=False)
        placed.append((writer.builder.length, writer.add_page(index)))
        for text in margin.bottom:
            add_margin(text, is_contact=index + 1 == len(pages) and bool(_CONTACT.search(text)))
        for text in page.asides:
            writer.builder.unread(text) if text in asides else writer.builder.block("note", text)
            asides.add(text)
    headers = Counter(text for margin in margins for text in margin.top if any(map(str.isalpha, text)))
    running = [text for text, count in headers.most_common(1) if 2 * count > len(pages) and not _FACT.search(text)]
    document = writer.builder.document(title or "".join(running), notices)
    sheets = [
        sheet_of(
            page.width,
            page.height,
            page.turns,
            [*boxes_in(text, start, fragments), *boxes_in(text, 0, margin.fragments)],
        )
        for page, margin, text, (start, fragments) in zip(pages, margins, document.pages, placed, strict=False)
    ]
    return replace(document, sheets=sheets)


def _without_page_number(text: str) -> str:
    return re.sub(
        r"(?i)(?:page|p\.)\s*\d+(?:\s*(?:of|/)\s*\d+)?|^\d{1,4}\b(?![./-])|(?<=\s\s)\d{1,4}$", "", text
    ).strip()


class _Writer:
    def __init__(self, builder: Builder, pages: Sequence[Page], bookmarks: Bookmarks, body_size: float) -> None:
        self.builder, self._pages, self._bookmarks, self._body_size = builder, pages, bookmarks, body_size
        self._joiner = Joiner(" ".join(one.text for one in page.fragments) for page in pages)
        self._previous: Paragraph | Grid | None = None
        self._columns: Columns = []
        self._header: list[str] = []
        self._lists_contents = False
        self._second_line = ""

    def _is_a_heading(self, title: str) -> bool:
        """Whether a line other than its entry in the contents ends in it."""
        return f"{' '.join(title.lower().split()[-3:]).lstrip('0123456789. ')}\n" in self._all_lines

    @cached_property
    def _all_lines(self) -> str:
        lines = (line for page in self._pages for line in lines_of(page.fragments))
        return "".join(f"{' '.join(one.text for one in line).lower()}\n" for line in lines)

    def add_page(self, index: int) -> list[Fragment]:
        """Returns its fragments in the order that they were written in."""
        fragments = self._pages[index].fragments
        cover_size = max((one.size for one in fragments), default=0) if not self.builder.outline.blocks else None
        parts: list[Paragraph | Grid] = []
        for region in regions(fragments):
            first, *others = parts_of_region(region, len(self._pages))
            if parts and isinstance(last := parts[-1], Paragraph) and self._goes_on(last, first):
                assert isinstance(first, Paragraph)
                parts[-1] = Paragraph(last.lines + first.lines, last.margin, first.reaches_edge)
            else:
                parts.append(first)
            parts += others
        self._put_letterhead_under_heading(parts)
        ends = [part.lines[-1].text for part in parts if isinstance(part, Paragraph)]
        is_contents = self._lists_contents = is_table_of_contents(ends, len(self._pages), self._is_a_heading)
        is_mostly_contents = 3 * sum(is_contents_entry(text, len(self._pages)) for text in ends) > len(parts)
        for number, part in enumerate(parts):
            label = _PAGE_AT_END if is_contents and is_mostly_contents else _CHAPTER
            if isinstance(part, Paragraph) and label.search(part.lines[-1].text) and (is_contents or not number):
                self.builder.unread(" ".join(line.text for line in part.lines))
            elif isinstance(part, Grid):
                self._add_table(part, opens_page=not number)
            elif self._add_heading(part, index, is_title=part.first.size == cover_size):
                cover_size = None if part.first.size == cover_size else cover_size
            else:
                self._add_paragraph(part, continues=not number and self._goes_on(self._previous, part))
            if isinstance(part, Grid) or not self._is_note(part):
                self._previous = part
        cells = (part.rows if isinstance(part, Grid) else [[part.lines]] for part in parts)
        return [line for rows in cells for row in rows for cell in row for line in cell]

    def _put_letterhead_under_heading(self, parts: list[Paragraph | Grid]) -> None:
        """In a run of like forms, a name above the repeated heading belongs to this form, not to the one before."""
        above, self._second_line = self._second_line, ""
        if len(parts) > 1 and isinstance(first := parts[0], Paragraph) and isinstance(second := parts[1], Paragraph):
            self._second_line = second.first.text
            if above == second.first.text and second.first.size >= _LARGER * first.first.size:
                parts[:2] = second, first

    def _goes_on(self, last: Paragraph | Grid | None, first: Paragraph | Grid) -> bool:
        """Whether a sentence runs from the end of one column or page into the next."""
        if (
            not isinstance(last, Paragraph)
            or not isinstance(first, Paragraph)
            or last.keeps_its_lines
            or first.keeps_its_lines
        ):
            return False
        end, start = last.lines[-1], first.first
        alike = abs(end.size - start.size) < 0.5 and end.bold == start.bold
        begins_anew = ITEM_MARK.match(start.text) or not (last.reaches_edge or start.text[0].islower())
        return alike and not ends_sentence(end.text) and not begins_anew

    def _is_note(self, part: Paragraph) -> bool:
        return part.first.size < 0.88 * self._body_size and not part.first.monospaced

    def _add_heading(self, part: Paragraph, page: int, is_title: bool) -> bool:
        first = part.first
        if len(part.lines) > 3 or part.keeps_its_lines or is_contents_entry(part.lines[-1].text, len(self._pages)):
            return False
        text = self._joiner.join(line.text for line in part.lines)
        larger, number = first.size >= _LARGER * self._body_size, SECTION_NUMBER.match(text)
        bold = all(line.bold for line in part.lines)
        level: float | None = self._bookmarks.get((page, bookmark_key(text))) if self._bookmarks else None
        if level is None and looks_like_heading(text, marked=larger or bool(bold and number)):
            stands_out = larger or bold or (number and "." in number[1] and not ends_sentence(text))
            depth = number[1].count(".") if number else 9
            level = _FONT_LEVELS - round(first.size) + depth / 10 if stands_out else None
        if level is not None:
            self.builder.heading(text, SUPPOSED_TITLE if is_title and (larger or bold) else level)
        return level is not None

    def _add_paragraph(self, part: Paragraph, continues: bool) -> None:
        texts = [line.text for line in part.lines]
        rows = list(map(DOTS.split, texts))
        indent = round((min(line.left for line in part.lines) - part.margin) / self._body_size / 2)
        if self._lists_contents and is_contents_entry(texts[-1], len(self._pages)):
            self.builder.unread(" ".join(texts))
        elif all(len(sides) == 2 and all(sides) for sides in rows):
            self.builder.table(Table(rows, header_rows=0), 1)
        elif part.keeps_its_lines:
            self.builder.block("paragraph", "\n".join(texts))
        elif all(line.monospaced for line in part.lines) and not (continues or ends_sentence(texts[-1])):
            self.builder.block("code", "\n".join(texts), 1 + indent if len(texts) > 1 else indent)
        else:
            text = self._joiner.join(texts)
            kind: Kind = "note" if self._is_note(part) else "item" if ITEM_MARK.match(text) else "paragraph"
            bullet = BULLET.match(text)
            self.builder.block(kind, text[bullet.end() :] if bullet else text, indent + (kind == "item"), continues)

    def _add_table(self, grid: Grid, opens_page: bool) -> None:
        rows = [[self._joiner.join(line.text for line in cell) for cell in row] for row in grid.rows]
        above = self._previous
        table = Table(rows, stressed=grid.bold_cells)
        goes_on = opens_page and isinstance(above, Grid) and grid.is_aligned_with(above) and self._reached_foot(above)
        if goes_on and self._columns and rows[0] != self._header and not all(grid.bold_cells[0]):
            self.builder.table(table, 1, self._columns)
        else:
            table.header_rows = 1 if goes_on and self._columns and rows[0] == self._header else None
            self._columns, self._header = self.builder.table(table, 1), rows[0]

    def _reached_foot(self, grid: Grid) -> bool:
        return max(one.baseline for cell in grid.rows[-1] for one in cell) > _FOOT * self._pages[0].height
