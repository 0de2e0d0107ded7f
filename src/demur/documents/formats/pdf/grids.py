"""Tables, known by lines whose parts stand apart at the same places."""

import re
from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from demur.documents.formats.pdf.fragments import Fragment, Line

Spans = list[tuple[float, float]]
Row = list[list[Fragment]]
"""Each cell's lines."""

_FURTHEST_ROW, _FURTHEST_WRAP = 3.2, 1.45
"""In type sizes, from the line above: for a new row, and for the next line of a cell."""
_SLACK, _TALLEST_HALF = 0.4, 4
"""In type sizes, and in lines."""
_SUM = re.compile(r"(?:[A-Z]{3})?\W*\d[\d\W]*(?:[A-Z]{3})?")
_FIGURE = re.compile(r"\W*\d[\d\W]*")


@dataclass(slots=True)
class Grid:
    rows: list[Row]
    columns: Spans
    lines: int
    """How many lines it takes up."""

    @property
    def bold_cells(self) -> list[list[bool]]:
        return [[all(one.bold for one in cell) for cell in row] for row in self.rows[:2]]

    def is_aligned_with(self, other: "Grid") -> bool:
        pairs = zip(self.columns, other.columns, strict=False)
        return len(self.columns) == len(other.columns) and all(a[0] < b[1] and b[0] < a[1] for a, b in pairs)


def table_at(lines: Sequence[Line], first: int) -> Grid | None:
    """The table that begins on this line, if one does."""
    if len(lines[first]) < 2:
        return None
    columns, size = _merged([], lines[first]), max(one.size for one in lines[first])
    after = first + 1
    while after < len(lines):
        line, step, widened = lines[after], _step(lines, after), _merged(columns, lines[after])
        opens_row = (
            after + 1 < len(lines) and len(lines[after + 1]) > 1 and _step(lines, after + 1) < _FURTHEST_WRAP * size
        )
        is_cell = len(line) > 1 or step < _FURTHEST_WRAP * size or line[0].left > columns[0][1] or opens_row
        is_cell = is_cell or _stays_in_the_table(lines, after, columns)
        if step > _FURTHEST_ROW * size or _bridges(columns, widened) or not is_cell or _is_new_header(lines, after):
            break
        columns, after = widened, after + 1
    own = lines[first:after]
    if len(columns := _without_halves(columns, own)) < 2 or sum(len(line) > 1 for line in own) < 2:
        return None
    return Grid(_rows(own, columns), columns, len(own))


def _step(lines: Sequence[Line], index: int) -> float:
    return lines[index][0].baseline - lines[index - 1][0].baseline


def _is_new_header(lines: Sequence[Line], index: int) -> bool:
    """Bold names under a plain row. A bold total has figures."""
    names = len(lines[index]) > 1 and all(one.bold and not _FIGURE.fullmatch(one.text) for one in lines[index])
    return names and not any(one.bold for one in lines[index - 1])


def _merged(columns: Spans, line: Line) -> Spans:
    merged: Spans = []
    for left, right in sorted([*columns, *((one.left, one.right) for one in line)]):
        if merged and left < merged[-1][1]:
            merged[-1] = merged[-1][0], max(right, merged[-1][1])
        else:
            merged.append((left, right))
    return merged


def _bridges(columns: Spans, widened: Spans) -> bool:
    """Whether two columns have become one."""
    starts = [left for left, _ in widened]
    return len({bisect(starts, left) for left, _ in columns}) < len(columns)


def _without_halves(columns: Spans, lines: Sequence[Line]) -> Spans:
    """A name on the left of its column and figures on the right of it look like two columns."""
    starts = [left for left, _ in columns]
    used = [{bisect(starts, one.left) - 1 for one in line} for line in lines]
    below, whole = set[int]().union(*used[1:]), Spans()
    for number, (left, right) in enumerate(columns):
        if number - 1 in used[0] - below and number not in used[0]:
            left = whole.pop()[0]
        whole.append((left, right))
    return whole


