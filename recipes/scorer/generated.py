"""Trials on generated forms, tables and rows, read as files are."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import count, islice
from random import Random

from fpdf.errors import FPDFException
from msgspec.structs import replace

from benchmarks.printing import as_pdf
from demur.answering.fields import Field
from demur.answering.records.filling import request_on_line, request_on_row
from demur.answering.request import Request, request_with, requests_on_document
from demur.augment.generated.forms import restyling, sheets_with_questions
from demur.augment.generated.page import Grid, Part, as_text, tagged_with, untagged
from demur.augment.generated.rows import row_with_question
from demur.augment.generated.tables import draw_table
from demur.documents.blocks import ParsedDocument
from demur.documents.extraction import extract
from demur.documents.formats.plain import document_of
from demur.labels.example import Example
from demur.retrieval.index import index_of
from demur.values.finding import values_in
from demur.values.found import Type
from recipes.scorer.forms import merit_of_a_field
from recipes.scorer.trials import Trial

_WORDS_OF_A_TYPE: dict[Type, str] = {
    "date": r"\b(?:date|when)\b",
    "money": r"\b(?:total|amount|price|tax|cost|fee|how much)\b",
    "number": r"\b(?:how many|quantity|qty)\b",
}
_CODE = re.compile(r"[A-Z\d/-]*\d[A-Z\d/-]{3,}")
_PRINTED_SHARE, _IN_A_FOLDER_SHARE = 0.35, 0.4


def on_forms(size: int) -> Iterator[Trial]:
    random = Random("trials of forms")
    for number in range(size):
        sheet, key, question = next(sheets_with_questions(random))
        example = _example(number, question, tagged_with(key, sheet.parts))
        field = _field(example, random, sheet.choices.get(key, ()))
        if key in sheet.choices and random.random() < (0.8 if example.gold_texts[1:] else 0.15):
            field = replace(field, many=True)
        document = _as_a_file(untagged(sheet.parts, restyling(sheet)), random)
        # A form is also asked as one file of a folder, where its passages are retrieved.
        if field.is_plain and random.random() < _IN_A_FOLDER_SHARE:
            yield _trial(example, request_with(index_of([document], ["scan"]).query(question)))
        else:
            yield _trial(example, requests_on_document([field], document, None)[0])


def on_tables(size: int) -> Iterator[Trial]:
    """Only the examples that keep their lines can be taken apart as a file is."""
    random = Random("trials of tables")
    for example in islice((one for one in (draw_table(random) for _ in count()) if "\n" in one.context), size):
        yield _trial(example, requests_on_document([_field(example, random)], document_of(example.context), None)[0])


def on_rows(size: int) -> Iterator[Trial]:
    random = Random("trials of rows")
    for number in range(size):
        tagged, key, question = row_with_question(random)
        example, [row] = _example(number, question, tagged_with(key, [tagged])), untagged([tagged])
        field = _field(example, random)
        yield _trial(
            example, request_on_row(field, *row.rows)[0] if isinstance(row, Grid) else request_on_line(field, row)
        )


def _as_a_file(parts: Sequence[Part], random: Random) -> ParsedDocument:
    with suppress(FPDFException):  # The built-in fonts lack boxes, and some signs for money.
        if random.random() < _PRINTED_SHARE:
            return extract(as_pdf(parts, random), "form.pdf")
    return document_of(as_text(parts, random))


def _example(number: int, question: str, golds: Sequence[str]) -> Example:
    return Example(id=str(number), question=question, context="", unplaced=tuple(golds))


def _trial(example: Example, request: Request) -> Trial:
    merit = partial(merit_of_a_field, example, request.field)
    return Trial(example=example, request=request, merit=merit)


def _field(example: Example, random: Random, choices: Sequence[str] = ()) -> Field:
    """Often with the type, the choices or the pattern that a user would give it."""
    field = partial(Field, name="", wordings=(example.question,))
    if choices and random.random() < 0.4:
        return field(choices=tuple(choices))
    for kind, words in _WORDS_OF_A_TYPE.items():
        fits = all(values_in(text, kind) for text in example.gold_texts)
        if fits and re.search(words, example.question.lower()) and random.random() < 0.7:
            return field(type=kind)
    if re.search(r"(?i)number|\bid\b|code", example.question) and random.random() < 0.35:
        code = next(iter(example.gold_texts), "000000")
        if _CODE.fullmatch(code):
            return field(pattern=re.sub(r"\d", r"\\d", re.sub("[A-Z]", "[A-Z]", code)))
    return field()
