"""BM25 over two fields (Robertson et al. 2004): a passage's own text, and its place."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from demur.retrieval.passage import Passage
from demur.retrieval.questions import CHAT_WORDS
from demur.retrieval.retrievers import Ranking
from demur.retrieval.terms import Term, term_of, terms_of

SATURATION, LENGTH_EFFECT = 1.2, 0.4
PLACE_WEIGHT = 2.0
"""How many times in the text a word in the title or a heading is worth."""

_POSTING = np.dtype([("term", "<u4"), ("passage", "<u4"), ("in_body", "u1"), ("in_place", "?")])
_CHAT_TERMS = frozenset(map(term_of, CHAT_WORDS))


class Bm25:
    def __init__(self, entries: Sequence[bytes]) -> None:
        postings = np.frombuffer(b"".join(entries), _POSTING)
        sizes = np.array([len(entry) // _POSTING.itemsize for entry in entries])
        counts = postings["passage"][np.cumsum(sizes) - 1].astype(np.int64) + 1
        passages = postings["passage"] + np.repeat((np.cumsum(counts) - counts).astype(np.uint32), sizes)
        self._documents = np.repeat(np.arange(len(entries)), counts)
        lengths = np.bincount(passages, postings["in_body"])
        self._norms = 1 - LENGTH_EFFECT + LENGTH_EFFECT * lengths / max(1.0, lengths.mean())
        # Sorting each term together with its row is several times faster than sorting rows by term.
        self._keys = postings["term"].astype(np.uint64) << 32 | np.arange(len(postings), dtype=np.uint32)
        self._keys.sort()
        self._postings, self._passages = postings, passages

    @staticmethod
    def entry(passages: Iterable[Passage], names: str) -> bytes:
        of_document, rows = {0, *terms_of(names)}, []  # The term 0 gives a passage without words a row too.
        for number, passage in enumerate(passages):
            place = of_document.union(terms_of(passage.text[: passage.body]))
            counts = Counter(dict.fromkeys(place, 0))
            counts.update(terms_of(passage.text[passage.body :]))
            own = np.zeros(len(counts), _POSTING)
            own["term"], own["passage"], own["in_body"] = list(counts), number, np.minimum(list(counts.values()), 255)
            own["in_place"][: len(place)] = True
            rows.append(own.tobytes())
        return b"".join(rows)

    def rank(self, question: str) -> Ranking:
        total = len(self._documents)
        scores, coverage, off_topic, rarities = np.zeros(total), np.zeros(total), np.zeros(total), {}
        for term in set(terms_of(question)) - _CHAT_TERMS:
            rows = self._rows(term)
            passages, postings = self._passages[rows], self._postings[rows]
            rarities[term] = rarity = float(np.log1p((total - len(rows) + 0.5) / (len(rows) + 0.5)))
            count = postings["in_body"] / self._norms[passages] + PLACE_WEIGHT * postings["in_place"]
            scores[passages] += rarity * count / (count + SATURATION)
            coverage[passages] += rarity
            off_topic += rarity * ~self._in_document(passages)
        whole = sum(rarities.values()) + 1e-9
        return Ranking(scores=scores, coverage=coverage / whole, off_topic=off_topic / whole, rarities=rarities)

    def mentions(self, word: str) -> NDArray[np.bool_]:
        return self._in_document(self._passages[self._rows(term_of(word))])

    def _rows(self, term: Term) -> NDArray[np.int64]:
        first, after = np.searchsorted(self._keys, np.array([term << 32, term << 32 | 0xFFFFFFFF], np.uint64))
        return (self._keys[first:after] & 0xFFFFFFFF).astype(np.int64)

    def _in_document(self, passages: NDArray[np.uint32]) -> NDArray[np.bool_]:
        found = np.zeros(self._documents[-1] + 1, bool)
        found[self._documents[passages]] = True
        return found[self._documents]
