"""A quote that might be the answer."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from demur.retrieval.passage import Excerpt, Passage
from demur.values.found import Found

Kind = Literal["phrase", "sentence", "list", "code", "section"]
KINDS_WITH_LINES = ("list", "code", "section")
Page = tuple[str | None, int | None]
"""A source, and a page of it."""


@dataclass(slots=True, kw_only=True)
class Candidate:
    passage: Passage
    """The one whose reading led to it. A long quote may reach beyond it."""
    excerpt: Excerpt
    start: int
    """In the page, as is `end`."""
    end: int
    kind: Kind = "phrase"
    traits: Mapping[str, float] = field(default_factory=dict)
    """The features that only its proposer knows."""
    found: Found | None = None
    """Its value, for a field with a type."""
    given_as: "Candidate | None" = None
    """What is given if it is chosen, where that is more: one of several ticks stands for them all."""

    @property
    def text(self) -> str:
        return self.excerpt.text[self.start - self.excerpt.offset : self.end - self.excerpt.offset]

    @property
    def page(self) -> Page:
        return self.passage.source, self.excerpt.page

    def overlaps(self, other: "Candidate") -> bool:
        return self.page == other.page and self.start < other.end and other.start < self.end


def candidate_in(
    passage: Passage, start: int, end: int, traits: Mapping[str, float], found: Found | None = None
) -> Candidate:
    """From a place in the passage's text."""
    excerpt, low, high = passage.locate(start, end)
    traits = {**traits, "in the place": float(start < passage.body)}
    return Candidate(
        passage=passage,
        excerpt=excerpt,
        start=excerpt.offset + low,
        end=excerpt.offset + high,
        traits=traits,
        found=found,
    )
