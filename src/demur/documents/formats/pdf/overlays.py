"""How lines and typed values lie among a page's words."""

from bisect import bisect
from collections.abc import Iterator
from operator import attrgetter

from demur.documents.formats.pdf.fragments import Fragment

Area = tuple[float, float, float, float]
"""Left, top, right and bottom, with the text upright."""

_SIZE_OF_A_FIELD, _WIDTH_OF_A_LETTER = 11.0, 0.5
_FRAGMENTS_IN_A_LINE = 24
_WIDEST_GAP_IN_A_LINE = 6.0


def striking(lines: list[Area], fragments: list[Fragment]) -> list[Area]:
    """Those that run through the small letters, and not far beyond the words, as a rule or a chart's grid would."""
    ordered, found = sorted(fragments, key=attrgetter("baseline")) if lines else [], []
    for left, top, right, bottom in _dashes_joined([line for line in lines if line[3] - line[1] < line[2] - line[0]]):
        near = ordered[bisect(ordered, top, key=attrgetter("baseline")) :][:_FRAGMENTS_IN_A_LINE]
        near = [one for one in near if one.baseline - one.size < top and one.left < right and left < one.right]
        crossed = (one for one in near if is_through((left, top, right, bottom), one.baseline, one.size))
        if right - left <= sum(min(right, one.right) - max(left, one.left) + one.size for one in crossed):
            found.append((left, top, right, bottom))
    return found


def _dashes_joined(lines: list[Area]) -> list[Area]:
    whole: list[Area] = []
    for left, top, right, bottom in sorted(lines, key=lambda line: (round(line[1]), line[0])):
        if whole and round(whole[-1][1]) == round(top) and left - whole[-1][2] < _WIDEST_GAP_IN_A_LINE:
            whole[-1] = whole[-1][0], top, max(right, whole[-1][2]), bottom
        else:
            whole.append((left, top, right, bottom))
    return whole


def is_through(line: Area, baseline: float, size: float) -> bool:
    return 0.12 * size < baseline - (line[1] + line[3]) / 2 < 0.55 * size


def typed_lines(area: Area, text: str, printed: list[Fragment]) -> Iterator[Fragment]:
    """The lines of a field. The first stands level with its label."""
    left, top, right, bottom = area
    level = [one for one in printed if top < one.baseline - one.size / 3 < bottom]
    label = min(level, key=lambda one: (round(one.baseline), abs(one.right - left)), default=None)
    size = label.size if label else min(_SIZE_OF_A_FIELD, max(1, bottom - top))
    baseline = label.baseline if label else top + size
    for number, line in enumerate(filter(None, map(str.strip, text.splitlines()))):
        end = max(left + 1, min(right, left + _WIDTH_OF_A_LETTER * size * len(line)))
        yield Fragment(line, left, end, baseline + 1.2 * size * number, size)
