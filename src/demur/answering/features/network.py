"""What the network's guesses say about each candidate."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from demur.answering.candidate import Candidate, Page
from demur.inference.reading import Reading
from demur.retrieval.passage import Passage

Column = NDArray[np.float64]

_LEAST_SHARE = 1e-4
_LARGEST_LOG_ODDS = 16.0
_NEAR = 5
"""In characters: room for a step's number, or a closing mark."""


class Places(NamedTuple):
    """Stretches of text on one long line, on which the pages lie far apart."""

    starts: NDArray[np.int64]
    ends: NDArray[np.int64]

    @property
    def lengths(self) -> NDArray[np.int64]:
        return np.maximum(1, self.ends - self.starts)

    def shared_with(self, others: "Places") -> NDArray[np.int64]:
        """[these, others]: in characters."""
        return (np.minimum(self.ends[:, None], others.ends) - np.maximum(self.starts[:, None], others.starts)).clip(0)


class Line:
    def __init__(self) -> None:
        self._pages: dict[Page, int] = {}

    def origin(self, page: Page) -> int:
        return self._pages.setdefault(page, len(self._pages)) << 40

    def places(self, candidates: Sequence[Candidate]) -> Places:
        edges = np.array([(self.origin(one.page), one.start, one.end) for one in candidates], np.int64).reshape(-1, 3)
        return Places(edges[:, 0] + edges[:, 1], edges[:, 0] + edges[:, 2])

    def from_passage(self, passage: Passage, offsets: NDArray[np.int64]) -> NDArray[np.int64]:
        if not passage.pieces:
            return offsets + self.origin((passage.source, None))
        excerpts = [passage.excerpts[piece.excerpt] for piece in passage.pieces]
        shifts = [
            self.origin((passage.source, excerpt.page)) + excerpt.offset + piece.offset - piece.start
            for piece, excerpt in zip(passage.pieces, excerpts, strict=True)
        ]
        return offsets + np.take(shifts, np.searchsorted([one.end for one in passage.pieces], offsets), mode="clip")


def network_features(reading: Reading, candidates: Sequence[Candidate]) -> dict[str, Column]:
    guesses, passages, line = reading.guesses, reading.query.passages, Line()
    ours, theirs, odds = (
        line.places(candidates),
        Places(guesses["start"].copy(), guesses["end"].copy()),
        guesses["odds"],
    )
    for number in range(reading.passages):
        own = guesses["passage"] == number
        theirs.starts[own] = line.from_passage(passages[number], theirs.starts[own] + 1) - 1
        theirs.ends[own] = line.from_passage(passages[number], theirs.ends[own])
    numbers = {id(passage): number for number, passage in enumerate(passages)}
    homes = np.array([numbers[id(one.passage)] for one in candidates])
    totals = np.bincount(guesses["passage"], odds, len(passages)) + np.exp(-_LARGEST_LOG_ODDS)
    log_lengths = np.bincount(guesses["passage"], odds * np.log(theirs.lengths), len(passages)) / totals

    shared = ours.shared_with(theirs)
    f1 = 2 * shared / (ours.lengths[:, None] + theirs.lengths)
    backing = {
        "agrees with": f1 >= 0.5,
        "matches": f1 >= 0.85,
        "holds": shared >= 0.9 * theirs.lengths,
        "lies within": shared >= 0.9 * ours.lengths[:, None],
        "starts with": abs(ours.starts[:, None] - theirs.starts) <= _NEAR,
        "ends with": abs(ours.ends[:, None] - theirs.ends) <= _NEAR,
    }
    shares = {name: (backs @ odds / totals[homes]).clip(_LEAST_SHARE, 1) for name, backs in backing.items()}
    log_odds = np.log(totals).clip(max=_LARGEST_LOG_ODDS)
    excess = np.log(ours.lengths) - log_lengths[homes]
    return {
        **{f"{name} the guesses": share for name, share in shares.items()},
        **{f"log: {name} the guesses": np.log(share) / 4 for name, share in shares.items()},
        "overlap with the guesses": (f1 @ odds / totals[homes]).clip(max=1),
        "longer than the guesses": excess.clip(0) / 2,
        "shorter than the guesses": (-excess).clip(0) / 2,
        "passage ahead of no answer": log_odds.clip(0)[homes] / 4,
        "passage behind no answer": (-log_odds).clip(0)[homes] / 4,
        "passage near no answer": np.tanh(log_odds / 4)[homes],
        "passage behind the best": (log_odds.max() - log_odds)[homes] / 4,
        "disagreement": np.full(len(candidates), 1 - reading.agreement),
    }
