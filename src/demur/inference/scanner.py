"""One network, run over every window of a question's passages."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import groupby
from typing import TypeVar

import numpy as np

from demur.cores import on_all_cores
from demur.errors import warn
from demur.inference.decoding import Guesses, Span, decode_window, guesses_in
from demur.inference.reading import Reading, distinct_spans
from demur.inference.runtime import Session
from demur.inference.tokens import Tokenizer
from demur.inference.windows import LONGEST_WINDOW, Tokens, Window, confined
from demur.retrieval.history import is_history
from demur.retrieval.query import Query
from demur.text.sentences import sentence_spans
from demur.values.widening import whole_value
from demur.vectors.word_vectors import Floats

Item = TypeVar("Item")
Result = TypeVar("Result")
Tokenize = Callable[[str], Tokens]

PASSAGES_AT_ONCE = 2
SURE = 6.0
"""Once a span is this far ahead of no answer, in log odds, the less relevant passages are left unread."""


class Scanner:
    def __init__(self, tokenizer: Tokenizer, session: Session, longest_window: int = LONGEST_WINDOW) -> None:
        self.tokenizer, self.session, self.longest_window = tokenizer, session, longest_window

    def scanners(self) -> list["Scanner"]:
        """With `choose`, this lets one network stand wherever an ensemble may."""
        return [self]

    def choose(self, answers: Sequence[str | None]) -> int:
        return 0

    def logits(self, window: Window) -> Floats:
        """[2, 1 + context length]"""
        return self.session.run(self.tokenizer.arrays([window]))

    def run(
        self,
        items: Iterable[Item],
        windows_of: Callable[[Item], Iterable[tuple[int, Window]]],
        digest: Callable[[Window, Floats], Result],
    ) -> Iterator[tuple[Item, list[tuple[int, Result]]]]:
        """Each item with, for each of its windows, the passage's number and what `digest` makes of the logits."""

        def work(task: tuple[int, Item, int, Window]) -> tuple[int, Item, int, Result]:
            number, item, index, window = task
            return number, item, index, digest(window, self.logits(window))

        tasks = ((number, item, *placed) for number, item in enumerate(items) for placed in windows_of(item))
        for _, group in groupby(on_all_cores(work, tasks), key=lambda done: done[0]):
            results = list(group)
            yield results[0][1], [(index, result) for _, _, index, result in results]

    def scan(
        self, queries: Iterable[Query], digest: Callable[[Window, Floats], Result]
    ) -> Iterator[tuple[Query, list[tuple[int, Result]]]]:
        tokenize = lru_cache(maxsize=8)(self.tokenizer.tokenize)
        return self.run(queries, lambda query: self._windows(query, range(len(query.passages)), tokenize), digest)

    def read(self, asked: Iterable[tuple[Query, int]], max_words: int) -> Iterator[Reading]:
        """One reading for each query, in order, with so many spans for each passage, of up to `max_words` words."""
        tokenize = lru_cache(maxsize=8)(self.tokenizer.tokenize)
        return on_all_cores(lambda one: self._read(*one, max_words, tokenize), map(self._checked, asked))

    def _checked(self, asked: tuple[Query, int]) -> tuple[Query, int]:
        if len(self.tokenizer.units(asked[0].question)) > (limit := self.tokenizer.settings.question):
            warn(f"A question is longer than {limit} tokens, so it was cut to fit.")
        return asked

    def _without_preamble(self, question: str) -> str:
        """People tell their story first. Of a question that is too long, the sentences before the last "?" go first."""
        limit, end = self.tokenizer.settings.question, question.rfind("?") + 1
        if not end or len(question) <= limit or len(self.tokenizer.units(question)) <= limit:
            return question
        *earlier, kept = (question[start:end] for start, _ in sentence_spans(question[:end])[-limit:])
        return next((text for text in earlier if len(self.tokenizer.units(text)) <= limit), kept)

    def _windows(self, query: Query, numbers: range, tokenize: Tokenize) -> Iterator[tuple[int, Window]]:
        question = self.tokenizer.units(self._without_preamble(query.question))
        for number in numbers:
            tokens = confined(tokenize(query.passages[number].text), query.passages[number].pieces)
            yield from ((number, window) for window in self.tokenizer.windows(question, tokens))

    def _read(self, query: Query, count: int, max_words: int, tokenize: Tokenize) -> Reading:
        def decoded(task: tuple[int, Window]) -> tuple[list[Span], Guesses]:
            number, window = task
            guesses = guesses_in(window, logits := self.logits(window))
            guesses["passage"] = number
            spans = decode_window(window, logits, max_words, count)
            widened = [_whole(span, query, number, max_words) for span in spans]
            for span, whole in zip(spans, widened, strict=True):  # To point at a part of a value is to point at it.
                same = (guesses["start"] == span.start) & (guesses["end"] == span.end)
                guesses["start"][same], guesses["end"][same] = whole.start, whole.end
            return widened, guesses

        found, read, total = list[tuple[list[Span], Guesses]](), 0, len(query.passages)
        least = max((count for count, one in enumerate(query.passages, 1) if one.is_opening), default=0)
        while read < least or (read < total and not any(_is_enough(one, query) for own, _ in found for one in own)):
            numbers = range(read, read := min(total, read + PASSAGES_AT_ONCE))
            found += on_all_cores(decoded, self._windows(query, numbers, tokenize))
        ranked = sorted((span for spans, _ in found for span in spans), key=lambda span: -span.margin)
        return Reading(
            query=query,
            spans=distinct_spans(query, ranked, count * read),
            guesses=np.concatenate([guesses for _, guesses in found]),
            passages=read,
            windows=len(found),
            answers=bool(ranked) and ranked[0].margin >= 0,
        )


def _is_enough(span: Span, query: Query) -> bool:
    """However sure a changelog sounds, the manual may know better."""
    return span.margin >= SURE and not is_history(query.passages[span.passage])


def _whole(span: Span, query: Query, number: int, max_words: int) -> Span:
    """Widened to a whole value."""
    passage = query.passages[number]
    low, high = passage.bounds(span.start, span.end)
    own = max(0, span.start - low), min(span.end, high) - low
    start, end = (low + place for place in whole_value(passage.text[low:high], *own, query.question))
    if start >= end or len(passage.text[start:end].split()) > max_words:
        start, end = span.start, span.end
    return replace(span, start=start, end=end, passage=number)
