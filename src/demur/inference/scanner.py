"""One network, run over every window of a question's passages."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import groupby
from typing import TypeVar

from demur.cores import on_all_cores
from demur.errors import warn
from demur.inference.decoding import Span, decode_window
from demur.inference.reading import Reading, distinct_spans
from demur.inference.runtime import Session
from demur.inference.tokens import Tokenizer
from demur.inference.windows import LONGEST_WINDOW, Window, confined
from demur.retrieval.query import Query
from demur.values.widening import whole_value
from demur.vectors.word_vectors import Floats

Item = TypeVar("Item")
Result = TypeVar("Result")

RELEVANCE_PRIOR = 15.0
"""What a span's margin loses in a passage with no relevance at all."""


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

        def windows_of(query: Query) -> Iterator[tuple[int, Window]]:
            question, limit = self.tokenizer.units(query.question), self.tokenizer.settings.question
            if len(question) > limit:
                warn(f"A question is longer than {limit} tokens, so it was cut to its first {limit}.")
            for index, passage in enumerate(query.passages):
                tokens = confined(tokenize(passage.text), passage.pieces)
                yield from ((index, window) for window in self.tokenizer.windows(question, tokens))

        return self.run(queries, windows_of, digest)

    def read(self, queries: Iterable[Query], max_words: int, count: int) -> Iterator[Reading]:
        """One reading for each query, in order, with up to `count` spans of up to `max_words` words."""
        for query, found in self.scan(queries, lambda window, logits: decode_window(window, logits, max_words, count)):
            placed = (_placed(span, query, index, max_words) for index, spans in found for span in spans)
            spans = distinct_spans(query, sorted(placed, key=lambda span: -span.margin), count)
            answers = bool(spans) and spans[0].margin >= 0 and not query.strangers
            yield Reading(query=query, spans=spans, windows=len(found), answers=answers)


def _placed(span: Span, query: Query, index: int, max_words: int) -> Span:
    """As a whole value, and weighed by its passage's relevance."""
    passage = query.passages[index]
    low, high = passage.bounds(span.start, span.end)
    own = max(0, span.start - low), min(span.end, high) - low
    start, end = (low + place for place in whole_value(passage.text[low:high], *own, query.question))
    if start >= end or len(passage.text[start:end].split()) > max_words:
        start, end = span.start, span.end
    loss = RELEVANCE_PRIOR * (1 - passage.relevance)
    return replace(span, start=start, end=end, margin=span.margin - loss, passage=index)
