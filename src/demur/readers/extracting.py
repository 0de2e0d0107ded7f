"""The same fields from one document: where to read, which span to take, and its value."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import TypedDict

import msgspec

from demur.answering import names
from demur.answering.fields import Field
from demur.calibration.confidence import UNCALIBRATED, confidence_of
from demur.calibration.features import features
from demur.documents.blocks import Document
from demur.documents.formats.plain import document_of
from demur.inference.decoding import Span
from demur.inference.reading import Reading
from demur.readers import thresholds
from demur.readers.answer import Answer, quoted
from demur.readers.answering import warn_of_language
from demur.readers.options import require_text
from demur.readers.parts import Parts
from demur.retrieval.collection import Collection
from demur.retrieval.cutting import LONGEST, whole_passage
from demur.retrieval.index import Index, index_of
from demur.retrieval.opening import openings_of
from demur.retrieval.passage import Passage
from demur.retrieval.query import Query
from demur.retrieval.terms import terms_of, words_of
from demur.values.dates import order_shown_by
from demur.values.finding import values_in
from demur.values.found import DateOrder, Found

_PASSAGES_FOR_A_FIELD = 2
_SPANS, _SPANS_FOR_MANY = 4, 12
_WORTH_OF_A_VALUE = 4.0
"""In log odds. A span that holds a value of the field's type wins over one that is this much likelier."""
_FURTHEST_BEHIND = 4.0
"""In log odds: how far a further answer to a field with `many` may be behind the likeliest."""
_RELEVANCE_FLOOR = 0.8
"""A generic question says less about where its answer is than one that was written for the document."""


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


def all_rows(parts: Parts, fields: Sequence[Field], documents: Collection | str, max_error: float | None) -> list[Row]:
    if not isinstance(documents, Collection):
        text = require_text(documents, "document", "Give its text, or demur.Documents(path) for files.")
        return rows_of(parts, fields, document_of(text), None, max_error)
    by_source = {
        source: rows_of(parts, fields, documents.document(source), source, max_error) for source in documents.sources()
    }
    by_source |= {source: unread_rows(fields, source, cause) for source, cause in documents.skipped.items()}
    return [row for source in sorted(by_source) for row in by_source[source]]


def rows_of(
    parts: Parts, fields: Sequence[Field], document: Document, source: str | None, max_error: float | None
) -> list[Row]:
    is_short = sum(map(len, document.pages)) <= 2 * LONGEST
    openings = [whole_passage(document, source)] if is_short else openings_of(document, source)
    index = None if is_short else index_of([document], [source])
    warn_of_language(parts, openings[0].text)
    queries = [(field, query) for field in fields for query in _queries(field, openings, index)]
    count = _SPANS_FOR_MANY if any(field.many for field in fields) else _SPANS
    readings = parts.finder.read((query for _, query in queries), parts.manifest.max_answer_words, count)
    shown = order_shown_by(document.pages) if any(field.type == "date" for field in fields) else None
    rows: list[Row] = []
    for field, own in groupby(zip(queries, readings, strict=True), key=lambda pair: pair[0][0]):
        candidates = [one for _, reading in own for one in _candidates(reading, field, field.date_order or shown)]
        rows += _decided(parts, field, candidates, source, thresholds.for_field(parts, field, max_error))
    return rows


def unread_rows(fields: Sequence[Field], source: str, cause: str) -> list[Row]:
    return [_row(source, field, None, Found(0, 0, None, cause)) for field in fields]


def _queries(field: Field, openings: list[Passage], index: Index | None) -> Iterator[Query]:
    """Each passage is read once, with the wording that found it. The opening is read with the first two."""
    ranked = [(passage, wording) for wording in field.wordings for passage in (index.ranked(wording) if index else ())]
    ranked.sort(key=lambda pair: -pair[0].relevance - pair[0].coverage / 100)
    chosen: dict[str, tuple[Passage, str]] = {}
    for passage, wording in ranked:
        if len(chosen) < _PASSAGES_FOR_A_FIELD + (len(field.wordings) > 1) and _may_hold(field, passage):
            relevance = _RELEVANCE_FLOOR + (1 - _RELEVANCE_FLOOR) * passage.relevance
            chosen.setdefault(passage.text, (msgspec.structs.replace(passage, relevance=relevance), wording))
    worth_reading = [one for one in openings if _may_hold(field, one)] or ([] if chosen else openings[:1])
    for number, wording in enumerate(dict.fromkeys(field.wordings)):
        own = [passage for passage, found_by in chosen.values() if found_by == wording]
        if passages := (worth_reading if number < 2 else []) + own:
            yield Query(wording, passages, retrieved=True)


