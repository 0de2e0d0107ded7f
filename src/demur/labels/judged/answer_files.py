"""A file of answers, opened so that judgements can be read from it and written into it."""

import csv
import hashlib
import io
import json
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from demur.errors import DemurError
from demur.files import content_suffix, decode, opening_office_file, read_bytes, require_small_unpacked
from demur.saving import write_text, written
from demur.spreadsheets import tables
from demur.spreadsheets.delimited import HEADER_WITHIN, delimiter_of
from demur.spreadsheets.sheets import Sheet, delimited_sheet, workbook_sheets

SUFFIXES = (".jsonl", ".csv", ".tsv", ".xlsx")


@dataclass
class Entry:
    """One answer, or one question that was declined."""

    place: str
    values: dict[str, Any]
    """By column name, in lower case."""
    position: tuple[Any, ...] = ()
    of_document: Mapping[str, Any] = field(default_factory=dict)
    """The row for its whole document, in a table that has one."""


class AnswerFile(ABC):
    entries: list[Entry]

    def __init__(self, path: Path) -> None:
        self.path = path

    @abstractmethod
    def save(self, entry: Entry, changes: Mapping[str, str]) -> str:
        """Writes the file whole, with these cells of the entry changed. All else in it stays.

        Returns the checksum of what it wrote.
        """


def open_answers(path: Path) -> AnswerFile:
    """It has no entries if it is some other table."""
    content, suffix = read_bytes(path, tables.LIMIT), content_suffix(path)
    if suffix not in SUFFIXES:
        raise DemurError(f"{path} cannot hold judgements. Have predict or extract write .jsonl, .csv or .xlsx.")
    if suffix == ".xlsx":
        return _Workbook(path, content)
    return _Lines(path, decode(content, path)) if suffix == ".jsonl" else _Delimited(path, decode(content, path))


def _named(row: Mapping[str, Any]) -> dict[str, Any]:
    return {tables.column_name(key): value for key, value in row.items()}


class _Lines(AnswerFile):
    def __init__(self, path: Path, text: str) -> None:
        super().__init__(path)
        values = tables.json_values(text, path)
        self._rows = [(line, row) for line, value in values for row in (value if isinstance(value, list) else [value])]
        rows = ((line, number, _named(row)) for number, (line, row) in enumerate(self._rows) if isinstance(row, dict))
        self.entries = [Entry(f"line {line}", row, (number,)) for line, number, row in rows if "confidence" in row]

    def save(self, entry: Entry, changes: Mapping[str, str]) -> str:
        row = self._rows[entry.position[0]][1]
        for name, value in changes.items():
            key = next((key for key in row if tables.column_name(key) == name), name)
            row[key] = {"yes": True, "no": False}.get(value) if name in ("correct", "skipped") else value or None
        return write_text(self.path, "".join(json.dumps(row) + "\n" for _, row in self._rows))


class _Table:
    """A sheet whose header has these columns."""

    def __init__(self, sheet: Sheet, *needed: str) -> None:
        self.cells = sheet.rows
        top = list(self.cells.items())[:HEADER_WITHIN]
        headers = (number for number, cells in top if set(needed) <= set(map(tables.column_name, cells.values())))
        self.header = next(headers, None)

    def rows(self) -> Iterator[tuple[int, dict[str, str]]]:
        if self.header is not None:
            names = {column: tables.column_name(name) for column, name in self.cells[self.header].items()}
            for number, cells in self.cells.items():
                if number > self.header and cells != self.cells[self.header]:
                    yield number, {name: cells.get(column, "") for column, name in names.items()}

    def put(self, number: int, name: str, text: str) -> list[tuple[int, int, str]]:
        """Returns the cells that changed. A new column goes at the end."""
        assert self.header is not None
        header, last = self.cells[self.header], max(max(cells) for cells in self.cells.values())
        column = next((column for column, own in header.items() if tables.column_name(own) == name), last + 1)
        self.cells[number][column] = text
        named = [] if column in header else [(self.header, column, header.setdefault(column, name))]
        return [*named, (number, column, text)]


class _Delimited(AnswerFile):
    """From predict, a row is an answer. From extract, a row is a document, with its answers as JSON in one cell."""

    def __init__(self, path: Path, text: str) -> None:
        super().__init__(path)
        sheet, self._delimiter = delimited_sheet(text, path), delimiter_of(text)
        self._table, self.entries = _Table(sheet, "source", "evidence"), []
        self._evidence: dict[int, list[dict[str, Any]]] = {}
        for number, row in self._table.rows():
            try:
                self._evidence[number] = [dict(one) for one in json.loads(row["evidence"])]
            except (ValueError, TypeError) as error:
                cause = "the evidence cell was changed. Restore it, or remove the row if you added it."
                raise DemurError(f"{path}, row {number + 1}: {cause}") from error
            for index, one in enumerate(self._evidence[number]):
                self.entries.append(Entry(f"row {number + 1}", _named(one), (number, index), row))
        if self._table.header is None:
            self._table = _Table(sheet, "answer", "confidence")
            for number, row in self._table.rows():
                values = {name: tables.unguard_cell(text) for name, text in row.items()}
                self.entries.append(Entry(f"row {number + 1}", values, (number,)))

    def save(self, entry: Entry, changes: Mapping[str, str]) -> str:
        number, *index = entry.position
        if index:
            self._evidence[number][index[0]] |= changes
            changes = {"evidence": json.dumps(self._evidence[number], ensure_ascii=False)}
        for name, text in changes.items():
            self._table.put(number, name, tables.guard_cell(text))
        width, file = 1 + max(max(cells) for cells in self._table.cells.values()), io.StringIO()
        rows = ([cells.get(column, "") for column in range(width)] for cells in self._table.cells.values())
        csv.writer(file, delimiter=self._delimiter).writerows(rows)
        return write_text(self.path, "\ufeff" + file.getvalue())


class _Workbook(AnswerFile):
    def __init__(self, path: Path, content: bytes) -> None:
        super().__init__(path)
        require_small_unpacked(content, path, tables.LIMIT)
        self._content, sheets = content, workbook_sheets(content, path, exact=True)
        self._tables = {title: _Table(sheet, "answer", "confidence") for title, sheet in sheets.items()}
        others = [_Table(sheets[title], "source") for title, table in self._tables.items() if table.header is None]
        rows = (row for table in others for _, row in table.rows())
        documents = {row["source"]: row for row in rows if list(row)[:2] != ["source", "record"]}
        self.entries = [
            Entry(f"sheet {title}, row {number + 1}", row, (title, number), documents.get(row.get("source", ""), {}))
            for title, table in self._tables.items()
            for number, row in table.rows()
        ]

    def save(self, entry: Entry, changes: Mapping[str, str]) -> str:
        from demur.spreadsheets.stored.xlsx_editing import with_texts

        title, number = entry.position
        cells = [cell for name, text in changes.items() for cell in self._tables[title].put(number, name, text)]
        with opening_office_file(self.path, ".xlsx"):
            self._content = with_texts(self._content, self.path, title, cells)
        with written(self.path) as file:
            file.write(self._content)
        return hashlib.sha256(self._content).hexdigest()
