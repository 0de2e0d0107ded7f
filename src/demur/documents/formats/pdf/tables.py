"""Tables, known by lines whose parts stand apart at the same places."""

from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from demur.documents.formats.pdf.fragments import Fragment, Line

Spans = list[tuple[float, float]]

_FURTHEST_ROW = 3.2
"""In type sizes, from the line above."""


@dataclass(slots=True)
class Grid:
    rows: list[list[list[Fragment]]]
    """Each cell's lines."""
    lines: int
    """How many lines it takes up."""

    @property
    def has_bold_header(self) -> bool:
        return [all(one.bold for cell in row for one in cell) for row in self.rows[:2]] == [True, False]


def table_at(lines: Sequence[Line], first: int) -> Grid | None:
    """The table that begins on this line, if one does."""
    if len(lines[first]) < 2:
        return None
    columns, size = _merged([], lines[first]), max(one.size for one in lines[first])
    after = first + 1
    while after < len(lines):
        line, step = lines[after], lines[after][0].baseline - lines[after - 1][0].baseline
        widened = _merged(columns, line)
        is_wrapped_cell = step < 1.5 * size or line[0].left > columns[0][1]
        if step > _FURTHEST_ROW * size or _bridges(columns, widened) or not (len(line) > 1 or is_wrapped_cell):
            break
        columns, after = widened, after + 1
    if len(columns) < 2 or sum(len(line) > 1 for line in lines[first:after]) < 2:
        return None
    return Grid(_rows(lines[first:after], columns), after - first)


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


def _rows(lines: Sequence[Line], columns: Spans) -> list[list[list[Fragment]]]:
    starts = [left for left, _ in columns]
    steps = [0.0, *(below[0].baseline - above[0].baseline for above, below in pairwise(lines))]
    tight = 1.15 * min(steps[1:])
    rows_are_spaced = tight < 1.55 * lines[0][0].size and max(steps[2:], default=0) > tight
    rows: list[list[list[Fragment]]] = []
    for line, step in zip(lines, steps, strict=True):
        in_first_column = bisect(starts, line[0].left) == 1
        if not rows or (rows_are_spaced and step > tight and (in_first_column or len(line) > 1)):
            begins_row = True
        else:
            wraps = all(one.text[0].islower() for one in line) and any(one.text[0].isupper() for one in rows[-1][0])
            begins_row = in_first_column and not wraps and not (rows_are_spaced and len(line) == 1)
        if begins_row:
            rows.append([[] for _ in columns])
        for one in line:
            rows[-1][bisect(starts, one.left) - 1].append(one)
    return rows
