"""A question, with the passages that it is put to."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from demur.retrieval.passage import Passage

Regime = Literal["paragraphs", "documents"]
"""Whether a text is read whole or by retrieval. Each has its own calibration."""


@dataclass(frozen=True, slots=True)
class Query:
    question: str
    passages: Sequence[Passage]
    retrieved: bool = False
    strangers: Sequence[str] = ()
    """Names in the question that the passages' documents never mention. Then they cannot answer it."""

    @property
    def regime(self) -> Regime:
        return "documents" if self.retrieved else "paragraphs"
