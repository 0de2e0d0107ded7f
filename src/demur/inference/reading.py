"""What a network finds, before any decision to answer."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import takewhile

from demur.inference.decoding import Guesses, Span
from demur.retrieval.passage import Passage
from demur.retrieval.query import Query

_Place = tuple[object, int, int]
"""A page, and a start and an end in it."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Reading:
    query: Query
    spans: list[Span]
    """Best first; none overlaps another. Empty if the text has no word."""
    guesses: Guesses = field(compare=False)
    passages: int
    """How many of the query's were read."""
    windows: int
    answers: bool
    """Whether the best span beats no answer."""
    agreement: float = 1.0
    """The share of an ensemble's members that give the best span."""

    def text_of(self, span: Span) -> str:
        return self.query.passages[span.passage].quote(span.start, span.end)

    @property
    def best_text(self) -> str | None:
        """What it says when made to answer."""
        return self.text_of(self.spans[0]) if self.spans else None

    @property
    def prediction(self) -> str | None:
        return self.best_text if self.answers else None


def distinct_spans(query: Query, spans: Iterable[Span], count: int) -> list[Span]:
    """The first `count` spans that overlap no earlier one."""
    kept: list[tuple[Span, _Place]] = []
    for span in takewhile(lambda _: len(kept) < count, spans):
        page, start, end = place = _place_of(query.passages[span.passage], span)
        if not any(page == there and start < high and low < end for _, (there, low, high) in kept):
            kept.append((span, place))
    return [span for span, _ in kept]


def _place_of(passage: Passage, span: Span) -> _Place:
    excerpt, start, end = passage.locate(span.start, span.end)
    return (passage.source, excerpt.page), excerpt.offset + start, excerpt.offset + end
