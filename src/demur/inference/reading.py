"""What a network finds, before any decision to answer."""

from collections.abc import Iterable
from dataclasses import dataclass

from demur.inference.decoding import Span
from demur.retrieval.query import Query


@dataclass(frozen=True, slots=True, kw_only=True)
class Reading:
    query: Query
    spans: list[Span]
    """Best first; none overlaps another. Empty if the text has no word."""
    windows: int
    answers: bool
    """Whether the best span beats no answer."""
    agreement: float = 1.0
    """The share of an ensemble's members that give the best span."""

    def text_of(self, span: Span) -> str:
        return self.query.passages[span.passage].text[span.start : span.end]

    @property
    def best_text(self) -> str | None:
        """What it says when made to answer."""
        return self.text_of(self.spans[0]) if self.spans else None

    @property
    def prediction(self) -> str | None:
        return self.best_text if self.answers else None


def distinct_spans(query: Query, spans: Iterable[Span], count: int) -> list[Span]:
    """The first `count` spans that overlap no earlier one. Passages of one page may overlap too."""
    kept: list[Span] = []
    for span in spans:
        if len(kept) < count and not any(_overlap(query, span, other) for other in kept):
            kept.append(span)
    return kept


def _overlap(query: Query, one: Span, other: Span) -> bool:
    here, there = query.passages[one.passage], query.passages[other.passage]
    shift = here.offset - there.offset
    same_page = (here.source, here.page) == (there.source, there.page)
    return same_page and one.start + shift < other.end and other.start < one.end + shift
