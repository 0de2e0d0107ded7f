"""What ranks passages. A new retriever is a `Retriever` in a file of its own, and a line in `RETRIEVERS`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from demur.retrieval.passage import Passage
from demur.retrieval.terms import Term

RETRIEVERS = {"bm25f": "demur.retrieval.bm25:Bm25"}
RETRIEVER = "bm25f"
"""The one in use. Calibrations record it, so one that ranks differently needs a new name."""


@dataclass(frozen=True, kw_only=True)
class Ranking:
    """Each array has one entry for each passage. `Passage` says what `coverage` and `off_topic` mean."""

    scores: NDArray[np.float64]
    coverage: NDArray[np.float64]
    off_topic: NDArray[np.float64]
    rarities: Mapping[Term, float]
    """How much each of the question's terms counted."""


class Retriever(Protocol):
    def __init__(self, entries: Sequence[bytes]) -> None:
        """Passages are numbered through all the documents, in the order of their entries."""

    @staticmethod
    def entry(passages: Iterable[Passage], names: str) -> bytes:
        """All that is kept of one document. `names`: its title and its file's name."""

    def rank(self, question: str) -> Ranking: ...

    def mentions(self, word: str) -> NDArray[np.bool_]:
        """For each passage, whether its document holds the word anywhere."""


def retriever_class(name: str = RETRIEVER) -> type[Retriever]:
    return resolve_name(RETRIEVERS[name])
