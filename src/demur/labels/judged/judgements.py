"""Judgements: whether each answer in a file is correct."""

import json
import math
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from demur.errors import DemurError, collecting_warnings, unknown_name
from demur.files import content_suffix
from demur.labels.judged.answer_files import SUFFIXES, AnswerFile, Entry, open_answers
from demur.spreadsheets.sheets import cell_text
from demur.spreadsheets.tables import column_name

NO_ANSWER = "none"
"""As a correction: the text does not answer the question."""

_YES_IN_WORDS = frozenset("true yes y 1 1.0 wahr vrai verdadero verdadeiro vero waar".split())
_YES = _YES_IN_WORDS | {"x", "\u2713"}
_NO = frozenset("false no n 0 falsch faux falso onwaar".split())
"""Excel writes TRUE and FALSE in its own language."""


@dataclass(frozen=True, kw_only=True)
class Judgement:
    entry: Entry
    id: str
    question: str
    field: str
    answer: str
    """Empty where the reader declined."""
    confidence: float
    context: str
    source: str
    page: int | None
    start: int | None
    section: str
    reader: str
    """The stamp of the reader that answered."""
    asked_in: str
    """The file that holds the question's whole text, if no document does."""
    correct: bool | None
    correction: str
    rejudge: bool = False
    """Whether it has taken the place of a judged answer, and is not judged itself."""
    skipped: bool = False
    ticked: bool = False
    """Whether it is marked right by an x or a tick, and not by a word."""
    correction_source: str = ""
    """The file that holds the correction, if that is not the answer's."""
    correction_page: int | None = None
    correction_start: int | None = None
    """Where in that page the correction was selected, if it was."""
    record: int | None = None
    """For a cell of a record, that one's number."""


def as_correction(words: str) -> str:
    """A document may really say "None". As a correction, that word stands in quotes."""
    return f'"{words}"' if words.lower() == NO_ANSWER else words or NO_ANSWER


def unquoted(correction: str) -> str:
    return correction[1:-1] if correction.lower() == f'"{NO_ANSWER}"' else correction


class _InDocumentRow(ValueError):
    """A fault in the row for a whole document, which in a workbook stands on another sheet than the answers."""


def judgements_in(file: AnswerFile) -> list[Judgement]:
    """One for each entry, judged or not, but none for a file that was skipped."""
    _require_known_fields(file)
    answers = Counter(id(entry.of_document) for entry in file.entries if entry.values.get("answer"))
    found = []
    for entry in file.entries:
        try:
            if cell_text(entry.values.get("confidence")).strip() or entry.values.get("answer"):
                found.append(_judgement(entry, answers[id(entry.of_document)]))
        except ValueError as error:
            place = "" if isinstance(error, _InDocumentRow) else f", {entry.place}"
            raise DemurError(f"{file.path}{place}: {error}") from error
    return found


def _require_known_fields(file: AnswerFile) -> None:
    fields = {column_name(cell_text(entry.values.get("field"))) for entry in file.entries}
    for name in {name for entry in file.entries for name in entry.of_document} - fields:
        field, _, role = name.rpartition("_")
        if role in ("correct", "correction") and field and field not in fields:
            raise DemurError(f'{file.path}, column "{field} {role}": {unknown_name("field", field, sorted(fields))}')


def judged_file(path: Path) -> AnswerFile | None:
    """The file, if it holds answers and has a place for their judgements."""
    if content_suffix(path) not in SUFFIXES or not path.is_file():
        return None
    with suppress(DemurError), collecting_warnings():  # Whoever reads it as labels will report its faults.
        file = open_answers(path)
        names = {name for entry in file.entries for name in (*entry.values, *entry.of_document)}
        return file if any(name.rpartition("_")[2] in ("correct", "correction") for name in names) else None
    return None


def table_rows(path: Path | None) -> list[Judgement]:
    """Empty unless `extract` wrote the file."""
    if not (path and content_suffix(path) in SUFFIXES and path.is_file()):
        return []
    try:
        file = open_answers(path)
    except DemurError:  # Whoever reads it as labels will report its faults.
        return []
    return judgements_in(file) if any(entry.values.get("field") for entry in file.entries) else []


