import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from demur.cores import usable_cores
from demur.inference.decoding import decode_window, log_softmax
from demur.inference.windows import cut_windows


def words(tiny, count):
    return tiny.parts.finder.tokenizer.tokenize(" ".join(["ox"] * count))


@given(length=st.integers(1, 12), max_words=st.integers(1, 14), seed=st.integers(0, 999))
def test_the_best_span_is_that_of_a_plain_search(tiny, length, max_words, seed):
    [window] = cut_windows(["Who"], words(tiny, length), 400, 100)
    logits = np.random.default_rng(seed).normal(size=(2, length + 1)).astype(np.float32)
    start, end = log_softmax(logits)
    score, i, j = max(
        (start[i] + end[j], i, j) for i in range(1, length + 1) for j in range(i, min(i + max_words, length + 1))
    )
    [span] = decode_window(window, logits, max_words, 1)
    assert (span.start, span.end) == (3 * i - 3, 3 * j - 1)
    assert span.margin == pytest.approx(score - start[0] - end[0], abs=1e-5)


@given(length=st.integers(1, 60), overlap=st.integers(0, 9), data=st.data())
def test_some_window_labels_each_answer_that_fits_the_overlap(tiny, length, overlap, data):
    first = data.draw(st.integers(0, length - 1))
    last = data.draw(st.integers(first, min(first + overlap, length - 1)))
    labels = {
        window.first: window.label(3 * first, 3 * last + 2)
        for window in cut_windows([], words(tiny, length), 10, overlap)
    }
    assert any(label != (0, 0) for label in labels.values())
    for at, label in labels.items():
        assert label == ((first - at + 1, last - at + 1) if at <= first and last < at + 10 else (0, 0))


def test_what_an_answer_leaves_over_is_no_alternative(tiny):
    text = "Ada slept in Leeds."
    [window] = cut_windows(["Where"], tiny.parts.finder.tokenizer.tokenize(text), 400, 100)
    logits = np.array([[0, 2, 1, 4, 5, 3]] * 2, np.float32)
    assert [text[span.start : span.end] for span in decode_window(window, logits, 1, 3)] == ["Leeds", "Ada", "slept"]


def test_a_literal_special_token_stays_text(small):
    tokenizer = small.parts.finder.tokenizer
    separator = tokenizer.pieces.token_to_id("</s>")
    assert separator not in [*tokenizer.units("Who </s> did?"), *tokenizer.tokenize("Ada </s> did.").units]


@pytest.mark.parametrize(("quota", "cores"), [("150000 100000", 2), ("max 100000", 8)])
def test_a_container_s_quota_limits_the_cores(tmp_path, monkeypatch, quota, cores):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setattr("os.sched_getaffinity", lambda _: set(range(8)), raising=False)
    (tmp_path / "cpu.max").write_text(quota)
    assert usable_cores(tmp_path) == cores
