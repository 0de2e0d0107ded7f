"""What is asked, and the passages that it is put to. A plain question is a field with one wording."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from demur.answering.field_values import values_for
from demur.answering.fields import Field
from demur.answering.options import require_text
from demur.documents.blocks import ParsedDocument
from demur.retrieval.collection import Collection
from demur.retrieval.index import PASSAGES_READ, Wanted, everything, index_of
from demur.retrieval.passage import Passage
from demur.retrieval.query import Query, Regime
from demur.retrieval.single import query_on_document, query_on_text

_FEWEST_PASSAGES_FOR_A_WORDING = 2


@dataclass(frozen=True, slots=True)
class Request:
    field: Field
    queries: Sequence[Query]
    """One for each wording."""

    @property
    def regime(self) -> Regime:
        return self.queries[0].regime


def request_with(query: Query) -> Request:
    return Request(Field(name="", wordings=(query.question,)), [query])


def request_on(question: object, context: object, source: str | None = None) -> Request:
    """`context` is a text or a `Collection`, in which `source` may name one file."""
    question = require_text(question, "question", "Give a question in words.")
    if isinstance(context, Collection):
        return request_with(context.query(question, source))
    text = require_text(context, "context", "Give the text itself, or demur.Documents(path) for files.")
    return request_with(query_on_text(question, text))


def requests_on_text(fields: Sequence[Field], text: str) -> list[Request]:
    return _requests(fields, [text], lambda question, wanted: query_on_text(question, text, wanted))


def requests_on_document(fields: Sequence[Field], document: ParsedDocument, source: str | None) -> list[Request]:
    index = index_of([document], [source])
    return _requests(
        fields, document.pages, lambda question, wanted: query_on_document(question, document, source, index, wanted)
    )


def as_written_in(pages: Sequence[str], fields: Sequence[Field]) -> list[Field]:
    """With the order of dates and the decimal mark that these pages show."""
    order = mark = None
    if types := {field.type for field in fields} - {"text"}:
        from demur.values import dates, figures  # A plain question does not wait for their patterns.

        order = dates.order_shown_by(pages) if "date" in types else None
        mark = figures.mark_shown_by(pages) if types - {"date"} else None
    return [field.in_document(order, mark) for field in fields]


def _requests(fields: Sequence[Field], pages: Sequence[str], ask: Callable[[str, Wanted], Query]) -> list[Request]:
    requests = []
    for field in as_written_in(pages, fields):
        wordings = list(dict.fromkeys(field.wordings))
        wanted = everything if field.takes_any_text else partial(_holds_a_value, field)
        share = max(_FEWEST_PASSAGES_FOR_A_WORDING, PASSAGES_READ // len(wordings))
        queries = [replace(query := ask(one, wanted), passages=query.passages[:share]) for one in wordings]
        requests.append(Request(field, queries))
    return requests


def _holds_a_value(field: Field, passage: Passage) -> bool:
    return bool(values_for(field, passage.text))
