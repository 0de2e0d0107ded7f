"""From the lines of a region to its paragraphs, list items and tables."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from demur.documents.formats.pdf.addresses import FIELD, is_address
from demur.documents.formats.pdf.fragments import Fragment, Line, joined
from demur.documents.formats.pdf.grids import Grid, table_at
from demur.documents.wording import BULLETS, ITEM_MARK, ends_sentence
from demur.text.words import STOP_WORDS

_MARK = re.compile(rf"[{BULLETS}]|\(?\w{{1,4}}\)|\w{{1,3}}\.|\d{{1,3}}(?:\.\d{{1,3}})+\.?")
_LEADER = re.compile(r"(?:\. ?){4,} *(\d{1,4}|[ivx]{1,6})$")
_BREAKS_OFF = re.compile(r"\w-$|,$")
_TITLE = re.compile(r"[^\d:]{4,}")
_ENTRIES_LOOKED_UP = 9
_FAR_APART = 6
"""In type sizes."""
_WIDEST_LEADING = 2.5
"""In type sizes: double spacing."""


@dataclass(slots=True)
class Paragraph:
    lines: list[Fragment]
    margin: float
    """The left edge of its column."""
    reaches_edge: bool = False
    """Whether its last line is full, so that it may go on elsewhere."""
    keeps_its_lines: bool = False

    @property
    def first(self) -> Fragment:
        return self.lines[0]


def is_contents_entry(text: str, pages: int) -> bool:
    """Dots that lead to a page number."""
    found = _LEADER.search(text[-40:])
    return bool(found and pages > 4 and (found[1].isalpha() or int(found[1]) <= pages))


def is_table_of_contents(lines: list[str], pages: int, is_a_heading: Callable[[str], bool]) -> bool:
    """A price list has dots and may have rising numbers too, but its entries head nothing."""
    numbers = [found[1] for text in lines if (found := _LEADER.search(text[-40:]))]
    digits = [int(number) for number in numbers if number.isdigit()]
    entries = sum(is_contents_entry(text, pages) for text in lines)
    titles = [re.sub(r"(?:\. ?){4,}.*", "", text) for text in lines if is_contents_entry(text, pages)][
        :_ENTRIES_LOOKED_UP
    ]
    return (
        entries > max(1, len(numbers) / 2)
        and digits == sorted(digits)
        and 3 * sum(map(is_a_heading, titles)) >= len(titles)
    )


def parts_of_region(region: list[Line], pages: int) -> Iterator[Paragraph | Grid]:
    apart = (
        one for line in region if line[2:] for before, one in pairwise(line) if one.left - before.right > 2 * one.size
    )
    edges = {edge for edge, count in Counter(round(one.left, 1) for one in apart).items() if count > 1}
    lines = [line if len(line) == 1 else _without_false_gaps(line, pages, edges) for line in region]
    left, right = min(line[0].left for line in lines), max(line[-1].right for line in lines)
    if all(len(line) == 1 for line in lines) and is_address(own := [line[0] for line in lines]):
        yield Paragraph(own, left, keeps_its_lines=True)
        return
    steps = Counter(
        round((below[0].baseline - above[0].baseline) / above[0].size, 1)
        for above, below in pairwise(lines)
        if below[0].text[0].islower()
    )
    leading = min(_WIDEST_LEADING, max(1.2, steps.most_common(1)[0][0] if steps else 0))
    index, open_paragraph = 0, None
    while index < len(lines):
        grid, line = table_at(lines, index), joined(lines[index])
        if not grid and _are_two_titles(lines[index]):
            yield from filter(None, [open_paragraph])
            yield from (Paragraph([one], left) for one in lines[index])
            index, open_paragraph = index + 1, None
            continue
        if open_paragraph and not grid and _carries_on(open_paragraph, line, leading, right):
            open_paragraph.lines.append(line)
        else:
            yield from filter(None, (open_paragraph, grid))
            open_paragraph = None if grid else Paragraph([line], left)
        if open_paragraph:
            open_paragraph.reaches_edge = right - line.right < 8 * line.size and line.text.count(" ") > 1
        index += grid.lines if grid else 1
    yield from filter(None, [open_paragraph])


def _are_two_titles(line: Line) -> bool:
    """Such as a firm's name on the left of its letterhead, and "INVOICE" on the right."""
    if len(line) != 2 or line[1].left - line[0].right < _FAR_APART * line[0].size:
        return False
    return all(one.bold and _TITLE.fullmatch(one.text) for one in line)


def _without_false_gaps(line: Line, pages: int, edges: set[float]) -> Line:
    """A list's mark, a raised character and the words of a loose line are no cells. `edges`: where columns start."""
    if is_contents_entry(joined(line).text, pages):
        return [joined(line)]
    parts = [line[0]]
    for one in line[1:]:
        gap = one.left - parts[-1].right
        after_mark = len(line) == 2 and gap < 4 * one.size and _MARK.fullmatch(line[0].text)
        if (gap < 0.9 * one.size and round(one.left, 1) not in edges) or after_mark:
            parts[-1] = joined([parts[-1], one])
        else:
            parts.append(one)
    gaps = [after.left - before.right for before, after in pairwise(parts)]
    is_justified = len(gaps) > 2 and max(gaps) - min(gaps) < 1 and max(gaps) < 3 * line[0].size
    return [joined(parts)] if is_justified and any(one.text in STOP_WORDS for one in parts) else parts


def _carries_on(paragraph: Paragraph, line: Fragment, leading: float, right: float) -> bool:
    last = paragraph.lines[-1]
    step, mid_sentence = (line.baseline - last.baseline) / last.size, line.text[0].islower()
    if abs(line.size - last.size) > 0.12 * last.size or step > 1.25 * leading or _LEADER.search(last.text[-40:]):
        return False
    if last.monospaced and line.monospaced and paragraph.first.monospaced and not FIELD.match(line.text):
        return True
    next_word = (line.right - line.left) * (len(line.text.split(maxsplit=1)[0]) + 1) / len(line.text)
    left_room = right - last.right > next_word + 3 * last.size
    if ITEM_MARK.match(line.text):
        is_list = ITEM_MARK.match(paragraph.first.text) and line.left < paragraph.first.left + line.size / 2
        return not (left_room or is_list or ends_sentence(last.text) or not line.text[0].isascii())
    if _BREAKS_OFF.search(last.text[-2:]) or last.text.rsplit(maxsplit=1)[-1] in STOP_WORDS:
        return True
    if last.bold != line.bold and not mid_sentence:
        return False
    if FIELD.match(line.text) and FIELD.match(last.text):
        return False
    if line.left > last.left + 0.8 * line.size and ends_sentence(last.text) and not ITEM_MARK.match(last.text):
        return False
    return not left_room or (mid_sentence and not ends_sentence(last.text) and line.left < last.left + line.size)
