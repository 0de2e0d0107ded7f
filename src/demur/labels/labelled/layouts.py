"""Flattening the JSON layouts of SQuAD, Haystack, MRQA and Label Studio into one row for each question."""

from collections.abc import Iterator
from typing import Any

from demur.labels.labelled import label_studio
from demur.labels.labelled.records import ShapeError

Rows = Iterator[tuple[str, Any]]


def flatten(place: str, value: Any) -> Rows:
    """`place` says where `value` is; it is empty for a whole file."""
    fields = _lowered(value)
    if isinstance(value, list):
        for number, entry in enumerate(
            label_studio.minimal_rows(value) if label_studio.is_minimal(value) else value, 1
        ):
            yield from flatten(_within(place, f"item {number}"), entry)
    elif "paragraphs" in fields:
        for number, paragraph in enumerate(_list(fields, "paragraphs", place), 1):
            yield from _paragraph(_within(place, f"paragraph {number}"), _lowered(paragraph), fields.get("title"))
    elif "qas" in fields:
        yield from _paragraph(place, fields, fields.get("title"))
    elif isinstance(fields.get("data"), list):
        yield from flatten(place, fields["data"])
    elif isinstance(fields.get("data"), dict):
        yield place, label_studio.task_row(fields, place)
    elif set(fields) != {"header"}:  # MRQA's first line
        yield place, value


def _lowered(value: Any) -> dict[str, Any]:
    return {key.lower(): part for key, part in value.items()} if isinstance(value, dict) else {}


def _within(place: str, part: str) -> str:
    return f"{place}, {part}" if place else part


def _list(fields: dict[str, Any], key: str, place: str) -> list[Any]:
    if not isinstance(found := fields.get(key), list):
        raise ShapeError(f"{place or 'the top level'}: {key!r} is missing, or is not a list. Correct the file.")
    return found


def _paragraph(place: str, fields: dict[str, Any], title: object) -> Rows:
    shared = {"title": title} | ({"context": fields["context"]} if "context" in fields else {})
    for number, entry in enumerate(_list(fields, "qas", place), 1):
        here, row = _within(place, f"question {number}"), _lowered(entry)
        if "detected_answers" in row:
            row = row | {"id": row.get("qid", row.get("id")), "answers": _mrqa_answers(row, here)}
        yield here, shared | row if isinstance(entry, dict) else entry


def _mrqa_answers(row: dict[str, Any], place: str) -> list[Any]:
    answers = []
    for detected in map(_lowered, _list(row, "detected_answers", place)):
        match detected.get("char_spans"):
            case [[start, _], *_]:
                answers.append({"text": detected.get("text"), "start": start})
            case _:
                answers.append({"text": detected.get("text")})
    texts = [answer["text"] for answer in answers]
    accepted = row["answers"] if isinstance(row.get("answers"), list) else []
    return answers + [text for text in accepted if text not in texts]