def has_judgements(path: Path) -> bool:
    try:
        return bool(file := judged_file(path)) and any(one.correct is not None for one in judgements_in(file))  # type: ignore[arg-type]
    except DemurError:
        return True


def _judgement(entry: Entry, answers_in_document: int) -> Judgement:
    values = {name: cell_text(value) for name, value in entry.values.items()}
    correct, correction = _verdict(values.get("correct", "")), values.get("correction", "").strip()
    if correct is None and not correction:
        correct, correction = _from_document(entry.of_document, values, answers_in_document)
    of_document = (cell for name, cell in entry.of_document.items() if name.rpartition("_")[2] == "correct")
    verdicts = [values.get("correct", ""), *of_document]
    closest = entry.values.get("closest") or {}
    with suppress(ValueError):
        closest = json.loads(closest) if isinstance(closest, str) else closest
    place = values if values.get("answer") or not isinstance(closest, dict) or not closest else closest
    record = _whole(values.get("record"))
    place_in_table = f"{values.get('source', '')}:{values.get('field', '')}", str(record or "")
    return Judgement(
        entry=entry,
        id=values.get("id", "").strip() or ":".join(filter(None, place_in_table)),
        question=values.get("question", ""),
        field=values.get("field", ""),
        answer=values.get("answer", ""),
        confidence=_share(values.get("confidence", "")),
        context=cell_text(place.get("context")),
        source=cell_text(place.get("source")),
        page=_whole(place.get("page")),
        start=_whole(values.get("start")),
        section=cell_text(place.get("section")),
        reader=values.get("reader", "").strip(),
        asked_in=values.get("asked_in", ""),
        correct=False if correct is None and correction else correct,
        correction=correction,
        rejudge=correct is None and not correction and bool(_verdict(values.get("rejudge", ""))),
        skipped=correct is None and not correction and bool(_verdict(values.get("skipped", ""))),
        ticked=bool(correct) and not _YES_IN_WORDS.intersection(cell.strip().lower() for cell in verdicts),
        correction_source=values.get("correction_source", "").strip() if correction else "",
        correction_page=_whole(values.get("correction_page")) if correction else None,
        correction_start=_whole(values.get("correction_start")) if correction else None,
        record=record,
    )


def _from_document(row: Mapping[str, Any], values: dict[str, str], answers: int) -> tuple[bool | None, str]:
    """A table with a row for each document may have `correct` for the whole row, or `FIELD correct`."""
    field = column_name(values.get("field", ""))
    own = _of_document(row, f"{field}_correct"), row.get(f"{field}_correction", "").strip()
    if own != (None, "") or not values.get("answer"):
        return own
    correct, correction = _of_document(row, "correct"), row.get("correction", "").strip()
    if (correct is False or correction) and answers > 1:
        raise _InDocumentRow(
            f"the row for {values.get('source')} is marked wrong, but it has {answers} answers. "
            f'Say which, in a column for each field, such as "{values.get("field")} correct".'
        )
    return correct, correction


def _of_document(row: Mapping[str, Any], column: str) -> bool | None:
    try:
        return _verdict(row.get(column, ""), column.replace("_", " "))
    except ValueError as error:
        raise _InDocumentRow(f"in the row for {row.get('source')}, {error}") from error


def _verdict(cell: str, column: str = "correct") -> bool | None:
    if (word := cell.strip().lower().removesuffix(".0")) and word not in _YES | _NO:
        raise ValueError(f"{column} is {cell!r}, which is neither yes nor no. Write yes or no, or leave it empty.")
    return word in _YES if word else None


def _share(cell: str) -> float:
    with suppress(ValueError):
        number = float(cell.replace(",", ".").replace("%", "")) / (100 if "%" in cell else 1)
        if math.isfinite(number) and 0 <= number <= 1:
            return number
    raise ValueError(f"the confidence is {cell!r}, not a number from 0 to 1. Restore it as demur wrote it.")


def _whole(cell: object) -> int | None:
    return int(text) if (text := cell_text(cell).strip()).isdecimal() else None
