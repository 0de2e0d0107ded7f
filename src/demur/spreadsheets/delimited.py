"""CSV and TSV: which delimiter a text has, and its rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from demur.errors import DemurError, first_line

HEADER_WITHIN = 20
NO_DELIMITER = "\x1f"
"""It never occurs, so the commas in a table of one column stay text."""

HeaderScore = Callable[[Sequence[str]], int]
"""How many of a row's cells name a column that is looked for."""

_SAMPLE, _ROWS_SAMPLED = 100_000, 100


def without_declaration(text: str) -> str:
    """Excel takes a first line such as `sep=;` for an instruction."""
    return re.sub(r"\Asep=.\r?\n", "", text)


def delimiter_of(text: str, score: HeaderScore = lambda _: 0) -> str:
    """The one that shows the most known columns. Failing that, the one that gives the most rows one width."""
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    top = text[:_SAMPLE].splitlines()[:HEADER_WITHIN]

    def header(delimiter: str) -> tuple[int, int]:
        rows = (cells for line in top for cells in csv.reader([line], delimiter=delimiter))
        return max(((known, len(cells)) for cells in rows if (known := score(cells))), default=(0, 0))

    def evenness(delimiter: str) -> tuple[int, int]:
        rows = islice(csv.reader(io.StringIO(text[:_SAMPLE], newline=""), delimiter=delimiter), _ROWS_SAMPLED)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        return max(((rows, width) for width, rows in widths.items()), default=(0, 0))

    best = max("\t;,|", key=lambda delimiter: (header(delimiter), evenness(delimiter)))
    return NO_DELIMITER if header(best)[1] == 1 else best


def parsed(text: str, delimiter: str, name: object, skip_spaces: bool) -> Iterator[list[str]]:
    """`skip_spaces`: whether the spaces after a delimiter belong to no cell."""
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    first_pass, reader = (
        csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True, skipinitialspace=skip_spaces)
        for _ in range(2)
    )
    try:
        if delimiter in ("\t", NO_DELIMITER):  # These often come without quoting, which only a full pass shows.
            sum(1 for _ in first_pass)
        yield from reader
    except csv.Error as error:
        if delimiter not in ("\t", NO_DELIMITER):
            raise DemurError(
                f"{name}, line {reader.line_num}: {first_line(error)}. "
                "Check the quotes there, and that the file is whole."
            ) from error
        yield from (line.split(delimiter) for line in re.split(r"\r\n?|\n", text))
