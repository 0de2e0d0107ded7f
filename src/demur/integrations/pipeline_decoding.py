"""Windows and scores as transformers 4.57 has them, which differ from demur's own in many small ways.

It limits answers by tokens, adds up the scores of answers with one text, and compares windows by probability.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import tee
from numbers import Integral
from typing import TypedDict

import numpy as np

from demur.errors import DemurError, warn
from demur.inference.decoding import log_softmax
from demur.inference.scanner import Scanner
from demur.inference.windows import Window, cut_windows
from demur.readers.answering import warn_of_language
from demur.readers.reader import Reader
from demur.vectors.word_vectors import Floats


class Result(TypedDict):
    score: float
    start: int
    end: int
    answer: str


@dataclass(frozen=True, kw_only=True)
class PipelineSettings:
    top_k: int = 1
    doc_stride: int | None = None
    max_answer_len: int = 15
    max_seq_len: int | None = None
    max_question_len: int = 64
    handle_impossible_answer: bool = False
    align_to_words: bool = True

    def __post_init__(self) -> None:
        for name in ("top_k", "doc_stride", "max_answer_len", "max_seq_len", "max_question_len"):
            value, least = getattr(self, name), int(name != "doc_stride")
            if value is not None and not (isinstance(value, Integral) and int(value) >= least):
                raise DemurError(f"{name} is {value!r}. Give a whole number, at least {least}.")


def pipeline_results(
    reader: Reader, pairs: Iterable[tuple[str, str]], settings: PipelineSettings
) -> Iterator[list[Result]]:
    def checked(pair: tuple[str, str]) -> tuple[str, str]:
        warn_of_language(reader.parts, pair[1])
        return pair

    finder = reader.parts.finder
    copies = zip(finder.scanners(), tee(map(checked, pairs), len(finder.scanners())), strict=True)
    for found in zip(*(_results(scanner, copy, settings) for scanner, copy in copies), strict=True):
        yield found[finder.choose([results[0]["answer"] if results else None for results in found])]


def _results(scanner: Scanner, pairs: Iterable[tuple[str, str]], settings: PipelineSettings) -> Iterator[list[Result]]:
    for _, found in scanner.run(pairs, partial(windows_as_typed, scanner, settings), partial(_candidates, settings)):
        merged: dict[str, Result] = {}
        for result in (result for _, (results, _) in found for result in results):
            if (earlier := merged.setdefault(result["answer"].lower(), result)) is not result:
                earlier["score"] += result["score"]
        null = Result(score=min(score for _, (_, score) in found), start=0, end=0, answer="")
        results = [*merged.values(), *[null] * settings.handle_impossible_answer]
        yield sorted(results, key=lambda result: -result["score"])[: settings.top_k]


def windows_as_typed(
    scanner: Scanner, settings: PipelineSettings, pair: tuple[str, str]
) -> Iterator[tuple[int, Window]]:
    tokenizer = scanner.tokenizer
    length = settings.max_seq_len or min(384, scanner.longest_window)
    if length > scanner.longest_window:
        raise DemurError(f"max_seq_len is {length}, and this model reads up to {scanner.longest_window}. Lower it.")
    question, tokens = tokenizer.as_typed(pair[0]).units, tokenizer.as_typed(pair[1])
    if len(question) > settings.max_question_len:
        warn(f"A question is longer than max_question_len, so it was cut to {settings.max_question_len} tokens.")
        question = question[: settings.max_question_len]
    room = tokenizer.room(len(question)) + length - tokenizer.settings.length
    stride = min(length // 2, 128) if settings.doc_stride is None else settings.doc_stride
    if stride > length or (stride >= room and len(tokens.units) > room):
        raise DemurError(
            f"doc_stride is {stride}, and a window has room for {room} tokens. Lower it, or raise max_seq_len."
        )
    return ((0, window) for window in cut_windows(question, tokens, room, stride if stride < room else 0))


def _candidates(settings: PipelineSettings, window: Window, logits: Floats) -> tuple[list[Result], float]:
    """The window's best spans, and its score for no answer."""
    starts, ends = np.exp(log_softmax(logits))
    tokens, length = window.tokens, len(window.context)
    lasts = np.arange(length)[:, None] + np.arange(min(settings.max_answer_len, length))
    scores = np.where(lasts < length, starts[1:, None] * ends[1:].take(lasts, mode="clip"), -1).ravel()
    count = min(settings.top_k * 2 + 10 if settings.align_to_words else settings.top_k, int((scores >= 0).sum()))
    best = np.argpartition(-scores, count - 1)[:count] if count else np.zeros(0, int)
    words, results = tokens.words[window.stretch], []
    for index in best[np.argsort(-scores[best], kind="stable")]:
        first, last = index // lasts.shape[1], lasts.flat[index]
        if settings.align_to_words:
            first, last = np.searchsorted(words, words[first]), np.searchsorted(words, words[last], "right") - 1
        start, end = int(tokens.starts[window.first + first]), int(tokens.ends[window.first + last])
        results.append(Result(score=float(scores[index]), start=start, end=end, answer=tokens.text[start:end]))
    return results, float(starts[0] * ends[0])
