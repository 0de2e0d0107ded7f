"""Which rows of a table name its columns, where the file does not say."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

Rows = list[list[str]]

_NUMBER = re.compile(r"\W*\d[\d\W]*")
_QUANTITY = re.compile(r"\W*\d[\d\W]*(?:[^\W\d]{1,7}\W*)?")
_PERIOD = re.compile(r"(19|20)\d\d(-\d\d){0,2}|\d\d?[./]\d\d?[./]\d{2,4}")
_LONGEST_COLUMN_NAME = 80
_LONGEST_FORM = 30


@dataclass
class Table:
    rows: Rows = field(default_factory=list)
    """A cell that spans several columns or rows is repeated in each."""
    header_rows: int | None = None
    """How many rows at the top name the columns. None where the format does not say."""
    stressed: list[list[bool]] = field(default_factory=list)
    """For the first few rows, which cells are bold or are marked as headers."""
    merged: set[str] = field(default_factory=set)
    """The texts of the cells that span columns. Other cells that are alike are each a value."""


def shaped(rows: Rows, header_rows: int | None, stressed: list[list[bool]]) -> tuple[list[str], Rows, int]:
    """The remarks that stand above the header, the rows, and how many of those name the columns."""
    if _is_wide_form(rows, stressed):
        return [], [pair for row in rows for at in range(0, len(row), 2) if any(pair := row[at : at + 2])], 0
    if header_rows is None and len(stressed) > 1 and all(stressed[0]) and not all(stressed[1]):
        header_rows = 1
    above = _rows_above_header(rows) if header_rows is None else 0
    if above and _groups_columns(rows[above - 1 :]):
        above -= 1
    remarks, rows = [" ".join(dict.fromkeys(filter(None, row))) for row in rows[:above]], rows[above:]
    if header_rows in (None, 1) and _groups_columns(rows):
        return remarks, [_spread(*rows[:2]), *rows[1:]], 2
    return remarks, rows, int(len(rows) > 1 and _names_columns(rows)) if header_rows is None else header_rows


def is_one_cell(row: Sequence[str], merged: set[str]) -> bool:
    return len(row) > 1 and len(set(row)) == 1 and row[0] in merged


def section_rows(body: Rows, width: int, merged: set[str]) -> set[int]:
    """Those that name the rows under them: one text across the table, or in turn alone in the first column."""
    spanned = {at for at, row in enumerate(body) if is_one_cell(row, merged)}
    alone = {at for at, row in enumerate(body) if row[0] and not any(row[1:])}
    # Such a row may also just lack its values. Sections hold several rows each, or the same names again.
    names = [row[0] for at, row in enumerate(body) if at not in alone]
    are_sections = len(set(names)) < len(names) or all(at + 2 < len(body) and at + 2 not in alone for at in alone)
    found = spanned | (alone if 0 in alone and len(alone) > 1 and width > 1 and are_sections else set())
    return {at for at in found if at + 1 < len(body) and at + 1 not in found and not _NUMBER.fullmatch(body[at][0])}


def labels_a_sum(row: Sequence[str], first: Sequence[str]) -> bool:
    """Whether its first text only borrows a column of figures, as "Total" does under "Unit price".

    `first` is the table's first row of values.
    """
    filled = [at for at, cell in enumerate(row) if cell]
    if len(filled) != 2 or not 0 < filled[0] < len(first):
        return False
    label, value = (row[at] for at in filled)
    return label[0].isalpha() and has_digits([value]) and bool(_QUANTITY.fullmatch(first[filled[0]]))


def has_digits(row: Sequence[str]) -> bool:
    return any(map(str.isdigit, "".join(row)))


def _is_wide_form(rows: Rows, stressed: list[list[bool]]) -> bool:
    """Label, value, label, value. Bold type or colons show which are the labels."""
    if not rows or len(rows[0]) not in (4, 6):
        return False
    labels = [True, False] * (len(rows[0]) // 2)
    by_colon = [[cell.endswith(":") for cell in row] for row in rows[:2]]
    return any(marks and all(row == labels for row in marks[:2]) for marks in (by_colon, stressed))


def _rows_above_header(rows: Rows) -> int:
    """A title, a date or a source may stand there. Such rows hold fewer texts than the table's own."""
    counts = [sum(map(bool, row)) if len(set(row) - {""}) > 1 else 1 for row in rows[:_LONGEST_FORM]]
    first = next((number for number, count in enumerate(counts) if 3 * count > 2 * max(counts)), 0)
    is_header = first + 1 < len(rows) and (max(counts[:first], default=1) == 1 or _names_columns(rows[first:]))
    return first if is_header else 0


def _groups_columns(rows: Rows) -> bool:
    """Whether the first row names groups of columns, such as years, and the second the columns in each."""
    if len(rows) < 3 or len(rows[1]) < 3 or len(set(rows[0]) - {""}) < 2:
        return False
    groups, names = rows[0] + [""] * (len(rows[1]) - len(rows[0])), rows[1]
    spans = any(names[at] and groups[at] in ("", groups[at - 1]) for at in range(1, len(names)))
    return spans and are_names(groups) and are_names(names) and any(map(_QUANTITY.fullmatch, rows[2]))


def _spread(groups: list[str], names: list[str]) -> list[str]:
    """A group's name stands over its first column, or else over the middle of its columns."""
    texts, first = [text for text in groups[1:] if text], 1 + next((at for at, name in enumerate(names[1:]) if name), 0)
    if texts and len(set(texts)) == len(texts) and (len(names) - first) % len(texts) == 0:
        width = (len(names) - first) // len(texts)
        if names[first:] == names[first : first + width] * len(texts):
            return groups[:first] + [text for text in texts for _ in range(width)]
    spread = groups + [""] * (len(names) - len(groups))
    for at in range(1, len(names)):
        spread[at] = spread[at] or (spread[at - 1] if names[at] and names[at - 1] else "")
    return spread


def are_names(row: Sequence[str]) -> bool:
    names = [cell for cell in row if cell]
    short = sum(len(cell) <= _LONGEST_COLUMN_NAME for cell in names)
    return 2 * short >= len(names) and all(_PERIOD.fullmatch(cell) or not _NUMBER.fullmatch(cell) for cell in names)


def _names_columns(rows: Rows) -> bool:
    """Whether the first row does. Two columns are a form, whose rows each name a value, unless the values are alike."""
    row, with_digits = rows[0], [has_digits(other[1:]) for other in rows[:_LONGEST_FORM]]
    is_list = len(rows) > _LONGEST_FORM or (len(rows) > 2 and not with_digits[0] and all(with_digits[1:]))
    is_data = bool(row and _PERIOD.fullmatch(row[0])) and not all(map(_PERIOD.fullmatch, row))
    is_over_figures = not has_digits(row) and all(has_digits([cell]) for other in rows[1:3] for cell in other)
    is_wide_enough = len(row) > 2 or (len(row) == 2 and (is_list or is_over_figures))
    return is_wide_enough and 2 * sum(map(bool, row)) > len(row) and are_names(row) and not is_data
