"""Writing Excel workbooks row by row. Text is always written as text, never as a formula or a link."""

import io
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date
from functools import cache
from itertools import count
from typing import Any, BinaryIO, NamedTuple

from demur.errors import DemurError
from demur.text.sentences import encodable

_DOUBT_COLOUR = "#FFE699"
_FIRST_DATE = date(1900, 3, 1)
_MOST_ROWS = 1_048_576
_WIDE_COLUMNS = ("source", "question", "answer", "context", "note")


class Cell(NamedTuple):
    value: Any
    shaded: bool = False
    number_format: str | None = None


@contextmanager
def written_workbook(
    file: BinaryIO, headers: Mapping[str, Sequence[str]]
) -> Iterator[list[Callable[[Sequence[Cell]], None]]]:
    """Yields, for each sheet, a function that adds a row."""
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
                elif value is not None and value != "":
                    sheet.write_number(number, column, value, style(shaded, shown))

        return add

    yield [sheet_of(title, header) for title, header in headers.items()]
    book.close()
    file.write(packed.getbuffer())
