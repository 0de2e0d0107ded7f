"""A word's closest neighbours in the word vectors."""

from functools import cached_property
from itertools import islice

import numpy as np

from demur.data.vectors import Floats, WordVectors
from demur.text.words import STOP_WORDS

CLOSEST = 10
SHARED_PREFIX = 3
_CANDIDATES = 30_000
_LOOKED_AT = 64


class Neighbours:
    """Each word's neighbours are computed once, when they are first wanted."""

    def __init__(self, vectors: WordVectors) -> None:
        self._vectors = vectors
        self._known: dict[str, tuple[str, ...]] = {}

    @cached_property
    def _candidates(self) -> tuple[list[str], Floats]:
        # Words in the vocabulary's own script only, and no initials: anything else reads as damage.
        usable = (word for word in self._vectors.whole_words() if word.isalpha() and len(word) >= SHARED_PREFIX)
        words = list(islice(usable, _CANDIDATES))
        table = np.array([self._vectors.vector(word) for word in words], np.float32).reshape(-1, self._vectors.size)
        return words, table / np.maximum(np.linalg.norm(table, axis=1, keepdims=True), 1e-12)

    def of(self, word: str) -> tuple[str, ...]:
        """In lower case, closest first; none shares the word's prefix. Empty for a word without a vector."""
        word = word.lower()
        if word not in self._known:
            self._known[word] = self._search(word) if word.isalpha() else ()
        return self._known[word]

    def _search(self, word: str) -> tuple[str, ...]:
        words, table = self._candidates
        vector = self._vectors.vector(word)
        if not words or not vector.any():
            return ()
        distance = -(table @ vector)
        close = np.argpartition(distance, min(_LOOKED_AT, len(words)) - 1)[:_LOOKED_AT]
        ranked = dict.fromkeys(words[row].lower() for row in close[np.lexsort((close, distance[close]))])
        # Stop words stand in for stop words only.
        allowed = (
            other
            for other in ranked
            if not other.startswith(word[:SHARED_PREFIX]) and (word in STOP_WORDS or other not in STOP_WORDS)
        )
        return tuple(islice(allowed, CLOSEST))
