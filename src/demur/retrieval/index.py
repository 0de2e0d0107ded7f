"""Finding the passages of a long text, or of many, that a question is about."""

import json
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import numpy as np
import regex
from numpy.typing import NDArray

from demur.retrieval.passages import passage_spans
from demur.retrieval.query import Passage, Query
from demur.text.words import STOP_WORDS

LONGEST_PARAGRAPH = 4500
"""In characters. A text up to this length is read whole; a longer one is a document."""
PASSAGES_READ = 6
_LEAST_RELEVANCE = 0.5

_TERM = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]|[\p{L}\p{N}\p{M}]{1,40}")
_NO_TERM = " "

Page = tuple[str | None, int | None, str]
"""Its source, its number and its text."""


@lru_cache(maxsize=200_000)
def _stem(word: str) -> str:
    from Stemmer import Stemmer

    return str(Stemmer("english", 0).stemWord(word))  # A stemmer may not be shared between threads.


def _terms(text: str) -> list[str]:
    return [_stem(word) for word in _TERM.findall(text.lower()) if word not in STOP_WORDS]


class Index:
    """BM25 over passages. One that was saved is mapped into memory, so opening it costs little at any size."""

    def __init__(
        self, bm25: Any, places: NDArray[np.int64], content: NDArray[np.uint8], sources: list[str | None]
    ) -> None:
        """`places` has a row for each passage: source, page (or 0), offset, and first and last byte in `content`."""
        self._bm25, self._places, self._content, self._sources = bm25, places, content, sources

    @classmethod
    def build(cls, pages: Iterable[Page]) -> Self:
        from bm25s import BM25

        sources: dict[str | None, int] = {}
        places, content, terms = [], bytearray(), []
        for source, number, text in pages:
            for start, end in passage_spans(text):
                passage = text[start:end].encode(errors="surrogatepass")
                row = (
                    sources.setdefault(source, len(sources)),
                    number or 0,
                    start,
                    len(content),
                    len(content) + len(passage),
                )
                places.append(row)
                content += passage
                terms.append(_terms(text[start:end]) or [_NO_TERM])
        bm25 = BM25(k1=0.9, b=0.4)
        bm25.index(terms, show_progress=False)
        return cls(bm25, np.array(places, np.int64), np.frombuffer(content, np.uint8), list(sources))

    def save(self, folder: Path) -> None:
        self._bm25.save(str(folder), show_progress=False)
        np.save(folder / "places.npy", self._places)
        np.save(folder / "content.npy", self._content)
        (folder / "sources.json").write_text(json.dumps(self._sources))

    @classmethod
    def load(cls, folder: Path) -> Self:
        from bm25s import BM25

        places, content = (np.load(folder / name, mmap_mode="r") for name in ("places.npy", "content.npy"))
        bm25 = BM25.load(str(folder), mmap=True, show_progress=False)
        return cls(bm25, places, content, json.loads((folder / "sources.json").read_bytes()))

    def query(self, question: str, everything: bool = False) -> Query:
        """With the best few passages, or with all."""
        known = [term for term in dict.fromkeys(_terms(question)) if term in self._bm25.vocab_dict]
        scores = self._bm25.get_scores(known) if known else np.ones(len(self._places))
        relevance = scores / scores.max()
        rows = np.flatnonzero(relevance >= (0 if everything else _LEAST_RELEVANCE))
        rows = rows[np.argsort(-relevance[rows], kind="stable")][: None if everything else PASSAGES_READ]
        return Query(question, [self._passage(int(row), float(relevance[row])) for row in rows], retrieved=True)

    def _passage(self, row: int, relevance: float) -> Passage:
        source, page, offset, first, last = self._places[row].tolist()
        text = self._content[first:last].tobytes().decode(errors="surrogatepass")
        return Passage(text=text, offset=offset, source=self._sources[source], page=page or None, relevance=relevance)


@lru_cache(maxsize=2)
def index_of_text(text: str) -> Index:
    return Index.build([(None, None, text)])


def query_on_text(question: str, text: str, everything: bool = True) -> Query:
    if len(text) <= LONGEST_PARAGRAPH:
        return Query(question, [Passage(text=text)])
    return index_of_text(text).query(question, everything)
