"""The same fields from each document, as rows."""

from collections.abc import Iterator, Sequence
from typing import Any, TypedDict

from demur.answering.answer import Answer, quoted
from demur.answering.candidate import Kind
from demur.answering.deciding import Decision
from demur.answering.field_values import TOO_SLOW, stalls_on
from demur.answering.fields import Field
from demur.answering.options import Options, require_text
from demur.answering.records.filling import CHOICES_FOR_A_COLUMN, records_in
from demur.answering.request import Request, as_written_in, requests_on_document, requests_on_text
from demur.documents.blocks import ParsedDocument
from demur.documents.formats.plain import document_of
from demur.readers import thresholds
from demur.readers.answering import decisions, warn_of_language
from demur.readers.parts import Parts
from demur.retrieval.collection import Collection
from demur.values.found import Found


class Row(TypedDict):
    """One answer, or a field that was declined. docs/extracting.md describes the keys."""

    source: str | None
    field: str
    question: str
    answer: str | None
    value: str | None
    confidence: float | None
    context: str | None
    page: int | None
    start: int | None
    end: int | None
    section: str | None
    currency: str | None
    note: str | None
    kind: Kind | None
    metadata: dict[str, Any]
    record: int | None


def all_rows(parts: Parts, fields: Sequence[Field], documents: Collection | str, max_error: float | None) -> list[Row]:
    if not isinstance(documents, Collection):
        text = require_text(documents, "document", "Give its text, or demur.Documents(path) for files.")
        return rows_of(parts, fields, text, None, max_error)
    by_source = {
        source: rows_of(parts, fields, documents.document(source), source, max_error) for source in documents.sources()
    }
    by_source |= {source: unread_rows(fields, source, cause) for source, cause in documents.skipped.items()}
    # Files come in the order of their names, and documents from memory in the order that they were given in.
    held = [name for name in documents.listing.held if name in by_source]
    sources = [*held, *sorted(by_source.keys() - set(held))]
    return [row | {"metadata": documents.metadata(source)} for source in sources for row in by_source[source]]


def rows_of(
    parts: Parts, fields: Sequence[Field], document: ParsedDocument | str, source: str | None, max_error: float | None
) -> list[Row]:
    """Of one document, or of a text that is read as it is. They come in the order of the fields."""
    pages = [document] if isinstance(document, str) else document.pages
    stalled = [field for field in fields if any(stalls_on(one, pages) for one in field.asked)]
    rows = [
        _row(source, one, Answer(confidence=0), Found(0, 0, None, TOO_SLOW)) for field in stalled for one in field.asked
    ]
    if single := [field for field in fields if field not in stalled and not field.columns]:
        if isinstance(document, str):
            rows += rows_for(parts, requests_on_text(single, document), source, max_error)
        else:
            rows += rows_for(parts, requests_on_document(single, document, source), source, max_error)
    for field in (field for field in fields if field not in stalled and field.columns):
        parsed = document_of(document) if isinstance(document, str) else document
        rows += _rows_of_records(parts, field, parsed, source, max_error)
    order = {one.name: number for number, field in enumerate(fields) for one in field.asked}
    return sorted(rows, key=lambda row: order[row["field"]])


def decided_fields(
    parts: Parts, requests: Sequence[Request], source: str | None, options: Options
) -> Iterator[tuple[Request, Decision, float]]:
    """Each with the confidence that its field needs. The requests are on one document."""
    least = [thresholds.for_field(parts, one.field, one.regime, options.max_error) for one in requests]
    warn_of_language(parts, requests[0].queries[0].passages[0].text, source)
    for (request, decision), threshold in zip(decisions(parts, requests, options), least, strict=True):
        yield request, decision, threshold


def rows_for(parts: Parts, requests: Sequence[Request], source: str | None, max_error: float | None) -> list[Row]:
    rows = []
    for request, decision, threshold in decided_fields(parts, requests, source, Options(max_error=max_error)):
        given = decision.given(threshold, request.field)
        rows += [
            _row(source, request.field, quoted(one.candidate, confidence), one.candidate.found)
            for one, confidence in given
        ] or [_row(source, request.field, Answer(confidence=decision.confidence), None)]
    return rows


def _rows_of_records(
    parts: Parts, field: Field, document: ParsedDocument, source: str | None, max_error: float | None
) -> list[Row]:
    columns, options = as_written_in(document.pages, field.columns), Options(top_k=CHOICES_FOR_A_COLUMN)
    least, rows, count = [thresholds.for_field(parts, one, "paragraphs", max_error) for one in columns], list[Row](), 0
    for record in records_in(document, columns, lambda asked: (one for _, one in decisions(parts, asked, options))):
        given = [
            (answer, found) if answer.confidence >= limit else (Answer(confidence=answer.confidence), None)
            for (answer, found), limit in zip(record, least, strict=True)
        ]
        if any(answer for answer, _ in given):
            count += 1
            rows += [_row(source, one, *cell, record=count) for one, cell in zip(columns, given, strict=True)]
    return rows or [_row(source, one, Answer(confidence=0), None) for one in columns]


def unread_rows(fields: Sequence[Field], source: str, cause: str) -> list[Row]:
    return [_row(source, field, None, Found(0, 0, None, cause)) for one in fields for field in one.asked]


def _row(
    source: str | None, field: Field, answer: Answer | None, found: Found | None, record: int | None = None
) -> Row:
    given = Answer(confidence=0) if answer is None else answer
    found = found or Found(0, 0, given.text and " ".join(given.text.split()))
    return Row(
        source=source,
        field=field.name,
        question=field.wordings[0],
        answer=given.text,
        value=found.value,
        confidence=None if answer is None else answer.confidence,
        context=given.context,
        page=given.page,
        start=given.start,
        end=given.end,
        section=given.section,
        currency=found.currency,
        note=found.note,
        kind=given.kind,
        metadata={},
        record=record,
    )
