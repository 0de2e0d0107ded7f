"""From start and end logits to spans of text."""

import unicodedata
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from demur.inference.windows import Window
from demur.text.words import STOP_WORDS
from demur.vectors.word_vectors import Floats

_TOKENS_PER_WORD = 4
"""Bounds an answer in text that has no spaces to count words by."""
_SPARE_TOKENS = 8
_EDGES_GUESSED = 8
LONGEST_QUOTE = 200
"""In words."""

GUESS = np.dtype([("passage", np.int32), ("start", np.int64), ("end", np.int64), ("odds", np.float64)])
"""A span of any length in one of the passages read, and how many times likelier it is than no answer."""
Guesses = NDArray[np.void]


@dataclass(frozen=True, slots=True, kw_only=True)
class Span:
    """A possible answer, and what its window says about it."""

    start: int
    end: int
    margin: float
    """Log probability, less that of no answer in the same window. Above 0, the reader would answer."""
    log_probability: float
    agreeing: float
    """The probability of all the spans that overlap this one enough to be right if it is."""
    weaker_edge: float
    """The lower of the start's and the end's own margins."""
    entropy: float
    passage: int = 0
    """Which of the passages read it is in. `start` and `end` count from there."""


def log_softmax(logits: Floats) -> Floats:
    shifted = logits - logits.max(axis=-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))


def decode_window(window: Window, logits: Floats, max_words: int, count: int) -> list[Span]:
    """The window's `count` likeliest spans that do not overlap. `logits`: [2, 1 + units], start then end."""
    length = len(window.context)
    if not length:
        return []
    tokens, stretch = window.tokens, window.stretch
    log_p = log_softmax(logits)
    entropy = float(-(np.exp(log_p) * log_p).sum())
    null_start, null_end = log_p[:, 0].tolist()
    start_scores = np.where(tokens.opens[stretch], log_p[0, 1:], -np.inf)
    end_scores = np.where(tokens.closes[stretch], log_p[1, 1:], -np.inf)

    # scores[i, k] is for the span from unit i to unit i + k.
    words = tokens.words[stretch]
    firsts = np.arange(length)[:, None]
    reach = np.searchsorted(words, words + min(max_words, length))[:, None]
    width = min(int((reach - firsts).max()), max_words * _TOKENS_PER_WORD + _SPARE_TOKENS)
    lasts = firsts + np.arange(width)
    scores = np.where(lasts < reach, start_scores[:, None] + end_scores.take(lasts, mode="clip"), -np.inf)
    open_scores = scores.copy()

    spans: list[Span] = []
    while len(spans) < count:
        first, extra = divmod(int(open_scores.argmax()), width)
        score, last = float(open_scores[first, extra]), first + extra
        if score == -np.inf:
            break
        near = slice(max(0, first - width), last + 1)
        shared = np.minimum(lasts[near], last) - np.maximum(firsts[near], first) + 1
        open_scores[near][shared > 0] = -np.inf
        start, end = int(tokens.starts[window.first + first]), int(tokens.ends[window.first + last])
        if spans and _is_leftover(tokens.text[start:end]):
            continue
        half_right = 4 * shared >= lasts[0] + extra + 2
        spans.append(
            Span(
                start=start,
                end=_after_marks(tokens.text, end),
                margin=score - null_start - null_end,
                log_probability=score,
                agreeing=float(np.exp(scores[near][half_right]).sum()),
                weaker_edge=min(float(start_scores[first]) - null_start, float(end_scores[last]) - null_end),
                entropy=entropy,
            )
        )
    return spans


def guesses_in(window: Window, logits: Floats) -> Guesses:
    """Every pair of a likely start and a likely end. Together they show where the network would answer, and how far."""
    tokens, stretch = window.tokens, window.stretch
    margins = np.where([tokens.opens[stretch], tokens.closes[stretch]], logits[:, 1:] - logits[:, :1], -np.inf)
    likeliest = np.argsort(-margins, axis=1, kind="stable")[:, :_EDGES_GUESSED]
    firsts, lasts = (edge.ravel() for edge in np.meshgrid(*likeliest))
    words, sums = tokens.words[stretch], margins[0, firsts] + margins[1, lasts]
    kept = (firsts <= lasts) & (words[lasts] - words[firsts] < LONGEST_QUOTE) & np.isfinite(sums)
    found = np.zeros(kept.sum(), GUESS)
    found["start"], found["end"] = tokens.starts[stretch][firsts[kept]], tokens.ends[stretch][lasts[kept]]
    found["odds"] = np.exp(sums[kept].clip(-100, 100).astype(np.float64))
    return found


def _is_leftover(text: str) -> bool:
    """The "in" before a better answer, or the full stop after it, is no alternative to it."""
    return text in STOP_WORDS or not any(map(str.isalnum, text))


def _after_marks(text: str, end: int) -> int:
    """Some tokenizers leave a word's last accent out of its offsets."""
    while end < len(text) and unicodedata.category(text[end]) == "Mn":
        end += 1
    return end
