"""Writing Excel workbooks row by row. Text is always written as text, never as a formula or a link."""

import io
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from functools import cache
from itertools import chain, count
from typing import Any, BinaryIO, NamedTuple

from demur.errors import DemurError
from demur.text.sentences import encodable

_DOUBT_COLOUR = "#FFE699"
_FIRST_DATE = date(1900, 3, 1)
_LONGEST_TITLE = 27
_MOST_ROWS = 1_048_576
_WIDE_COLUMNS = ("source", "question", "answer", "context", "note")


class Cell(NamedTuple):
    value: Any
    shaded: bool = False
    number_format: str | None = None


@contextmanager
def written_workbook(
    file: BinaryIO, headers: Sequence[tuple[str, Sequence[str]]]
) -> Iterator[list[Callable[[Sequence[Cell]], None]]]:
    """`headers`: each sheet's title and its columns' names. Yields, for each sheet, a function that adds a row."""
    from xlsxwriter import Workbook

    # The library's other modes put users' text into temporary files, which a killed process leaves behind.
    book = Workbook(packed := io.BytesIO(), {"in_memory": True, "use_zip64": True})
    style = cache(
        lambda shaded, shown: book.add_format(
            {"num_format": shown or "General"} | ({"bg_color": _DOUBT_COLOUR} if shaded else {})
        )
    )

    def sheet_of(title: str, header: Sequence[str]) -> Callable[[Sequence[Cell]], None]:
        sheet, numbers, bold = book.add_worksheet(title), count(1), book.add_format({"bold": True})
        sheet.freeze_panes(1, 1)
        for column, name in enumerate(header):
            sheet.set_column(column, column, 45 if name in _WIDE_COLUMNS else 22)
            sheet.write_string(0, column, name, bold)

        def add(cells: Sequence[Cell]) -> None:
            if (number := next(numbers)) >= _MOST_ROWS:
                raise DemurError("The workbook would have more rows than Excel takes. Write a .jsonl file.")
            for column, (value, shaded, shown) in enumerate(cells):
                if isinstance(value, date) and value >= _FIRST_DATE:
                    sheet.write_datetime(number, column, value, style(shaded, "yyyy-mm-dd"))
                elif isinstance(value, str | date) and value:
                    sheet.write_string(number, column, encodable(str(value)), style(shaded, None))
                elif value == "" and shown:
                    sheet.write_string(number, column, "", style(shaded, shown))
                elif value is not None and value != "":
                    sheet.write_number(number, column, value, style(shaded, shown))

        return add

    titles = _allowed([title for title, _ in headers])
    yield [sheet_of(title, header) for title, (_, header) in zip(titles, headers, strict=True)]
    book.close()
    file.write(packed.getbuffer())


def _allowed(titles: Sequence[str]) -> list[str]:
    """Excel limits a title's length and its characters, and takes no two that differ only in letter case."""
    allowed: dict[str, str] = {}
    for title in titles:
        bare = re.sub(r"[][:*?/\\'\x00-\x1f]", " ", encodable(title))[:_LONGEST_TITLE].strip() or "Sheet"
        free = next(one for one in chain([bare], (f"{bare} {n}" for n in count(2))) if one.lower() not in allowed)
        allowed[free.lower()] = free
    return list(allowed.values())
