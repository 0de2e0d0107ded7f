"""Running headers, footers and page numbers."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from demur.documents.formats.pdf.fragments import Fragment, Line, Page, joined, lines_of

_PAGE_NUMBER = re.compile(r"(?i)[-\u2013\s]*(?:page\s*)?(\d{1,4}|[ivx]{1,6})(?:\s*(?:of|/)\s*\d{1,4})?[-\u2013\s]*")
_MARGIN = 0.14
"""Of the page's height, at its top and at its bottom."""
_LINES_IN_A_MARGIN = 3
_CHAPTER_NAME = 20
"""A header in capitals begins with the chapter's name, and goes on with the section's."""
_FURTHEST_PAGE_NUMBER = 60
"""How far a printed page number may be from the page's place in the file."""


@dataclass(slots=True)
class Margins:
    top: list[str]
    bottom: list[str]
    fragments: list[Fragment]


def take_margins(pages: Sequence[Page], body_size: float) -> list[Margins]:
    """Removes them from the pages' fragments, and returns their texts."""
    candidates = [_candidates(page, body_size) for page in pages]
    marks = [[_marks(line, number, on_top) for line, on_top in lines] for number, lines in enumerate(candidates, 1)]
    counts = Counter(mark for page in marks for mark in set().union(*page))
    least = 2 if len(pages) < 6 else 3
    repeats = [[any(counts[mark] >= least for mark in own) for own in page] for page in marks]
    # A header that names the chapter changes often. It is known by standing where the repeated ones do.
    at_height: dict[int, list[bool]] = defaultdict(list)
    for lines, found in zip(candidates, repeats, strict=True):
        for (line, _), repeated in zip(lines, found, strict=True):
            at_height[round(line[0].baseline)].append(repeated)
    usual = {height: 2 * sum(found) > len(found) for height, found in at_height.items()}

    margins = []
    for number, (page, lines, found) in enumerate(zip(pages, candidates, repeats, strict=True), 1):
        own, taken, body_begun = Margins([], [], []), set[int](), set[bool]()
        for (line, on_top), repeated in zip(lines, found, strict=True):
            text, height = joined(line).text, round(line[0].baseline)
            running = usual[height] and (repeated or len(at_height[height]) >= 2 * least)
            if on_top in body_begun or not (running or _is_page_number(text, number, len(pages))):
                body_begun.add(on_top)
                continue
            taken.update(map(id, line))
            own.top, own.bottom = ([*own.top, text], own.bottom) if on_top else (own.top, [text, *own.bottom])
        own.fragments = [one for line in lines_of(one for one in page.fragments if id(one) in taken) for one in line]
        page.fragments = [one for one in page.fragments if id(one) not in taken]
        margins.append(own)
    return margins


def _candidates(page: Page, body_size: float) -> list[tuple[Line, bool]]:
    """The lines in each margin, from the edge inwards, and whether they are at the top. A gap must set them off."""
    found = []
    for on_top in (True, False):
        depth = [one.baseline if on_top else page.height - one.baseline for one in page.fragments]
        near = lines_of(
            one for one, deep in zip(page.fragments, depth, strict=True) if deep < 2 * _MARGIN * page.height
        )
        near = near if on_top else near[::-1]
        count = 0
        for index, line in enumerate(near[:_LINES_IN_A_MARGIN]):
            first = line[0]
            if (
                min(first.baseline, page.height - first.baseline) > _MARGIN * page.height
                or first.size > 1.3 * body_size
            ):
                break
            inner = near[index + 1] if index + 1 < len(near) else None
            if inner and len(line) > 1 and min(len(line), 3) == min(len(inner), 3) and len(inner) >= len(line):
                break  # A table's header, repeated on each page.
            alone = not inner or abs(inner[0].baseline - first.baseline) > 1.6 * first.size
            count = index + 1 if alone or _PAGE_NUMBER.fullmatch(joined(line).text) else count
        found += [(line, on_top) for line in near[:count]]
    return found


def _marks(line: Line, number: int, on_top: bool) -> set[tuple[int, str]]:
    """What is the same on another page: its text, or its text with a number that keeps step with the page."""
    text, height = joined(line).text, round(line[0].baseline / 3)
    marks = {(height, text[:_CHAPTER_NAME] if text.isupper() and ":" not in text else text)}
    is_name = (
        on_top and len(line) == 1 and re.fullmatch(r"(?i)(?!page|sheet)[a-z]+ (?:no\.? |#)?\d+", text)
    )  # "Invoice 2"
    for found in () if is_name else re.finditer(r"\d{1,4}", text):
        if abs(offset := int(found[0]) - number) <= _FURTHEST_PAGE_NUMBER:
            marks.add((height, f"{text[: found.start()]}\0{offset}{text[found.end() :]}"))
            if any(one.text == found[0] for one in (line[0], line[-1])):
                marks.add((height, f"\0{offset}"))
    return marks


def _is_page_number(text: str, number: int, pages: int) -> bool:
    found = _PAGE_NUMBER.fullmatch(text)
    return bool(found and (found[1] == str(number) or "page" in text.lower() or (pages > 3 and found[1].isalpha())))
