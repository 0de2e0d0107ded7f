"""What `extract` writes: JSON Lines, or a table with a row for each document."""

import codecs
import csv
import json
import re
from collections.abc import Iterable, Sequence
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import BinaryIO

from demur.answering.fields import Field
from demur.errors import DemurError, count_of
from demur.saving import written
from demur.spreadsheets.tables import guard_cell
from demur.spreadsheets.workbooks import Cell, written_workbook
from demur.tasks.cells import is_doubtful, shown, words_in
from demur.tasks.journal import Rows

SUFFIXES = (".xlsx", ".csv", ".jsonl")
_DIGITS_KEPT = 15

_EVIDENCE = """source field question answer value confidence context page start end section currency note kind reader
record""".split()


def require_table_path(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise DemurError(f"{path} cannot take the table. Name a file that ends in {', '.join(SUFFIXES)}.")


def write_extracted(path: Path, fields: Sequence[Field], files: Iterable[Rows]) -> None:
    """`files`: the rows of each."""
    with written(path, is_output=True) as file:
        if path.suffix.lower() == ".xlsx":
            write_workbook(file, fields, files)
        elif path.suffix.lower() == ".csv":
            _write_csv(file, fields, files)
        else:
            file.writelines(json.dumps(row).encode() + b"\n" for rows in files for row in rows)


def _write_csv(file: BinaryIO, fields: Sequence[Field], files: Iterable[Rows]) -> None:
    """A document with records has a line for each, which repeats its other fields."""
    # Without the mark, Excel takes UTF-8 for a local code page.
    table = csv.writer(codecs.getwriter("utf-8-sig")(file, "backslashreplace"))
    asked = [one for field in fields for one in field.asked]
    sums = [field for field in asked if field.type == "money"]
    names = [*(field.name for field in asked), *(f"{field.name} currency" for field in sums)]
    table.writerow(map(guard_cell, ["source", *names, "check", "note", "evidence"]))
    for of_file in files:
        once = [row for row in of_file if not row["record"]]
        records = [own for field in fields for own in _records(field, of_file).values()]
        for number, record in enumerate(records or [[]]):
            rows = once + record
            cells = [_cell(field, rows) for field in asked]
            texts = [
                str(cell.value) if isinstance(cell.value, Decimal | date) else guard_cell(cell.value) for cell in cells
            ]
            check = "; ".join(field.name for field, cell in zip(asked, cells, strict=True) if cell.shaded)
            evidence = [
                {key: value for key, value in row.items() if value not in (None, {})}
                for row in (record if number else rows)
            ]
            notes = map(guard_cell, (*(_currency(field, rows) for field in sums), check, _notes(rows)))
            table.writerow([guard_cell(rows[0]["source"]), *texts, *notes, json.dumps(evidence, ensure_ascii=False)])


def write_workbook(file: BinaryIO, fields: Sequence[Field], files: Iterable[Rows], is_judged: bool = False) -> None:
    keys = [*_EVIDENCE, *["correct", "correction"] * is_judged]
    header = ["source", *(field.name for field in fields), "note"]
    listed = [field for field in fields if field.columns]
    sheets = [
        (field.name, ["source", "record", *(one.name[len(field.name) + 1 :] for one in field.columns)])
        for field in listed
    ]
    with written_workbook(file, [("Fields", header), *sheets, ("Evidence", keys)]) as (table, *own, evidence):
        for rows in files:
            for field, add in zip(listed, own, strict=True):
                for number, cells in _records(field, rows).items():
                    add([Cell(rows[0]["source"]), Cell(number), *(_for_people(one, cells) for one in field.columns)])
            table([Cell(rows[0]["source"]), *(_for_people(field, rows) for field in fields), Cell(_notes(rows))])
            for row in rows:
                evidence([Cell(row.get(key), shaded=key == "answer" and is_doubtful(row)) for key in keys])


def _records(field: Field, rows: Rows) -> dict[int, Rows]:
    names, records = {one.name for one in field.columns}, dict[int, Rows]()
    for row in (row for row in rows if row["field"] in names and row["record"]):
        records.setdefault(row["record"], []).append(row)
    return records


def _for_people(field: Field, rows: Rows) -> Cell:
    """A workbook's. One without a value shows "not found", and is still empty to a formula or a program."""
    cell = _cell(field, rows, in_words=True)
    is_absent = cell.value == "" and rows[0]["confidence"] is not None
    return cell._replace(number_format=';;;"not found"') if is_absent else cell


def _cell(field: Field, rows: Rows, in_words: bool = False) -> Cell:
    """The value, or the quote where there is none. Several are joined by semicolons. Records are counted."""
    if field.columns:
        records = _records(field, rows).values()
        return Cell(
            count_of(len(records), "record") if records else "", any(is_doubtful(row) for own in records for row in own)
        )
    own = [row for row in rows if row["field"] == field.name and words_in(row)]
    text = "; ".join(shown(row, field.type if in_words else "text") for row in own)
    shaded = any(map(is_doubtful, own))
    if len(own) == 1 and own[0]["value"] and field.type in ("number", "money") and _survives_as_a_number(text):
        currency = "".join(f"\\{letter}" for letter in f" {_currency(field, rows)}".rstrip())
        return Cell(Decimal(text), shaded, f"#,##0.00#{currency}" if field.type == "money" else None)
    if len(own) == 1 and own[0]["value"] and field.type == "date" and len(text) == len("2000-01-01"):
        return Cell(date.fromisoformat(text), shaded)
    return Cell(text, shaded)


def _survives_as_a_number(value: str) -> bool:
    """A spreadsheet keeps 15 digits of a number, and no leading zero."""
    return len(value.lstrip("-").replace(".", "").strip("0")) <= _DIGITS_KEPT and not re.match(r"0\d|\d{16}", value)


def _currency(field: Field, rows: Rows) -> str:
    return "; ".join(row["currency"] or "" for row in rows if row["field"] == field.name and words_in(row))


def _notes(rows: Rows) -> str:
    if rows[0]["confidence"] is None:
        return str(rows[0]["note"])
    return " ".join(dict.fromkeys(f"{row['field']}: {row['note']}" for row in rows if row["note"]))
