from hypothesis import given
from hypothesis import strategies as st

from demur.text.scripts import unknown_script
from demur.text.sentences import sentence_spans
from demur.text.words import split_words, word_spans

PARTS = st.sampled_from(
    ["word ", "Dr. Who. ", "\n", "\n\n", "\r\n", "😀", "e\u0301", "字" * 700, "long " * 300, " " * 1500]
)


@given(st.lists(PARTS, max_size=12).map("".join))
def test_no_splitter_loses_a_visible_character(text):
    visible = {place for place, character in enumerate(text) if not character.isspace()}
    for split in (word_spans, sentence_spans):
        assert {place for start, end in split(text) for place in range(start, end)} >= visible


def test_abbreviations_and_wrapped_lines_end_no_sentence():
    text = "Dr. Lee joined the U.S. Army in\nspring. She left in May."
    assert [text[a:b] for a, b in sentence_spans(text)] == [
        "Dr. Lee joined the U.S. Army in\nspring.",
        "She left in May.",
    ]


def test_words_keep_their_marks_and_numbers_their_commas():
    assert split_words("Cafe\u0301's 1,000.5 😀字字") == ["Cafe\u0301", "'s", "1,000.5", "😀", "字", "字"]


def test_a_script_is_unknown_only_when_most_letters_are_in_it():
    assert unknown_script("Москва стоит на реке", ["Latin"]) == "Cyrillic"
    assert unknown_script("The Russians call the city Москва", ["Latin"]) is None
