"""Cutting a tokenized context into overlapping windows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from demur.retrieval.passage import Piece

LONGEST_WINDOW = 4096

Ints = NDArray[np.int64]
Units = Sequence[Any]
"""A text's words for a word network; its token ids for an encoder."""


@dataclass(frozen=True, slots=True)
class Tokens:
    """A tokenized text. Each array has one entry for each unit."""

    text: str
    units: Units
    starts: Ints
    ends: Ints
    words: Ints
    """Which space-separated word the unit is in."""
    opens: NDArray[np.bool_]
    """Whether an answer may begin here."""
    closes: NDArray[np.bool_]


@dataclass(frozen=True, slots=True, kw_only=True)
class WindowSettings:
    length: int = 400
    """Tokens of context for a word network; for an encoder, of the whole sequence with its question."""
    overlap: int = 100
    question: int = 64

    def __post_init__(self) -> None:
        if not (self.question > 0 and 0 <= self.overlap < self.length):
            raise ValueError("a window must be longer than its overlap, and its question at least 1 token long")


@dataclass(frozen=True, slots=True)
class Window:
    """A question and a stretch of context. Position 0 means no answer; position p is unit `first + p - 1`."""

    question: Units
    context: Units
    tokens: Tokens
    first: int

    @property
    def stretch(self) -> slice:
        return slice(self.first, self.first + len(self.context))

    def label(self, start: int, end: int) -> tuple[int, int]:
        """The positions of the characters from `start` to `end`; (0, 0) unless the window holds them all."""
        first = int(np.searchsorted(self.tokens.ends, start, side="right")) - self.first
        last = int(np.searchsorted(self.tokens.starts, end)) - 1 - self.first
        return (first + 1, last + 1) if 0 <= first <= last < len(self.context) else (0, 0)


def confined(tokens: Tokens, pieces: Sequence[Piece]) -> Tokens:
    """Lets an answer begin and end only in the document's own text, and keeps it within one run of that."""
    if not pieces:
        return tokens
    starts, ends, runs = np.array([(piece.start, piece.end, piece.run) for piece in pieces]).T
    own = np.minimum(np.searchsorted(ends, tokens.starts, side="right"), len(pieces) - 1)
    inside = (tokens.starts < ends[own]) & (tokens.ends > starts[own])
    # A piece's edge is a word's edge, even where a tokenizer has joined it to the mark that follows.
    at_end = inside & (tokens.ends >= ends[own])
    words = tokens.words + runs[own] * 2 * LONGEST_WINDOW  # Further apart than any answer is long.
    return replace(tokens, words=words, opens=tokens.opens & inside, closes=tokens.closes & inside | at_end)


def cut_windows(question: Units, tokens: Tokens, room: int, overlap: int) -> Iterator[Window]:
    """Windows of at most `room` units that together cover the text. There is always one."""
    for first in range(0, max(1, len(tokens.units) - overlap), room - overlap):
        yield Window(question, tokens.units[first : first + room], tokens, first)
