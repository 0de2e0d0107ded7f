"""A question that is put to one text or one document. A short one is read whole."""

from functools import lru_cache

from demur.documents.blocks import ParsedDocument
from demur.documents.formats.plain import document_of
from demur.retrieval.cutting import whole_passage
from demur.retrieval.index import Index, Wanted, everything, index_of
from demur.retrieval.passage import Passage
from demur.retrieval.query import Query
from demur.retrieval.questions import without_greetings
from demur.retrieval.vicinity import in_its_place

LONGEST_PARAGRAPH = 4500
"""In characters. A text up to this length is read whole; a longer one is a document."""


def query_on_document(
    question: str, document: ParsedDocument, source: str | None, index: Index, wanted: Wanted = everything
) -> Query:
    """`index` is that of this document alone."""
    if sum(map(len, document.pages)) > LONGEST_PARAGRAPH:
        return index.query_on_one(question, source, wanted)
    return Query(index.understood(question), [in_its_place(whole_passage(document, source), document)])


def query_on_text(question: str, text: str, wanted: Wanted = everything) -> Query:
    if len(text) <= LONGEST_PARAGRAPH:
        return Query(without_greetings(question), [Passage(text=text)])
    return _index_of_text(text).query_on_one(question, None, wanted)


@lru_cache(maxsize=2)
def _index_of_text(text: str) -> Index:
    return index_of([document_of(text)])
