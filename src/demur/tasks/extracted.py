"""What `extract` writes: JSON Lines, or a table with a row for each document."""

import codecs
import csv
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any, BinaryIO

from demur.answering.candidate import KINDS_WITH_LINES
from demur.answering.fields import Field
from demur.errors import DemurError
from demur.saving import written
from demur.spreadsheets.tables import guard_cell
from demur.spreadsheets.workbooks import Cell, written_workbook
from demur.tasks.journal import Rows

SUFFIXES = (".xlsx", ".csv", ".jsonl")
_DOUBTFUL_BELOW = 0.7
"""An answer with less confidence is marked for a person to check."""
_DIGITS_KEPT = 15

_EVIDENCE = (
    "source field question answer value confidence context page start end section currency note kind reader".split()
)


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
    # Without the mark, Excel takes UTF-8 for a local code page.
    table = csv.writer(codecs.getwriter("utf-8-sig")(file, "backslashreplace"))
    sums = [field for field in fields if field.type == "money"]
    names = [*(field.name for field in fields), *(f"{field.name} currency" for field in sums)]
    table.writerow(map(guard_cell, ["source", *names, "check", "note", "evidence"]))
    for rows in files:
        cells = [_cell(field, rows) for field in fields]
        shown = [
            str(cell.value) if isinstance(cell.value, Decimal | date) else guard_cell(cell.value) for cell in cells
        ]
        check = "; ".join(field.name for field, cell in zip(fields, cells, strict=True) if cell.shaded)
        evidence = [{key: value for key, value in row.items() if value not in (None, {})} for row in rows]
        notes = map(guard_cell, (*(_currency(field, rows) for field in sums), check, _notes(rows)))
        table.writerow([guard_cell(rows[0]["source"]), *shown, *notes, json.dumps(evidence, ensure_ascii=False)])


def write_workbook(file: BinaryIO, fields: Sequence[Field], files: Iterable[Rows]) -> None:
    header = ["source", *(field.name for field in fields), "note"]
    with written_workbook(file, {"Fields": header, "Evidence": _EVIDENCE}) as (table, evidence):
        for rows in files:
            table([Cell(rows[0]["source"]), *(_cell(field, rows) for field in fields), Cell(_notes(rows))])
            for row in rows:
                evidence([Cell(row[key], shaded=key == "answer" and is_doubtful(row)) for key in _EVIDENCE])


def is_doubtful(row: Mapping[str, Any]) -> bool:
    return bool(row["answer"]) and (row["confidence"] < _DOUBTFUL_BELOW or row["value"] is None or bool(row["note"]))


def _cell(field: Field, rows: Rows) -> Cell:
    """The value, or the quote where there is none. Several are joined by semicolons."""
    own = [row for row in rows if row["field"] == field.name and row["answer"]]
    text = "; ".join(map(_shown, own))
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


def _shown(row: Mapping[str, Any]) -> str:
    if row["kind"] in KINDS_WITH_LINES:
        return str(row["answer"])
    return row["value"] or " ".join(row["answer"].split())


def _currency(field: Field, rows: Rows) -> str:
    return "; ".join(row["currency"] or "" for row in rows if row["field"] == field.name and row["answer"])


def _notes(rows: Rows) -> str:
    if rows[0]["confidence"] is None:
        return str(rows[0]["note"])
    return " ".join(dict.fromkeys(f"{row['field']}: {row['note']}" for row in rows if row["note"]))
