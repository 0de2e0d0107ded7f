"""A question as a file gives it, found under any of the names that its fields go by."""

import ast
import io
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from token import STRING
from tokenize import TokenError, generate_tokens
from typing import Any

from demur.spreadsheets.sheets import cell_text
from demur.spreadsheets.tables import column_name

_NAMES = {
    "id": ("id", "qid", "question_id"),
    "question": ("question", "questions", "question_text", "query"),
    "context": ("context", "contexts", "context_text", "passage", "paragraph", "document"),
    "answers": ("answers", "answer", "answer_text", "answers_text"),
    "start": ("answer_start", "answers_answer_start", "answer_offset", "start", "offset"),
    "impossible": ("is_impossible", "impossible", "unanswerable"),
    "article": ("title", "article"),
    "file": ("file", "file_name", "filename", "file_path"),
    "kind": ("kind",),
}
_KNOWN = {"text", *(name for names in _NAMES.values() for name in names)}
_ONE_COLUMN_EACH = ("question", "context", "answers")
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False, "": None}
_PATH = re.compile(r"(?i)[^\n\r]{1,250}\S\.(?:txt|md|rst|log|html?|pdf|docx|pptx|xlsx|csv|eml|png|jpe?g|tiff?)\s*")


class ShapeError(ValueError):
    """Says what is wrong and how to mend it; whoever catches it knows the file and the place."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Record:
    place: str
    id: str
    question: str
    context: str | None
    answers: list[tuple[str, int | None]] | None
    """Texts with their claimed offsets. None if the question was never labelled."""
    impossible: bool | None
    article: str
    file: str
    kind: str
    fields: tuple[str, ...]


def known_columns(cells: Sequence[str]) -> int:
    return len(_KNOWN.intersection(map(column_name, cells)))


@lru_cache(maxsize=64)
def _roles(keys: tuple[str, ...]) -> dict[str, str]:
    found = {
        role: [key for name in names for key in keys if column_name(key) == name] for role, names in _NAMES.items()
    }
    # "text" is the context in Label Studio, and the answer in Haystack's tables.
    text = [key for key in keys if column_name(key) == "text"]
    if not any(column_name(key).startswith("context") for key in found["context"]):
        found["context"] += text
    elif not found["answers"]:
        found["answers"] = text
    for role in _ONE_COLUMN_EACH:
        exact = [key for key in found[role] if column_name(key) in (role, role.removesuffix("s"))]
        if len(exact or found[role]) > 1:
            raise ShapeError(
                f"{' and '.join(map(repr, found[role]))} could each be the {role}. "
                f"The columns found are: {', '.join(keys)}. Keep one of them."
            )
    if not found["question"]:
        raise ShapeError(
            f"there is no question. The columns found are: {', '.join(keys)}. Name them question, context and answer."
        )
    return {role: candidates[0] for role, candidates in found.items() if candidates}


def context_of(row: dict[str, Any]) -> str:
    """Empty if the row has none, or has a fault that `record_of` will name."""
    with suppress(ShapeError, KeyError):
        return _text(row[_roles(tuple(row))["context"]], "context")
    return ""


def record_of(place: str, row: object) -> Record:
    if not isinstance(row, dict):
        raise ShapeError("this should be an object with a question and a context. Correct the file.")
    fields = {role: row[key] for role, key in _roles(tuple(row)).items()}
    if column_name(_roles(tuple(row)).get("context")) == "document" and _PATH.fullmatch(cell_text(fields["context"])):
        fields["file"] = fields.pop("context")
    impossible = cell_text(fields.get("impossible")).strip().lower()
    if impossible not in _TRUTH:
        raise ShapeError(f"is_impossible is {impossible!r}. Make it true or false.")
    answers = _answers(fields["answers"], fields.get("start")) if "answers" in fields else None
    if answers:  # With nothing but offsets, the question counts as unlabelled.
        answers = [answer for answer in answers if answer[0].strip()] or None
    return Record(
        place=place,
        id=_text(fields.get("id"), "id").strip(),
        question=_text(fields["question"], "question"),
        context=_text(fields["context"], "context") if "context" in fields else None,
        answers=[] if answers is None and _TRUTH[impossible] else answers,
        impossible=_TRUTH[impossible],
        article=cell_text(fields.get("article")),
        file=cell_text(fields.get("file")).strip(),
        kind=cell_text(fields.get("kind")).strip().lower(),
        fields=tuple(row),
    )


def _text(value: object, role: str) -> str:
    if isinstance(value, list | dict | bool | bytes):
        raise ShapeError(f"the {role} is a {type(value).__name__}, not text. Correct the file.")
    return cell_text(value)


def _answers(value: Any, start: Any) -> list[tuple[str, int | None]]:
    value, start = _unpacked(value), _unpacked(start)
    if isinstance(start, str) and re.fullmatch(r"\[[\d\s,]+\]", start):
        start = re.findall(r"\d+", start)
    if isinstance(value, dict):
        fields = {column_name(key): part for key, part in value.items()}
        if "text" not in fields:
            raise ShapeError(f"an answer has no text, only: {', '.join(map(str, value))}. Correct the file.")
        return _answers(fields["text"], fields.get("answer_start", fields.get("start")))
    if isinstance(value, list):
        starts = start if isinstance(start, list) else [start]
        return [
            answer
            for entry, first in zip(value, starts + [None] * len(value), strict=False)
            for answer in _answers(entry, first)
        ]
    text = _text(value, "answer")
    offset = offset_of(start[0] if isinstance(start, list) and start else start)
    # Files mark no answer with the offset 0 as well as -1. Any other shows that the text was lost.
    return [(text, offset)] if text.strip() or offset else []


def _unpacked(cell: Any) -> Any:
    """pandas and datasets write a list or a dictionary into one cell, as Python would print it."""
    if isinstance(cell, str) and re.match(r"""\{['"]|\[(\{|['"]|\])""", cell):
        with suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError, TokenError):
            # NumPy prints an array's items with only spaces between them, which Python would join into one string.
            tokens = [token for token in generate_tokens(io.StringIO(cell).readline) if token.string.strip()]
            apart = (b.string if not a.type == b.type == STRING else f",{b.string}" for a, b in pairwise(tokens))
            return _literal(ast.parse(" ".join([tokens[0].string, *apart]), mode="eval").body)
    return cell


def _literal(node: ast.expr | None) -> Any:
    """A literal in which `array([...], dtype=...)`, `np.int32(4)` and the like stand for their first argument."""
    match node:
        case ast.Call(args=[first, *_]):
            return _literal(first)
        case ast.List(elts=items):
            return list(map(_literal, items))
        case ast.Dict(keys=keys, values=values):
            return dict(zip(map(_literal, keys), map(_literal, values), strict=True))
    return ast.literal_eval(node or "")


def offset_of(value: object) -> int | None:
    text = cell_text(value).strip(" []")
    if text.lower() in ("", "nan"):
        return None
    if re.fullmatch(r"-?\d+([.,]0+)?|\d(\.\d+)?[eE]\+?\d+", text):
        number = float(text.replace(",", "."))
        if number.is_integer():
            return int(number) if number >= 0 else None
    raise ShapeError(f"an answer's offset is {text!r}. Make it a whole number, or leave it empty.")
