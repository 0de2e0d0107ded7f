import os

import pytest
from corpus import BUILDER, LIGHTHOUSE, UNANSWERED, filler

import demur

os.environ["HAYSTACK_TELEMETRY_ENABLED"] = "False"


@pytest.fixture(scope="module")
def pipeline():
    from haystack import Document, Pipeline
    from haystack.components.retrievers.in_memory import InMemoryBM25Retriever
    from haystack.document_stores.in_memory import InMemoryDocumentStore

    from demur.integrations.haystack import ExtractiveReader

    store = InMemoryDocumentStore()
    texts = [filler(10, 1), f"A cover.\f{LIGHTHOUSE}", "The harbour was built by Ada Lund."]
    store.write_documents([Document(content=text, meta={"page_number": 4}) for text in texts])
    built = Pipeline()
    built.add_component("retriever", InMemoryBM25Retriever(store))
    built.add_component("reader", ExtractiveReader("small", top_k=3))
    built.connect("retriever.documents", "reader.documents")
    return built


def answers(pipeline, question, **options):
    return pipeline.run({"retriever": {"query": question}, "reader": {"query": question, **options}})["reader"][
        "answers"
    ]


def test_behind_a_retriever_it_quotes_with_offsets_and_pages_and_survives_yaml(pipeline):
    best, *others = found = answers(pipeline, BUILDER)
    place = best.document_offset
    assert best.data == best.document.content[place.start : place.end] == "Robert Stevenson"
    assert best.meta == {"answer_page_number": 5} and [one.data is None for one in others].count(True) == 1
    assert len(found) == 4 and answers(type(pipeline).loads(pipeline.dumps()), BUILDER) == found
    assert answers(pipeline, BUILDER, score_threshold=best.score) == [best]


def test_with_an_error_rate_there_is_one_answer_or_none(pipeline):
    [sure], [declined] = (answers(pipeline, question, max_error=0.3) for question in (BUILDER, UNANSWERED))
    assert (sure.data, sure.meta["answer_page_number"], declined.data) == ("Robert Stevenson", 5, None)


def test_a_document_without_text_is_passed_over(pipeline):
    from haystack import Document

    reader = pipeline.get_component("reader")
    with pytest.warns(demur.DemurWarning, match="has no text"):
        assert reader.run(BUILDER, [Document(), Document(content=LIGHTHOUSE)])["answers"][0].data == "Robert Stevenson"
    assert reader.run(BUILDER, []) == {"answers": []}
