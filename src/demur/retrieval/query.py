"""A question, with the passages that it is put to."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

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
