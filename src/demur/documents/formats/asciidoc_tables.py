"""AsciiDoc's tables. Their cells follow each other on any lines, and a count of columns makes rows of them."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterator

_CELL_START = re.compile(r"(?:(?<!\S)(?:(\d{0,2})(?:\.(\d{1,3}))?([+*]))?[<^>]?(?:\.[<^>])?[adehlms]?)?(?<!\\)\|")

Cell = tuple[str, int, int]
"""Its text, and how many columns and rows it spans."""


def html_table(lines: list[str], style: str, inline: Callable[[str], str]) -> str:
    """`style`: the line of attributes, followed by the first character of the table's fence."""
    if "csv" in style or style.endswith(","):
        rows = [[(text, 1, 1) for text in row] for row in csv.reader(filter(None, lines), skipinitialspace=True)]
    else:
        rows = _rows([*_cells("\n".join(lines))], _width(lines, style))
    first = "th" if "header" in style.replace("noheader", "") or lines[1:2] == [""] else "td"
    cells = (
        "".join(f"<{'td' if at else first} colspan={wide} rowspan={high}>{inline(text)}" for text, wide, high in row)
        for at, row in enumerate(rows)
    )
    return f"<table><tr>{'<tr>'.join(cells)}</table>"


def _cells(text: str) -> Iterator[Cell]:
    parts = _CELL_START.split(text)[1:]
    for at in range(0, len(parts), 4):
        count, high, sign, own = parts[at : at + 4]
        yield from [(own, 1, 1)] * int(count or 1) if sign == "*" else [(own, int(count or 1), int(high or 1))]


def _width(lines: list[str], style: str) -> int:
    """`cols` gives it, or else the first line."""
    if not (columns := re.search(r'cols=(?:"([^"]*)|([^,\]]*))', style)):
        return sum(wide for _, wide, _ in _cells(next((line for line in lines if "|" in line), "")))
    if (given := columns[1] or columns[2] or "").isdecimal():
        return int(given)
    return sum(int(found[1]) if (found := re.match(r"\s*(\d+)\*", one)) else 1 for one in re.split("[,;]", given))


def _rows(cells: list[Cell], width: int) -> list[list[Cell]]:
    rows, taken = [list[Cell]()], Counter[int]()
    for text, wide, high in cells:
        if taken[len(rows)] >= width:
            rows.append([])
        rows[-1].append((text, wide, high))
        taken.update(dict.fromkeys(range(len(rows), len(rows) + high), wide))
    return rows
