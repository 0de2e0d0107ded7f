"""Label Studio's two JSON exports: the full one, and JSON-MIN."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from demur.labels.labelled.records import ShapeError, context_of, offset_of

_ANSWER_NAMES = ("answer", "answers")


def task_row(task: Mapping[str, Any], place: str) -> dict[str, Any]:
    """A task that nobody has annotated stays unlabelled. One that was annotated without a span has no answer."""
    row: dict[str, Any] = {"id": task.get("id")} | task["data"]
    annotations = _dicts(task.get("annotations", task.get("completions", [])), "annotations", place)
    if not (done := [one for one in annotations if not one.get("was_cancelled")]):
        return row
    results = [result for one in done for result in _dicts(one.get("result"), "result", place)]
    values = [(str(one.get("from_name")), one["value"]) for one in results if isinstance(one.get("value"), dict)]
    spans = [value for _, value in values if "start" in value]
    # What is typed into a text area is a remark, unless that area is called the answer.
    typed = [value["text"] for name, value in values if name.lower() in _ANSWER_NAMES and "text" in value]
    return _with_answers(row, spans, [] if spans else typed)


def is_minimal(rows: Sequence[Any]) -> bool:
    return all(isinstance(row, dict) for row in rows) and any("annotation_id" in row for row in rows)


def minimal_rows(rows: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """JSON-MIN has a row for each annotation, and names the spans after the control that made them."""
    tasks: dict[str, list[dict[str, Any]]] = {}
    for number, row in enumerate(rows):
        tasks.setdefault(repr(row.get("id", [number])), []).append(row)
    found = []
    for own in tasks.values():
        done = [row for row in own if row.get("annotation_id") is not None]
        lists = [value for row in done for value in row.values() if isinstance(value, list)]
        spans = [span for value in lists for span in value if isinstance(span, dict) and "start" in span]
        typed = [value for row in done for name, value in row.items() if name.lower() in _ANSWER_NAMES]
        found.append(_with_answers(own[0], spans, [] if spans else typed) if done else own[0])
    return found


def _with_answers(row: Mapping[str, Any], spans: Iterable[Mapping[str, Any]], typed: list[Any]) -> dict[str, Any]:
    others = {key: value for key, value in row.items() if key.lower() not in _ANSWER_NAMES}
    context = context_of(others)
    return others | {"answers": [*(_quoted(span, context) for span in spans), *typed]}


def _quoted(span: Mapping[str, Any], context: str) -> dict[str, Any]:
    """A span may come without its text. If it has one, each line break in that is a backslash and an n."""
    (start, end), text = map(offset_of, (span["start"], span.get("end"))), span.get("text")
    at_offsets = context[start:end] if start is not None and end else ""
    if not isinstance(text, str) or _bare(text) == _bare(at_offsets):
        return {"text": at_offsets, "start": start}
    return {"text": text if text in context else text.replace("\\n", "\n"), "start": start}


def _bare(text: str) -> str:
    return re.sub(r"\\n|\s", "", text)


def _dicts(value: object, key: str, place: str) -> list[dict[str, Any]]:
    if not isinstance(value, list):
        raise ShapeError(f"{place or 'the top level'}: {key!r} is missing, or is not a list. Correct the file.")
    return [{name.lower(): part for name, part in one.items()} for one in value if isinstance(one, dict)]
