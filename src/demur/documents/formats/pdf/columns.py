"""Reading order: a page's columns, one after the other."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from demur.documents.formats.pdf.addresses import around_an_address
from demur.documents.formats.pdf.fragments import Fragment, Line, lines_of
from demur.documents.wording import ends_sentence

_FULL = 0.72
"""The share of its column's width that a line of running text fills."""


def regions(fragments: list[Fragment]) -> list[list[Line]]:
    """The parts of the page that are each read from the top down, in reading order."""
    for edge in _possible_edges(fragments):
        parts: list[list[Fragment]] = [[]]
        for run, crossing in _runs(fragments, edge):
            left, right = [one for one in run if one.left < edge], [one for one in run if one.left >= edge]
            if not crossing and _are_columns(left, right):
                parts += [left, right, []]
            else:
                parts[-1] += run
        if len(parts) > 1:
            return [region for part in parts if part for region in regions(part)]
    lines = lines_of(fragments)
    if len(lines) + 1 < len(fragments) and (found := around_an_address(fragments)):
        (above, before, after, below), address = found
        return [*regions(above), *regions(before), lines_of(address), *regions(after), *regions(below)]
    return [lines] if fragments else []


def _possible_edges(fragments: list[Fragment]) -> list[float]:
    """Just left of where several lines begin, well inside the page."""
    starts = Counter(round(one.left) for one in fragments if one.text.count(" ") > 1)
    if len(starts) < 2:
        return []
    left, right = min(starts), max(one.right for one in fragments)
    return sorted(start - 3 for start, count in starts.items() if count > 1 and start > left + 0.2 * (right - left))


def _runs(fragments: list[Fragment], edge: float) -> Iterator[tuple[list[Fragment], bool]]:
    """Stretches of the page, from the top down, and whether their lines run across the edge."""
    for crossing, lines in groupby(lines_of(fragments), lambda line: any(one.left < edge < one.right for one in line)):
        yield [one for line in lines for one in line], crossing


def _are_columns(left: list[Fragment], right: list[Fragment]) -> bool:
    """A table's columns also stand side by side, but their lines are no running text."""
    if len(left) < 3 or len(right) < 2:
        return False
    edge = min(one.left for one in right)
    width = max(one.right for one in left) - min(one.left for one in left)
    next_column = [one for one in right if one.left < edge + width / 2]
    other_width = max(one.right for one in next_column) - edge
    return 0.4 < width / max(other_width, 1) < 2.5 and _is_prose(left, width) and _is_prose(next_column, other_width)


def _is_prose(fragments: list[Fragment], width: float) -> bool:
    full = [one for one in fragments if one.right - one.left > _FULL * width and one.text.count(" ") > 1]
    carried = sum(one.text[0].islower() for one in fragments)
    has_sentences = any(". " in one.text or ends_sentence(one.text) for one in fragments) or len(full) > 8
    runs_on = 2 * sum(not ends_sentence(one.text) for one in full) >= len(full)
    return 3 * len(full) >= len(fragments) and 5 * carried >= len(full) and has_sentences and runs_on
