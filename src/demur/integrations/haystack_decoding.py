"""Spans from several texts: scored as Haystack scores them, or one that is certified."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from demur.answering.options import Options
from demur.inference.windows import Window
from demur.integrations.pipeline_decoding import PipelineSettings, windows_as_typed
from demur.readers.answering import answers, warn_of_language
from demur.readers.parts import Parts
from demur.retrieval.documents import Documents
from demur.retrieval.held import Document
from demur.vectors.word_vectors import Floats

_USUAL_ANSWERS_PER_WINDOW = 20


class Candidate(NamedTuple):
    score: float
    text: int
    """Which of the texts it is in."""
    start: int
    end: int


def scored_candidates(
    parts: Parts, question: str, texts: Sequence[str], settings: Mapping[str, Any]
) -> list[Candidate]:
    """A span's score comes from its two logits alone, so it can be compared between texts. Its length is free."""
    scanner, count = parts.finder.scanners()[0], settings["answers_per_seq"] or _USUAL_ANSWERS_PER_WINDOW
    length = min(settings["max_seq_length"], scanner.longest_window)
    layout = PipelineSettings(max_seq_len=length, doc_stride=min(settings["stride"], length // 2))
    warn_of_language(parts, texts[0])

    def windows(number: int) -> Iterator[tuple[int, Window]]:
        return windows_as_typed(scanner, layout, (question, texts[number]))

    def best(window: Window, logits: Floats) -> list[tuple[float, int, int]]:
        firsts, lasts = np.triu_indices(len(window.context))
        sums = logits[0, 1:][firsts] + logits[1, 1:][lasts]
        top = np.argpartition(-sums, count)[:count] if len(sums) > count else np.arange(len(sums))
        scores = 1 / (1 + np.exp(-settings["calibration_factor"] * sums[top].astype(float)))
        starts, ends = window.tokens.starts[window.first + firsts[top]], window.tokens.ends[window.first + lasts[top]]
        return list(zip(scores.tolist(), starts.tolist(), ends.tolist(), strict=True))

    found = [
        Candidate(score, number, start, end)
        for number, results in scanner.run(range(len(texts)), windows, best)
        for _, spans in results
        for score, start, end in spans
        if start < end
    ]
    kept: list[Candidate] = []
    for one in sorted(found, key=lambda one: -one.score):
        limit = settings["overlap_threshold"]
        if len(kept) < settings["top_k"] and (limit is None or all(_overlap(one, other) <= limit for other in kept)):
            kept.append(one)
    return kept


def _overlap(one: Candidate, other: Candidate) -> float:
    """As a share of the shorter."""
    shared = min(one.end, other.end) - max(one.start, other.start) if one.text == other.text else 0
    return max(0, shared) / min(one.end - one.start, other.end - other.start)


def certified_candidates(parts: Parts, question: str, texts: Sequence[str], max_error: float) -> list[Candidate]:
    """The texts are searched again as demur's own documents are, since that is what a rate was certified for."""
    documents = Documents(Document(text, name=str(number)) for number, text in enumerate(texts)) if texts[1:] else None
    [answer] = answers(parts, [(question, documents or texts[0])], Options(max_error=max_error))
    number = int(answer.source or 0)
    return [Candidate(answer.confidence, number, answer.start or 0, answer.end or 0)] if answer else []
