"""Frozen word vectors, kept as int8 rows."""

import json
import math
from collections.abc import Iterable
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from demur.text.sentences import encodable

Floats = NDArray[np.float32]

_WORDS_IN_A_SKETCH = 100
_ROUNDING = 0.01


def quantise_rows(table: Floats) -> tuple[NDArray[np.int8], Floats]:
    """int8 rows, and the scale by which each is multiplied to restore it."""
    scales = (np.maximum(np.abs(table).max(axis=1), 1e-12) / 127).astype(np.float32)
    return np.rint(table / scales[:, None]).astype(np.int8), scales


class WordVectors:
    """A word's vector is the mean of its rows: one row in a list of words, or one for each piece of a tokenizer."""

    def __init__(self, rows: NDArray[np.int8], scales: Floats, vocabulary: list[str] | Tokenizer) -> None:
        self._rows, self._scales, self._vocabulary = rows, scales, vocabulary
        self._row_of = {word: row for row, word in enumerate(vocabulary)} if isinstance(vocabulary, list) else {}
        if isinstance(vocabulary, Tokenizer):
            vocabulary.no_padding()
            vocabulary.no_truncation()

    @classmethod
    def from_embeddings(cls, table: Floats, tokenizer: Tokenizer, size: int) -> Self:
        """An encoder's embedding table, reduced to its `size` principal components."""
        centred = table - table.mean(axis=0)
        _, directions = np.linalg.eigh((centred.T @ centred).astype(np.float64))
        reduced = centred @ directions[:, ::-1][:, :size].astype(np.float32)
        # GloVe's spread, so that the same networks and settings suit both.
        return cls(*quantise_rows(reduced * np.float32(0.6 / reduced.std())), tokenizer)

    @classmethod
    def load(cls, folder: Path) -> Self:
        words = folder / "words.json"
        vocabulary = (
            json.loads(words.read_bytes()) if words.exists() else Tokenizer.from_file(str(folder / "pieces.json"))
        )
        return cls(np.load(folder / "vectors.npy"), np.load(folder / "vector-scales.npy"), vocabulary)

    def save(self, folder: Path) -> None:
        np.save(folder / "vectors.npy", self._rows)
        np.save(folder / "vector-scales.npy", self._scales)
        if isinstance(self._vocabulary, list):
            (folder / "words.json").write_text(json.dumps(self._vocabulary))
        else:
            self._vocabulary.save(str(folder / "pieces.json"), pretty=False)

    @property
    def size(self) -> int:
        return int(self._rows.shape[1])

    def vector(self, word: str) -> Floats:
        """Zeros for a word that has no vector."""
        rows = self._rows_of(word)
        if not rows:
            return np.zeros(self.size, np.float32)
        return (self._scales[rows] / np.float32(len(rows))) @ self._rows[rows]

    def sketch(self) -> list[float]:
        """A few numbers that stand for the vectors. A hash would not do, since each processor rounds in its own way."""
        words = islice(self.whole_words(), _WORDS_IN_A_SKETCH)
        weighted = (rank * self.vector(word) for rank, word in enumerate(words, 1))
        return list(map(float, sum(weighted, np.zeros(self.size))))

    def matches(self, sketch: list[float]) -> bool:
        return len(sketch) == self.size and math.dist(sketch, self.sketch()) <= _ROUNDING * math.hypot(*sketch)

    def _rows_of(self, word: str) -> list[int]:
        if isinstance(self._vocabulary, list):
            row = self._row_of.get(word, self._row_of.get(word.lower()))
            return [] if row is None else [row]
        # After a space, because byte-level vocabularies spell a word differently in mid-sentence.
        pieces = self._vocabulary.encode(" " + encodable(word), add_special_tokens=False).ids
        return [piece for piece in pieces if piece != self._unknown_piece]

    @cached_property
    def _unknown_piece(self) -> int | None:
        assert isinstance(self._vocabulary, Tokenizer)
        unknown = getattr(self._vocabulary.model, "unk_token", None)
        return self._vocabulary.token_to_id(unknown) if unknown else None

    def whole_words(self) -> Iterable[str]:
        """The words that have a row of their own, in the vocabulary's order, which puts common ones first."""
        if isinstance(self._vocabulary, list):
            return self._vocabulary
        pieces = sorted(self._vocabulary.get_vocab().items(), key=lambda item: item[1])
        spelt = ((piece.lstrip("\u0120\u2581"), row) for piece, row in pieces)
        return (word for word, row in spelt if word.isalpha() and self._rows_of(word) == [row])
