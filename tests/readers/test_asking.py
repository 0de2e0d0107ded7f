import itertools
import math
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest
from corpus import BUILDER, LIGHTHOUSE, UNANSWERED, filler
from hypothesis import given, settings
from hypothesis import strategies as st
from scripted import scripted

import demur

AWKWARD = st.lists(
    st.sampled_from(
        ["Ada", "built", "😀", "e\u0301", "\r\n", "   ", " ", "東京", "[SEP]", "</s>", "1889.", "\ud83d", "\x00"]
    ),
    min_size=1,
    max_size=12,
).map("".join)


def test_a_shipped_reader_answers_one_question_and_declines_another(shipped):
    answer, declined = shipped.ask_many([(BUILDER, LIGHTHOUSE), (UNANSWERED, LIGHTHOUSE)], max_error=0.2)
    assert answer.text == LIGHTHOUSE[answer.start : answer.end] == "Robert Stevenson"
    assert "The lighthouse was built" in answer.context
    assert (declined.text, declined.start, declined.end, declined.context) == (None,) * 4
    assert 0 <= declined.confidence < 0.5 < answer.confidence <= 1


@pytest.mark.filterwarnings("ignore::demur.DemurWarning")
@settings(max_examples=25)
@given(text=AWKWARD.filter(str.strip))
def test_answers_are_slices_of_the_text_and_do_not_overlap(shipped, text):
    answer = shipped.ask("Who built it?", text, top_k=5)
    found = sorted((one for one in (answer, *answer.alternatives) if one.text is not None), key=lambda one: one.start)
    assert all(text[one.start : one.end] == one.text == one.text.strip() != "" for one in found)
    assert all(one.end <= following.start for one, following in itertools.pairwise(found))


def test_an_answer_is_the_same_alone_in_a_batch_in_any_order_and_on_any_thread(shipped, monkeypatch):
    monkeypatch.setattr("demur.cores.usable_cores", lambda: 3)
    pairs = [(BUILDER, LIGHTHOUSE), ("Who walked?", filler(3)), ("How high is the tower?", LIGHTHOUSE[300:])]
    alone = [shipped.ask(*pair, top_k=2) for pair in pairs]
    assert shipped.ask_many(iter(pairs), top_k=2) == alone == shipped.ask_many(pairs[::-1], top_k=2)[::-1]
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda pair: shipped.ask(*pair, top_k=2), pairs)) == alone
    assert shipped.ask_many([]) == []


def test_layout_does_not_change_an_answer(shipped):
    wrapped = LIGHTHOUSE.replace(" the ", "\r\nthe   ")
    plain, laid_out = shipped.ask(BUILDER, LIGHTHOUSE), shipped.ask(BUILDER, wrapped)
    assert laid_out.text == plain.text == wrapped[laid_out.start : laid_out.end]


def test_max_answer_words_bounds_every_answer(shipped):
    answer = shipped.ask(BUILDER, LIGHTHOUSE, top_k=6, max_answer_words=1)
    assert [len(one.text.split()) for one in answer.alternatives] == [1] * 5


@pytest.mark.parametrize("sentences", [70, 200])
def test_an_answer_is_found_at_the_end_of_a_long_text(shipped, sentences):
    text = f"{filler(sentences)}\n\n{LIGHTHOUSE}"
    answer = shipped.ask(BUILDER, text)
    assert (answer.text, answer.start) == ("Robert Stevenson", text.index("Robert Stevenson"))


@pytest.mark.parametrize("piece", ["x", "tower ", "a,"])
def test_memory_does_not_grow_faster_than_a_text_without_sentences(tiny, piece):
    peaks = []
    for characters in (6_000, 6_000, 36_000):  # The first fills the caches.
        tracemalloc.start()
        assert math.isfinite(tiny.ask("Who built it?", piece * (characters // len(piece)) + str(len(peaks))).confidence)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 6 * peaks[1]


def test_a_question_after_a_long_story_is_still_asked():
    reader = scripted({"Robert Stevenson": 9})
    with pytest.warns(demur.DemurWarning, match="was cut"):
        reader.ask(f"{'We went for a long walk last week, and it rained. ' * 9}{BUILDER}", LIGHTHOUSE)
    [window], own = reader.parts.finder.windows, list(reader.parts.finder.tokenizer.units(BUILDER))
    assert list(window.question[-len(own) :]) == own


def test_a_long_question_is_cut_with_a_warning(shipped):
    with pytest.warns(demur.DemurWarning, match="was cut"):
        answer = shipped.ask(BUILDER + " really" * 400, LIGHTHOUSE)
    with pytest.warns(demur.DemurWarning):
        assert answer.start == shipped.ask(BUILDER + " really" * 100, LIGHTHOUSE).start


def test_a_script_that_the_reader_never_saw_gets_a_warning(shipped):
    with pytest.warns(demur.DemurWarning, match="Cyrillic"):
        shipped.ask("Кто построил маяк?", "Маяк построил Роберт Стивенсон в начале девятнадцатого века.")


@pytest.mark.parametrize(
    ("question", "context", "options", "cause"),
    [
        (" ", "Ada.", {}, "question is empty"),
        ("Who?", "\n", {}, "context is empty"),
        ("Who?", b"Ada.", {}, "bytes, not a str"),
        ("Who?", "Ada.", {"top_k": 0}, "top_k is 0"),
        ("Who?", "Ada.", {"max_error": 10}, "between 0 and 1"),
        ("Who?", "Ada.", {"max_error": math.nan}, "between 0 and 1"),
        ("Who?", "Ada.", {"max_answer_words": 0}, "at least 1"),
    ],
)
def test_bad_arguments_are_refused(tiny, question, context, options, cause):
    with pytest.raises(demur.DemurError, match=cause):
        tiny.ask(question, context, **options)
