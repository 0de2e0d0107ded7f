"""What is put to a network, and what it finds, before any decision to answer."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from demur.reading.decoding import Span

Regime = Literal["paragraphs", "documents"]
"""Whether a text is read whole or by retrieval. Each has its own calibration."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Passage:
    text: str
    offset: int = 0
    """Where it starts in its page."""
    source: str | None = None
    page: int | None = None
    relevance: float = 1.0
    """Its retrieval score, as a share of the best passage's."""


@dataclass(frozen=True, slots=True)
class Query:
    question: str
    passages: Sequence[Passage]
    retrieved: bool = False

    @property
    def regime(self) -> Regime:
        return "documents" if self.retrieved else "paragraphs"

    def distinct(self, spans: Iterable[Span], count: int) -> list[Span]:
        """The first `count` spans that overlap no earlier one. Passages of one page may overlap too."""
        kept: list[Span] = []
        for span in spans:
            if len(kept) < count and not any(self._overlap(span, other) for other in kept):
                kept.append(span)
        return kept

    def _overlap(self, one: Span, other: Span) -> bool:
        here, there = self.passages[one.passage], self.passages[other.passage]
        shift = here.offset - there.offset
        same_page = (here.source, here.page) == (there.source, there.page)
        return same_page and one.start + shift < other.end and other.start < one.end + shift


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