def _rows(lines: Sequence[Line], columns: Spans) -> list[Row]:
    starts, size = [left for left, _ in columns], lines[0][0].size
    steps = [below[0].baseline - above[0].baseline for above, below in pairwise(lines)]
    if centred := _centred_rows(lines, starts):
        return centred
    wrap = min(_FURTHEST_WRAP * size, max(1.15 * min(steps), 1.3 * size))
    rows: list[Row] = []
    for line, step in zip(lines, [wrap + 1, *steps], strict=True):
        cells = {bisect(starts, one.left) - 1: one for one in line}
        if step > wrap or _begins_tight_row(cells, rows, all_tight=max(steps[1:], default=0) <= wrap):
            rows.append([[] for _ in columns])
        for one in line:
            rows[-1][bisect(starts, one.left) - 1].append(one)
    return rows


def _centred_rows(lines: Sequence[Line], starts: Sequence[float]) -> list[Row]:
    """Where figures stand at half the height of a cell that wraps, a row reaches as far below them as above.

    Empty if the table is not set like that.
    """
    groups, is_shown, slack = list[Sequence[Line]](), False, _SLACK * lines[0][0].size
    first = next((at for at, line in enumerate(lines) if not line[0].bold), 0) if lines[0][0].bold else 0
    first = first or int(not _ends_in_a_sum(lines[0], starts))
    groups += [lines[:first]] * bool(first)
    for middle in (at for at in range(first, len(lines)) if _ends_in_a_sum(lines[at], starts)):
        if middle < first:
            return []
        after, foot = middle + 1, 2 * lines[middle][0].baseline - lines[first][0].baseline
        while after < len(lines) and lines[after][0].baseline < foot + slack:
            after += 1
        if abs(lines[after - 1][0].baseline - foot) > slack:
            return []
        is_shown |= first < middle and _carries_on(lines[middle], lines[first][0])
        groups.append(lines[first:after])
        first = after
    rows: list[Row] = [[[] for _ in starts] for _ in groups]
    for row, one in ((row, one) for row, group in zip(rows, groups, strict=True) for line in group for one in line):
        row[bisect(starts, one.left) - 1].append(one)
    return rows if is_shown and first == len(lines) else []


def _ends_in_a_sum(line: Line, starts: Sequence[float]) -> bool:
    return len(line) > 1 and line[-1].right > starts[-1] and bool(_SUM.fullmatch(line[-1].text))


def _carries_on(line: Line, top: Fragment) -> bool:
    """Whether the line has nothing under `top`, or only the middle of its sentence."""
    return all(one.text[0].islower() for one in line if one.left < top.right and top.left < one.right)


def _stays_in_the_table(lines: Sequence[Line], index: int, columns: Spans) -> bool:
    """For a line of one part, at a row's distance from the line above. It may be a part of a tall cell."""
    starts, own = [left for left, _ in columns], lines[index][0]
    if len(columns) < 3:
        return False
    if own.bold:  # The title of a section.
        return any(len(line) > 2 and _ends_in_a_sum(line, starts) for line in lines[index + 1 : index + 2])
    if own.text[0].islower():
        return any(
            _ends_in_a_sum(line, starts) for line in lines[max(0, index - _TALLEST_HALF) : index + _TALLEST_HALF]
        )
    figures = (line for line in lines[index + 1 : index + 1 + _TALLEST_HALF] if _ends_in_a_sum(line, starts))
    return bool((line := next(figures, None)) and _carries_on(line, own))


def _begins_tight_row(cells: dict[int, Fragment], rows: list[Row], all_tight: bool) -> bool:
    """For a line that is as close to the one above as the lines of a paragraph are."""
    row = rows[-1]
    if any(
        _FIGURE.fullmatch(one.text) and row[at] and _FIGURE.fullmatch(row[at][-1].text) for at, one in cells.items()
    ):
        return True
    if 0 not in cells or not row[0]:
        return False
    wraps = len(rows) > 1 and row[0][0].text[0].isupper() and all(one.text[0].islower() for one in cells.values())
    return not wraps and (len(cells) > 1 or all_tight)
