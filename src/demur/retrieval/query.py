"""A question, with the passages that it is put to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from demur.retrieval.passage import Passage
from demur.retrieval.terms import Term

Regime = Literal["paragraphs", "documents"]
"""Whether a text is read whole or by retrieval. Each has its own calibration."""


@dataclass(frozen=True, slots=True)
class Query:
    question: str
    passages: Sequence[Passage]
    retrieved: bool = False
    strangers: Sequence[str] = ()
    """Names in the question that the passages' documents never mention."""
    rarities: Mapping[Term, float] = field(default_factory=dict)
    """How much each of the question's terms says. Empty where there is no index to tell."""

    @property
    def regime(self) -> Regime:
        return "documents" if self.retrieved else "paragraphs"
