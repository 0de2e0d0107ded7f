"""A corrected table as labels: for each document, where each field's right words stand."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from demur.answering.field_values import values_for
from demur.answering.fields import Field
from demur.answering.request import as_written_in
from demur.answering.wording import terms_in
from demur.documents.blocks import ParsedDocument
from demur.errors import DemurError, count_of, some_of, warn
from demur.labels.judged.judgements import NO_ANSWER, Judgement, unquoted
from demur.metrics import normalise
from demur.readers.parts import Parts
from demur.readers.rows import rows_of
from demur.retrieval.scope import Scope
from demur.tasks.evidence import Evidence
from demur.tasks.shown_fields import fields_shown_by

_LABEL_REACH = 40
_IN_NO_NUMBER = r"(?!(?<=\d)\d)"


class Quote(NamedTuple):
    page: int
    """An index into the document's pages."""
    start: int
    text: str


@dataclass(frozen=True)
class Corrected:
    source: str
    document: ParsedDocument
    labels: dict[Field, list[Quote]]
    """An empty list says that the document does not have the field."""


class Score(NamedTuple):
    right: int
    wrong: int
    fields: int
    """A field that is absent and declined is right. One that is there and declined is neither."""


def corrected_in(path: Path, rows: Sequence[Judgement], scope: Scope) -> list[Corrected]:
    """It warns of every judgement that gives no label."""
    fields = {one.name: one for one in fields_shown_by(rows) if not one.columns}
    evidence, found, unused = Evidence(path, rows, scope), list[Corrected](), dict[str, list[str]]()
    for source, own in by_source(rows).items():
        if all(one.correct is None for one in own):
            continue
        if not (part := evidence.document_of(own)):
            unused.setdefault("whose document is missing or has changed (name its folder with --documents)", []).append(
                source
            )
            continue
        labels: dict[Field, list[Quote]] = {}
        for one in (one for one in own if one.correct is not None):
            words = one.answer if one.correct else one.correction
            is_absent = (one.correct and not one.answer) or (not one.correct and words.lower() == NO_ANSWER)
            if one.field not in fields:
                unused.setdefault("in records, which are not learned from", []).append(one.id)
            elif is_absent:
                if all(other.correct is not None for other in own if other.field == one.field):
                    labels.setdefault(fields[one.field], [])
            elif quote := words and quote_in(part[1], unquoted(words), one.question, *_place(one)):
                labels.setdefault(fields[one.field], []).append(quote)
            else:
                cause = "whose correction is not in the document" if words else "marked wrong without a correction"
                unused.setdefault(cause, []).append(one.id)
        found += [Corrected(source, part[1], labels)] * bool(labels)
    for cause, names in unused.items():
        warn(f"{path}: left out {count_of(len(names), 'judgement')} {cause}: {some_of(names, 3)}.")
    if not found:
        raise DemurError(f"{path} has no correction to learn from. Make some with: demur review {path} --by-document")
    return found


def by_source(rows: Sequence[Judgement]) -> dict[str, list[Judgement]]:
    groups: dict[str, list[Judgement]] = {}
    for one in rows:
        groups.setdefault(one.source, []).append(one)
    return groups


def _place(one: Judgement) -> tuple[int | None, int | None]:
    return (one.page, one.start) if one.correct else (one.correction_page, one.correction_start)


def quote_in(document: ParsedDocument, words: str, question: str, page: int | None, start: int | None) -> Quote | None:
    """In any letter case and spacing. Without a place, the one is taken whose label the question names best."""

    def unlikeliness(one: Quote) -> tuple[object, ...]:
        text, end = document.pages[one.page], one.start + len(one.text)
        is_cut = any(text[max(0, edge - 1) : edge + 1].isalnum() for edge in (one.start, end) if 0 < edge < len(text))
        label = text[max(0, one.start - _LABEL_REACH) : one.start].rpartition("\n")[2]
        return (one.page + 1, one.start) != (page or 1, start), is_cut, -len(terms_in(label) & terms_in(question))

    return min(_occurrences(document, words), key=unlikeliness, default=None)


def _occurrences(document: ParsedDocument, words: str) -> Iterator[Quote]:
    pattern = re.compile(_IN_NO_NUMBER + r"\s+".join(map(re.escape, words.split())) + _IN_NO_NUMBER, re.IGNORECASE)
    return (
        Quote(number, at.start(), at[0]) for number, page in enumerate(document.pages) for at in pattern.finditer(page)
    )


def score_of(parts: Parts, documents: Sequence[Corrected]) -> Score:
    """A field is right if it has the very words of its label, or the same value."""
    outcomes = []
    for one in documents:
        rows = rows_of(parts, list(one.labels), one.document, one.source, None)
        for field, (asked, quotes) in zip(
            as_written_in(one.document.pages, list(one.labels)), one.labels.items(), strict=True
        ):
            said = {_gist(field, row["answer"]) for row in rows if row["field"] == asked.name and row["answer"]}
            outcomes.append((said == {_gist(field, quote.text) for quote in quotes}, bool(said)))
    return Score(
        sum(right for right, _ in outcomes), sum(given and not right for right, given in outcomes), len(outcomes)
    )


def _gist(field: Field, quote: str) -> str:
    values = [] if field.takes_any_text else values_for(field, quote)
    return (values and values[0].value) or normalise(quote).replace(" ", "")
