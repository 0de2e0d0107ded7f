import datetime
import io
import os
import pickle
import sqlite3
from pathlib import Path

import pytest
from builders import lines, pdf_file
from scripted import scripted

import demur
from demur import DemurError, Document, Documents

QUESTION = "When does the shop open?"


@pytest.fixture
def reader():
    return scripted({r"\d+ am": 9})


@pytest.fixture
def shops():
    chunks = [
        Document(
            f"Notes\r\n\r\nThe shop opens at {shop + 5} am.", f"chunk-{shop}", {"shop": shop, "tags": [f"t{shop % 2}"]}
        )
        for shop in (3, 1, 2)
    ]
    flyer = Document(pdf_file(lines(["The shop opens at 11 am, and sells diesel."])), "web/flyer.pdf", {"shop": True})
    return Documents(chunks, flyer)


def test_answers_rows_and_hits_carry_the_name_and_the_metadata(reader, shops):
    answer = reader.ask(QUESTION, shops.where(shop=2))
    assert (answer.text, answer.source, answer.metadata) == ("7 am", "chunk-2", {"shop": 2, "tags": ["t0"]})
    assert "Notes\r\n\r\nThe shop opens at 7 am."[answer.start : answer.end] == "7 am"
    answer.metadata.clear()
    rows = reader.extract({"opens": QUESTION}, shops)
    assert [(row["metadata"]["shop"], row["answer"]) for row in rows] == [
        (3, "8 am"),
        (1, "6 am"),
        (2, "7 am"),
        (True, "11 am"),
    ]
    assert {hit.source: hit.metadata["shop"] for hit in reader.search(QUESTION, shops)} == {
        row["source"]: row["metadata"]["shop"] for row in rows
    }


@pytest.mark.parametrize(
    ("conditions", "sources"),
    [
        ({"shop": 1}, {"chunk-1"}),
        ({"shop": [2, 3, 9]}, {"chunk-2", "chunk-3"}),
        ({"tags": "t1"}, {"chunk-1", "chunk-3"}),
        ({"tags": "t1", "source": "*3"}, {"chunk-3"}),
        ({"source": "flyer*"}, {"web/flyer.pdf"}),
        ({"source": ["web", "chunk-2"]}, {"web/flyer.pdf", "chunk-2"}),
    ],
)
@pytest.mark.parametrize("question", [QUESTION, "Any diesel?", "zzz"])
def test_nothing_outside_a_filter_is_ever_given(reader, shops, conditions, sources, question):
    some = pickle.loads(pickle.dumps(shops.where(**conditions)))
    answer = reader.ask(question, some, top_k=9)
    given = {one.source for one in (answer.closest or answer, *answer.alternatives, *reader.search(question, some))}
    assert given <= sources == {row["source"] for row in reader.extract({"opens": question}, some)}
    with pytest.raises(DemurError, match="not among"):
        some.text(min({"chunk-1", "chunk-2"} - sources))


def test_files_mix_with_them_and_only_files_are_cached(reader, tmp_path, monkeypatch):
    monkeypatch.setenv("DEMUR_CACHE", str(tmp_path / "cache"))
    secret = Document("The shop opens at 4 am. " * 400, "secret")
    assert reader.ask(QUESTION, Documents(secret)).text == "4 am" and not (tmp_path / "cache").exists()
    (file := tmp_path / "wren.txt").write_text("The shop opens at 9 am.")
    both = Documents(file, secret)
    answer = reader.ask(QUESTION, both.where(source="wren*"))
    assert (answer.text, answer.metadata) == ("9 am", {})
    assert sqlite3.connect(Path(os.environ["DEMUR_CACHE"], "store.sqlite")).execute(
        "SELECT count(*) FROM entries"
    ).fetchone() == (1,)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Document("Text."), "needs a name"),
        (lambda: Documents(Document("A.", "a"), Document("B.", "a")), "named 'a'"),
        (lambda: Document(b"\x00\x01", "a.bin"), "suffix tells the kind"),
        (lambda: Document(b"%PDF-1.7", "lease"), "suffix tells the kind"),
        (lambda: Document(io.BytesIO(b"A."), "a.txt"), "is a BytesIO"),
        (lambda: Document("A.", "a", {"day": datetime.date.today()}), "no JSON object"),
        (lambda: Document("A.", "a", {"a": {1: 2}}), "a key is no text"),
        (lambda: Document("A.", "a", ["tag"]), "it is a list"),
        (lambda: Documents(io.BytesIO(b"A.")), "BytesIO where a path belongs"),
        (lambda: Documents({"text": "A."}), "dict where a path belongs"),
        (lambda: Documents([b"A."]), "bytes where a path belongs"),
        (lambda: Documents(Document(" ", "a")), "a holds no text"),
        (lambda: Documents(Document("A.", "a", {"shop": 5})).where(shop="5"), 'has shop="5"'),
        (lambda: Documents(Document("A.", "a")).where(shop=len), "Give a value"),
    ],
)
def test_bad_input_is_named(make, cause):
    with pytest.raises(demur.DemurError, match=cause):
        make()