def _may_hold(field: Field, passage: Passage) -> bool:
    return field.type == "text" or bool(values_in(passage.text, field.type))


Candidate = tuple[Reading, Found | None]
"""The reading's first span is the candidate."""


def _candidates(reading: Reading, field: Field, order: DateOrder | None) -> Iterator[Candidate]:
    for span in reading.spans:
        if repeats_the_question(reading.text_of(span), reading.query.question):
            continue
        passage = reading.query.passages[span.passage]
        low, high = passage.bounds(span.start, span.end)
        text, start, end = passage.text[low:high], max(0, span.start - low), min(span.end, high) - low
        touched = [one for one in values_in(text, field.type, order) if one.start < end and start < one.end]
        touched.sort(key=lambda one: (not one.value and not one.note, field.type == "money" and not one.currency))
        places: Sequence[tuple[int, int, Found | None]] = [(one.start, one.end, one) for one in touched]
        if not touched:
            items = names.listed(text, start, end) if field.many else [(start, end)]
            places = [(*item, None) for item in items]
        for first, last, found in places if field.many else places[:1]:
            own: Span = replace(span, start=low + first, end=low + last)
            yield replace(reading, spans=[own, *(other for other in reading.spans if other is not span)]), found


def repeats_the_question(answer: str, question: str) -> bool:
    """As a clause's heading does. It shows where the answer is, and gives none. "A or B?" holds its own answer."""
    said, asked = (set(terms_of(" ".join(filter(str.isalpha, words_of(text))))) for text in (answer, question))
    return " or " not in question and len(said & asked) > max(1, len(said) / 2)


def _decided(parts: Parts, field: Field, candidates: list[Candidate], source: str | None, least: float) -> list[Row]:
    def rank(candidate: Candidate) -> float:
        margin = candidate[0].spans[0].margin
        return -margin - _WORTH_OF_A_VALUE * bool(candidate[1] and margin >= 0)

    calibration, kept, best = parts.manifest.calibration.get("documents"), list[Row](), 0.0
    least_margin = max([0, *(reading.spans[0].margin - _FURTHEST_BEHIND for reading, _ in candidates if field.many)])
    for number, (reading, found) in enumerate(sorted(candidates, key=rank)[: None if field.many else 1]):
        span = reading.spans[0]
        alone = replace(reading, spans=[span]) if field.many else reading  # Then the others are no rivals.
        confidence = confidence_of(calibration.weights if calibration else UNCALIBRATED, features(alone))
        best = best if number else confidence
        is_sure = span.margin >= least_margin and confidence >= least
        if not is_sure or (kept and field.type != "text" and not found):
            continue
        row = _row(source, field, quoted(reading, span, confidence), found)
        if not (field.many and field.type == "text") or _belongs(row["answer"] or "", kept, reading.query):
            _fold(kept, row, field)
    kept.sort(key=lambda row: (row["page"] or 0, row["start"] or 0))
    return kept or [_row(source, field, Answer(confidence=best), None)]


def _belongs(answer: str, kept: list[Row], query: Query) -> bool:
    """A list holds no word that only stands for a name. One that begins with a name holds only names."""
    if names.is_defined_term(answer, "\n".join(passage.text for passage in query.passages)):
        return False
    return names.is_name(answer) or not (kept and names.is_name(kept[0]["answer"] or ""))


def _fold(kept: list[Row], row: Row, field: Field) -> None:
    """A repeat is dropped. Of a name's forms, the one that the reader is surest of stays."""
    for other in kept:
        texts = (row["value"] or row["answer"] or "", other["value"] or other["answer"] or "")
        overlap = (
            row["page"] == other["page"]
            and (row["start"] or 0) < (other["end"] or 0)
            and (other["start"] or 0) < (row["end"] or 0)
        )
        if overlap or (names.is_same(*texts) if field.type == "text" else texts[0] == texts[1]):
            return
    kept.append(row)


def _row(source: str | None, field: Field, answer: Answer | None, found: Found | None) -> Row:
    given = answer or Answer(confidence=0)
    if given.text and not found:
        is_text = field.type == "text"
        found = (
            Found(0, 0, " ".join(given.text.split()))
            if is_text
            else Found(0, 0, None, f"The answer is no {field.type}.")
        )
    return Row(
        source=source,
        field=field.name,
        question=field.wordings[0],
        answer=given.text,
        value=found.value if found else None,
        confidence=None if answer is None else answer.confidence,
        context=given.context,
        page=given.page,
        start=given.start,
        end=given.end,
        section=given.section,
        currency=found.currency if found else None,
        note=found.note if found else None,
    )
