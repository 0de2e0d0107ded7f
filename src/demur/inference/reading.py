"""What a network finds, before any decision to answer."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from demur.inference.decoding import Guesses, Span
from demur.retrieval.query import Query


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
    kept: list[Span] = []
    for span in spans:
        if len(kept) < count and not any(_repeats(query, span, other) for other in kept):
            kept.append(span)
    return kept


def _repeats(query: Query, one: Span, other: Span) -> bool:
    passages = query.passages[one.passage], query.passages[other.passage]
    (here, start, end), (there, other_start, other_end) = (
        passage.locate(span.start, span.end) for passage, span in zip(passages, (one, other), strict=True)
    )
    same_page = (passages[0].source, here.page) == (passages[1].source, there.page)
    shift = here.offset - there.offset
    return same_page and start + shift < other_end and other_start < end + shift
