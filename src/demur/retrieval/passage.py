"""A passage: what retrieval ranks and a reader reads, and the way back from it to the document's own text."""

import json
from bisect import bisect_left, bisect_right
from typing import Any, NamedTuple

from msgspec import Struct

from demur.documents.blocks import Block
from demur.text.sentences import trim


class Excerpt(Struct, frozen=True, array_like=True):
    """A stretch of a page's text. An answer and its context are cut from one."""

    text: str
    offset: int = 0
    """Where it starts in its page."""
    page: int | None = None
    section: str | None = None
    indivisible: bool = False
    """A row or a heading, which is shown whole."""


class Piece(Struct, frozen=True, array_like=True, gc=False):
    """A part of a passage that is copied from an excerpt."""

    start: int
    end: int
    excerpt: int
    offset: int
    """Where it starts in the excerpt."""
    run: int
    """An answer may reach over the pieces of one run."""


class Vicinity(Struct, frozen=True, kw_only=True):
    """The part of one section, on one page, that a passage stands in. A long quote is cut from one."""

    excerpt: Excerpt
    blocks: dict[int, Block]
    """By their index in the document. The first and the last may reach beyond the excerpt."""
    own: tuple[int, int]
    """Where the passage's own text starts and ends in the page."""
    opens: bool
    """Whether the first block is the section's first."""
    closes: bool


class Print(NamedTuple):
    """How some words of a PDF or a scan are set."""

    page: int | None
    start: int
    end: int
    size: float
    """As a multiple of the page's usual size of type."""
    top: float
    """As a share of the page, as is `left`."""
    left: float


class Passage(Struct, frozen=True, kw_only=True):
    text: str
    pieces: tuple[Piece, ...] = ()
    """Empty for a text that is read as it is."""
    excerpts: tuple[Excerpt, ...] = ()
    body: int = 0
    """Where the text begins that follows the title, the headings and the lead-in."""
    source: str | None = None
    metadata: str = ""
    """Its document's, as JSON, if it has any."""
    relevance: float = 1.0
    """Its retrieval score, as a share of the best passage's."""
    coverage: float = 1.0
    """The share of the question's words that it holds, each weighed by its rarity."""
    off_topic: float = 0.0
    """The same share for those that its whole document lacks."""
    is_opening: bool = False
    """Whether it is read because the document begins with it."""
    vicinities: tuple[Vicinity, ...] = ()
    """Filled in once it is chosen for reading, as are `prints`."""
    prints: tuple[Print, ...] = ()

    def metadata_copy(self) -> dict[str, Any]:
        return json.loads(self.metadata or "{}")

    def locate(self, start: int, end: int) -> tuple[Excerpt, int, int]:
        """The excerpt that `text[start:end]` comes from, and its place there. The span must lie in one run."""
        if not self.pieces:
            return Excerpt(self.text), start, end
        first, last = self._touched(start, end)
        excerpt = self.excerpts[first.excerpt]
        low, high = first.offset + max(0, start - first.start), last.offset + min(end, last.end) - last.start
        return excerpt, *trim(excerpt.text, low, high)

    def bounds(self, start: int, end: int) -> tuple[int, int]:
        """How far a span may be widened: to the edges of the pieces that it touches."""
        first, last = self._touched(start, end) if self.pieces else (None, None)
        return (first.start, last.end) if first and last else (0, len(self.text))

    def _touched(self, start: int, end: int) -> tuple[Piece, Piece]:
        first = self.pieces[bisect_right(self.pieces, start, key=lambda piece: piece.end)]
        return first, self.pieces[bisect_left(self.pieces, end, key=lambda piece: piece.start) - 1]

    def quote(self, start: int, end: int) -> str:
        excerpt, low, high = self.locate(start, end)
        return excerpt.text[low:high]
