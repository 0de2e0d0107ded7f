"""A word's closest neighbours in the word vectors."""

from collections.abc import Iterable
from functools import cached_property
from itertools import islice

import numpy as np

from demur.text.words import STOP_WORDS
from demur.vectors.word_vectors import Floats, WordVectors

CLOSEST = 10
SHARED_PREFIX = 3
_CANDIDATES = 30_000
_LOOKED_AT = 64
_SEARCHED_AT_ONCE = 256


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
        self.look_up([word])
        return self._known[word.lower()]

    def look_up(self, words: Iterable[str]) -> None:
        """Finds the neighbours of many words in one go, for `of` to give later."""
        new = [word for word in dict.fromkeys(map(str.lower, words)) if word not in self._known]
        for first in range(0, len(new), _SEARCHED_AT_ONCE):
            some, table = new[first : first + _SEARCHED_AT_ONCE], self._candidates[1]
            vectors = np.array([self._vectors.vector(word) for word in some])
            for word, vector, distances in zip(some, vectors, -vectors @ table.T, strict=True):
                is_word = word.isalpha() and vector.any() and len(table)
                self._known[word] = self._closest(word, vector, distances) if is_word else ()

    def _closest(self, word: str, vector: Floats, distances: Floats) -> tuple[str, ...]:
        words, table = self._candidates
        close = np.argpartition(distances, min(_LOOKED_AT, len(words)) - 1)[:_LOOKED_AT]
        # Measured again, since the rounding of a product depends on which words were searched together.
        exact = -(table[close].astype(np.float64) * vector).sum(axis=1)
        ranked = dict.fromkeys(words[row].lower() for row in close[np.lexsort((close, exact))])
        # Stop words stand in for stop words only.
        allowed = (
            other
            for other in ranked
            if not other.startswith(word[:SHARED_PREFIX]) and (word in STOP_WORDS or other not in STOP_WORDS)
        )
        return tuple(islice(allowed, CLOSEST))
