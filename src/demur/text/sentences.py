"""Sentences, with their offsets."""

from functools import lru_cache
from itertools import pairwise

import regex
from sentencex import get_sentence_boundaries

_SURROGATE = regex.compile(r"[\ud800-\udfff]")
_SOFT_BREAK = regex.compile(r"(?<![\r\n][ \t]*)\r?\n(?![ \t]*[\r\n])")
_REACH = 400


def encodable(text: str) -> str:
    """Native libraries refuse lone surrogates. Replacing them one for one keeps every offset."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def trim(text: str, start: int, end: int) -> tuple[int, int]:
    piece = text[start:end]
    start += len(piece) - len(piece.lstrip())
    return start, start + len(piece.strip())


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Every sentence, without the space around it. A single line break ends none."""
    unwrapped = _SOFT_BREAK.sub(lambda match: " " * len(match[0]), text) if "\n" in text else text
    cuts = sorted(
        {0, len(text), *(found["end_index"] for found in get_sentence_boundaries("en", encodable(unwrapped)))}
    )
    spans = (trim(text, start, end) for start, end in pairwise(cuts))
    return [(start, end) for start, end in spans if start < end]


_nearby_sentences = lru_cache(maxsize=64)(sentence_spans)


def sentences_around(text: str, start: int, end: int) -> tuple[int, int]:
    """The whole sentences that hold `text[start:end]`, cut off where they run on for hundreds of characters."""
    low, high = (0, len(text)) if len(text) <= 4 * _REACH else (max(0, start - _REACH), end + _REACH)
    touched = [(low + a, low + b) for a, b in _nearby_sentences(text[low:high]) if low + a < end and low + b > start]
    return (min(start, touched[0][0]), max(end, touched[-1][1])) if touched else (start, end)
