"""A reader's predictions on labelled questions, each asked as it would be in use."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from demur.answering.answer import Answer, place_in_context
from demur.answering.fields import Field
from demur.answering.options import Options
from demur.answering.request import requests_on_document
from demur.labels.example import Example
from demur.labels.predictions import Prediction
from demur.readers.answering import answers_to
from demur.readers.parts import Parts
from demur.readers.rows import decided_fields
from demur.retrieval.collection import Collection
from demur.tasks.predict import request_of


def predictions_of(
    parts: Parts,
    examples: Sequence[Example],
    documents: Collection | None,
    fields: Mapping[str, Field],
    options: Options,
) -> Iterator[tuple[str, Prediction]]:
    """With each question's id. `fields` has the field of each id, if the questions are a table's."""
    if documents and all(one.file and one.id in fields for one in examples):
        answers = _as_extracted(parts, examples, documents, fields, options)
    else:
        answers = answers_to(parts, (request_of(one, documents) for one in examples), options)
    for example, one in zip(examples, answers, strict=True):
        context, source = one.context or "", one.source or ""
        yield example.id, Prediction(one.text, one.confidence, one.start, context, source, place_in_context(one))


def _as_extracted(
    parts: Parts, examples: Sequence[Example], documents: Collection, fields: Mapping[str, Field], options: Options
) -> Iterator[Answer]:
    """A field with `many` gives its surest value."""
    for file, own in groupby(examples, lambda one: one.file):
        requests = requests_on_document([fields[one.id] for one in own], documents.document(file), file)
        for _, decision, threshold in decided_fields(parts, requests, file, options):
            yield decision.answer(threshold, 1)
