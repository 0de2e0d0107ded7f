"""Prediction files: the official `{id: text}`, or JSON Lines and CSV with every field."""

import csv
import io
import json
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from demur.errors import DemurError, count_of, some_of, warn
from demur.files import content_suffix, decode, read_bytes
from demur.labels.example import Example
from demur.saving import write_text, written
from demur.spreadsheets import tables
from demur.spreadsheets.sheets import cell_text
from demur.spreadsheets.workbooks import Cell, written_workbook

_SUFFIXES = (".json", ".jsonl", ".csv", ".xlsx")
_COLUMNS = ("id", "answer", "confidence")


@dataclass(frozen=True, slots=True)
class Prediction:
    text: str | None
    confidence: float | None = None
    start: int | None = None
    context: str = ""
    """The sentences around it, which stand in for the whole text where the question has none."""
    source: str = ""
    start_in_context: int | None = None
    """Known only from a reader. A file has `start` alone, which counts from the top of the page."""

    @property
    def no_answer_chance(self) -> float:
        """What the SQuAD 2.0 script ranks predictions by."""
        return 1 - (self.confidence or 0) if self.text else 1.0


def is_predictions_path(path: Path) -> bool:
    return content_suffix(path) in _SUFFIXES and not path.is_dir()


def require_predictions_path(path: Path) -> None:
    if not is_predictions_path(path):
        raise DemurError(f"{path} cannot take predictions. Name a file that ends in {', '.join(_SUFFIXES)}.")


def write_predictions(path: Path, rows: Sequence[dict[str, Any]]) -> None:
    """Each row has an `id` and an `answer`, which is None where the reader declined."""
    if content_suffix(path) == ".json":
        write_text(path, json.dumps({row["id"]: row["answer"] or "" for row in rows}, indent=0) + "\n", is_output=True)
    elif content_suffix(path) == ".jsonl":
        write_text(path, "".join(json.dumps(row) + "\n" for row in rows), is_output=True)
    elif content_suffix(path) == ".xlsx":
        with written(path, is_output=True) as file, written_workbook(file, [("Answers", list(rows[0]))]) as (add,):
            for row in rows:
                add([Cell(_flat(row.get(name))) for name in rows[0]])
    else:
        table = io.StringIO()
        writer = csv.DictWriter(table, list(rows[0]))
        writer.writeheader()
        writer.writerows({name: _cell(value) for name, value in row.items()} for row in rows)
        # Without the mark, Excel takes UTF-8 for a local code page.
        write_text(path, "\ufeff" + table.getvalue(), is_output=True)


def write_no_answer_chances(path: Path, rows: Sequence[dict[str, Any]]) -> None:
    chances = {row["id"]: Prediction(row["answer"], row["confidence"]).no_answer_chance for row in rows}
    write_text(path, json.dumps(chances, indent=0) + "\n", is_output=True)


def _flat(value: object) -> object:
    return (json.dumps(value, ensure_ascii=False) if value else "") if isinstance(value, list | dict) else value


def _cell(value: object) -> object:
    return tables.guard_cell(value) if isinstance(value, str) else _flat(value)


def read_predictions(path: Path) -> dict[str, Prediction]:
    predictions = {}
    for place, row in _rows(path):
        fields = {tables.column_name(key): value for key, value in row.items()} if isinstance(row, dict) else {}
        if "id" not in fields or not isinstance(fields.get("answer", 0), str | None):
            raise DemurError(
                f"{path}, {place}: a prediction needs an id and an answer text. Write one with demur predict."
            )
        if (name := cell_text(fields["id"]).strip()) in predictions:
            raise DemurError(f"{path}, {place}: duplicate id {name}. Keep one prediction for each question.")
        try:
            given = cell_text(fields.get("confidence")).strip()
            confidence = float(given.replace(",", ".") or "nan")
            start = cell_text(fields.get("start")).strip()
            predictions[name] = Prediction(
                fields["answer"] or None,
                confidence if math.isfinite(confidence) else None,
                int(start) if start.isdecimal() else None,
                cell_text(fields.get("context")),
                cell_text(fields.get("source")),
            )
        except ValueError as error:
            raise DemurError(
                f"{path}, {place}: the confidence is {given!r}. Make it a number, or leave it empty."
            ) from error
    return predictions


def _known_columns(cells: Sequence[str]) -> int:
    return len(set(_COLUMNS).intersection(map(tables.column_name, cells)))


def _rows(path: Path) -> Iterator[tuple[str, Any]]:
    content = read_bytes(path, tables.LIMIT)
    if content_suffix(path) in tables.DELIMITED:
        for place, row in tables.delimited_rows(content, path, _known_columns):
            yield place, {name: tables.unguard_cell(cell) for name, cell in row.items()}
        return
    if content_suffix(path) in tables.WORKBOOKS:
        yield from tables.workbook_rows(content, path, _known_columns)
        return
    values = tables.json_values(decode(content, path), path)
    match values:
        case [(_, dict() as texts)] if _known_columns(list(texts)) < 2:
            yield from ((f"id {name}", {"id": name, "answer": text}) for name, text in texts.items())
        case _:
            yield from ((f"line {line}", value) for line, value in values)


def predictions_for(examples: Iterable[Example], path: Path, others_expected: bool = False) -> dict[str, Prediction]:
    """Refuses a file that lacks any of the examples."""
    predictions, ids = read_predictions(path), dict.fromkeys(example.id for example in examples)
    missing, unknown = (
        [name for name in ids if name not in predictions],
        [name for name in predictions if name not in ids],
    )
    strangers = f"{count_of(len(unknown), 'prediction')} for unknown ids" + (
        f" ({some_of(unknown, 3)})" if unknown else ""
    )
    if missing:
        raise DemurError(
            f"{path} is missing {count_of(len(missing), 'prediction')} of {len(ids):,} (id {some_of(missing, 3)}), "
            f"and has {strangers}. Predict on the same data."
        )
    if unknown and not others_expected:
        warn(f"{path} has {strangers}, which are not scored.")
    return predictions
