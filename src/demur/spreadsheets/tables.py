"""Rows of JSON Lines, CSV, TSV, Excel and Parquet files, each with its place for messages."""

import io
import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from demur.errors import DemurError, first_line, warn
from demur.files import MEGABYTE, decode, require_small_unpacked, too_large
from demur.spreadsheets.delimited import HEADER_WITHIN, HeaderScore, delimiter_of, parsed
from demur.spreadsheets.sheets import workbook_sheets

LIMIT = 1000 * MEGABYTE
DELIMITED = (".csv", ".tsv", ".tab")
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")

Row = tuple[str, dict[str, Any]]
Grid = dict[int, list[str]]
"""Rows by their number, from 0."""

_FORMULA = re.compile(r"'*\s*[=+\-@\t\r]")


def column_name(cell: object) -> str:
    return re.sub(r"[\W_]+", "_", str(cell).lower()).strip("_")


def guard_cell(text: str) -> str:
    """Keeps a spreadsheet from running text as a formula."""
    return "'" + text if _FORMULA.match(text) else text


def unguard_cell(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def json_values(text: str, path: Path) -> list[tuple[int, Any]]:
    """Each top-level value with its line: one for JSON, many for JSON Lines."""
    decoder, values, line, done = json.JSONDecoder(object_pairs_hook=_without_repeats), [], 1, 0
    visible, end = re.compile(r"[^\s\ufeff\x1a]"), 0
    try:
        while found := visible.search(text, end):
            line, done = line + text.count("\n", done, found.start()), found.start()
            value, end = decoder.raw_decode(text, done)
            values.append((line, value))
    except json.JSONDecodeError as error:
        raise DemurError(
            f"{path}, line {error.lineno}, column {error.colno}: not valid JSON ({error.msg.removesuffix(' at')}). "
            "If the file is cut short, get a fresh copy."
        ) from error
    except (ValueError, RecursionError) as error:
        raise DemurError(f"{path}, from line {line}: {first_line(error)}. Correct the file.") from error
    return values


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        seen: set[str] = set()
        repeated = next(key for key, _ in pairs if key in seen or seen.add(key))  # type: ignore[func-returns-value]
        raise ValueError(f"the key {repeated!r} occurs twice in one object")
    return found


def delimited_rows(content: bytes, path: Path, score: HeaderScore) -> list[Row]:
    text = decode(content, path)
    delimiter = delimiter_of(text, score)
    # A context's own spaces count towards its offsets, so they stay unless quotes show that they are padding.
    spaced = bool(re.search(rf'[^"]"{re.escape(delimiter)} +"[^"]', text[:100_000]))
    grid = list(parsed(text, delimiter, path, skip_spaces=spaced))
    for number, row in enumerate(grid if delimiter == "\t" else (), 1):
        if len(row) > 1 and any(_holds_rows(cell, len(row)) for cell in row):
            raise DemurError(
                f"{path}, row {number}: a quoted cell holds tabs and line ends, as if a stray quote had joined rows. "
                "Remove that quote, or save the table as CSV or Excel."
            )
    return list(_under_header(dict(enumerate(grid)), path, "", score))


def _holds_rows(cell: str, width: int) -> bool:
    """Rows that a quote has joined each keep all their tabs but those in the rest of the row."""
    return "\n" in cell and cell.count("\t") >= (width - 1) * cell.count("\n")


def workbook_rows(content: bytes, path: Path, score: HeaderScore) -> list[Row]:
    require_small_unpacked(content, path, LIMIT)
    sheets = {name: _filled(sheet.grid()) for name, sheet in workbook_sheets(content, path).items()}
    scores = {name: _header(list(grid.values()), score)[1] for name, grid in sheets.items() if grid}
    wanted = [name for name, found in scores.items() if found >= min(2, max(scores.values()))]
    if others := [name for name in scores if name not in wanted]:
        warn(f"{path}: these sheets have no header that demur knows, and were not read: {', '.join(others)}.")
    return [
        row
        for name in wanted
        for row in _under_header(sheets[name], path, f"sheet {name}, " * (len(sheets) > 1), score)
    ]


def _filled(grid: Grid) -> Grid:
    width = max(map(len, grid.values()), default=0)
    return {number: [*row, *[""] * (width - len(row))] for number, row in grid.items()}


def parquet_rows(content: bytes, path: Path) -> list[Row]:
    from arro3.io import read_parquet

    rows, size = list[dict[str, Any]](), 0
    try:
        if len(content) < 12 or not content[:4] == content[-4:] == b"PAR1":
            raise ValueError("it does not begin and end as one")
        for batch in read_parquet(io.BytesIO(content)):
            if (size := size + batch.nbytes) > LIMIT:
                break
            columns = [column.to_pylist() for column in batch.columns]
            rows += [dict(zip(batch.column_names, values, strict=True)) for values in zip(*columns, strict=True)]
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # The library panics on a damaged file, which is no Exception.
        raise DemurError(f"{path} is damaged, or is not Parquet ({first_line(error)}). Get a fresh copy.") from error
    if size > LIMIT:
        raise too_large(f"{path}, unpacked,", LIMIT)
    return [(f"row {number}", row) for number, row in enumerate(rows, 1)]


def _header(grid: Sequence[Sequence[str]], score: HeaderScore) -> tuple[int, int]:
    """The header's index and score. A title or a note may stand above it."""
    top = grid[:HEADER_WITHIN]
    index = max(range(len(top)), key=lambda index: (score(top[index]), min(2, sum(map(bool, top[index])))))
    return index, score(top[index])


def _under_header(grid: Grid, path: Path, sheet: str, score: HeaderScore) -> Iterator[Row]:
    if not grid:
        return
    rows = list(grid.items())
    index, _ = _header(list(grid.values()), score)
    names = [cell.strip() for cell in rows[index][1]]
    if twice := [
        name for name in names if score([name]) and list(map(column_name, names)).count(column_name(name)) > 1
    ]:
        raise DemurError(f"{path} has two columns named {twice[0]!r}. Its columns are: {', '.join(names)}. Rename one.")
    for above, cells in rows[index + 1 :]:
        number = above + 1
        if not "".join(cells).strip() or [cell.strip() for cell in cells] == names:
            continue
        if "".join(cells[len(names) :]).strip():
            raise DemurError(
                f"{path}, {sheet}row {number} has {len(cells)} cells, and the header has {len(names)} "
                f"({', '.join(names)}). Put quotes around text that holds the delimiter."
            )
        if any(score([name]) for name in names[len(cells) :]):
            warn(f"{path}, {sheet}row {number} ends early. Its missing cells count as empty.")
        yield f"{sheet}row {number}", dict(zip(names, cells + [""] * len(names), strict=False))
