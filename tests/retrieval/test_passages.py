import numpy as np
from builders import read_as
from corpus import filler
from hypothesis import given
from hypothesis import strategies as st

from demur.documents.extraction import extract
from demur.documents.formats.plain import document_of
from demur.inference.decoding import decode_window
from demur.inference.windows import confined
from demur.retrieval.cutting import LONGEST, passages_of, whole_passage

PLAIN = ["word ", "Dr. Who. ", "\n", "\n\n", "\r\n", "😀", "e\u0301", "字" * 700, "long " * 300, " " * 1500]
PLAIN += ["\n\nA heading\n\n", "\n- item", "\n\na | b | c\nd | e | f\n\n", "\nKey: value"]
MARKED = ["<h1>Top (A)</h1>", "<h2>Under</h2>", "<p>Take these:", "<ul><li>one<li>two</ul>", "<dt>-v<dd>Loud</dd>"]
MARKED += ["<table><tr><th>Boat<th>Top speed<tr><td>Tern (old)<td>14 kn<tr><td><td>-2</table>", "<p>" + "Go on. " * 250]


def joined(parts):
    return st.lists(st.sampled_from(parts), min_size=1, max_size=10).map("".join)


@given(joined(PLAIN))
def test_passages_lose_no_word_and_stay_short(text):
    document = document_of(text)
    passages = passages_of(document) if document.blocks else []
    quoted = {
        place
        for passage in passages
        for piece in passage.pieces
        for start in [passage.excerpts[piece.excerpt].offset + piece.offset]
        for place in range(start, start + piece.end - piece.start)
    }
    assert quoted >= {place for place, character in enumerate(text) if not character.isspace() and character != "|"}
    assert all(len(passage.text) < 4 * LONGEST for passage in passages)


@given(markup=joined(MARKED), seed=st.integers(0, 99))
def test_whatever_a_network_says_the_answer_is_the_document_s_own_text(shipped, markup, seed):
    document, random = (
        extract(f"<title>Not in the text</title>{markup}".encode(), "a.html"),
        np.random.default_rng(seed),
    )
    tokenizer = shipped.parts.finder.tokenizer
    for passage in [*passages_of(document), whole_passage(document)]:
        window = next(
            tokenizer.windows(tokenizer.units("Why?"), confined(tokenizer.tokenize(passage.text), passage.pieces))
        )
        for span in decode_window(window, random.normal(size=(2, 1 + len(window.context))), 30, 5):
            excerpt, start, end = passage.locate(span.start, span.end)
            quote = document.pages[0][excerpt.offset + start : excerpt.offset + end]
            assert quote == passage.quote(span.start, span.end) != "" and "|" not in quote
            assert [*filter(str.isalnum, quote)] == [*filter(str.isalnum, passage.text[span.start : span.end])]


def test_a_passage_inside_a_long_list_opens_with_its_place_and_its_lead_in():
    items = "".join(f"- {sentence}\n" for sentence in filler(40).replace("\n\n", " ").split(". "))
    passages = read_as(f"# Walks\n\n## Sundays\n\nIt rained. These were seen:\n\n{items}", "a.md")
    assert len(passages) > 1 and all("These were seen: " in text for text in passages)
    assert all(text.startswith("Walks. Sundays. ") for text in passages)


def test_a_file_without_a_title_is_known_by_its_name():
    [passage] = passages_of(document_of("It holds 40 litres."), "docs/tern_fuel-tank.txt")
    assert passage.text == "tern fuel tank. It holds 40 litres."
