"""Finding the passages of a long text, or of many, that a question is about."""

from collections.abc import Callable, Collection, Sequence
from functools import cache, lru_cache
from itertools import zip_longest

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from demur.documents.blocks import Document
from demur.documents.formats.plain import document_of
from demur.retrieval.cutting import passages_of
from demur.retrieval.passage import Passage
from demur.retrieval.query import Query
from demur.retrieval.questions import corrected, names_in, without_greetings
from demur.retrieval.retrievers import Ranking, Retriever, retriever_class
from demur.retrieval.terms import words_of

LONGEST_PARAGRAPH = 4500
"""In characters. A text up to this length is read whole; a longer one is a document."""
PASSAGES_READ = 6
_LEAST_RELEVANCE = 0.5
_MOST_RANKED = 12
_MOST_COPIES = 2000
"""How far down the ranking to look for passages that differ."""


class Index:
    def __init__(
        self, retriever: Retriever, passage: Callable[[int], Passage], vocabulary: Callable[[], Collection[str]]
    ) -> None:
        """`passage` gives one by its number. `vocabulary` is called when a question first has an unknown word."""
        self._retriever, self._passage, self._vocabulary = retriever, passage, cache(vocabulary)

    def understood(self, question: str) -> str:
        """Without its greetings and its typing errors."""
        return corrected(
            without_greetings(question), lambda word: bool(self._retriever.mentions(word).any()), self._vocabulary
        )

    def query(self, question: str, everything: bool = False) -> Query:
        """With the best few passages, or with all."""
        question = self.understood(question)
        ranking = self._retriever.rank(question)
        scores = ranking.scores if ranking.scores.any() else np.ones(len(ranking.scores))
        names = {name: self._retriever.mentions(name) for name in names_in(question)}
        if names:  # Documents that mention the most of them.
            mentioned = np.sum(list(names.values()), axis=0)
            scores = np.where(mentioned == mentioned[scores > 0].max(), scores, 0)
        limits = (None, 0.0) if everything else (PASSAGES_READ, _LEAST_RELEVANCE)
        strangers = [name for name, mentions in names.items() if not mentions[scores.argmax()]]
        return Query(question, self._best(scores, ranking, *limits), retrieved=True, strangers=strangers)

    def ranked(self, question: str, most: int | None = _MOST_RANKED) -> list[Passage]:
        """Best first, however weak. With a limit, those that share no word with the question are left out."""
        ranking = self._retriever.rank(question)
        if most and not ranking.scores.any():
            return []
        return self._best(ranking.scores + 1e-9, ranking, most, 1e-6 if most else 0)

    def _best(self, scores: NDArray[np.float64], ranking: Ranking, most: int | None, least: float) -> list[Passage]:
        """Copies are folded. With a limit, so are passages that differ only in their place."""
        relevance = scores / scores.max()
        rows = np.flatnonzero(relevance >= least)
        passages: dict[str, Passage] = {}
        for row in rows[np.argsort(-relevance[rows], kind="stable")][: most and most + _MOST_COPIES].tolist():
            found = replace(
                self._passage(row),
                relevance=float(relevance[row]),
                coverage=float(ranking.coverage[row]),
                off_topic=float(ranking.off_topic[row]),
            )
            passages.setdefault(" ".join(found.text[found.body if most else 0 :].lower().split()), found)
            if len(passages) == most:
                break
        return list(passages.values())


def vocabulary_of(texts: Sequence[str]) -> set[str]:
    chunks = set[str]().union(*(text.lower().split() for text in texts))
    return {word for word in words_of(" ".join(chunks)) if word.isalpha()}


def index_of(documents: Sequence[Document], sources: Sequence[str | None] = (), named: bool = True) -> Index:
    """In memory. `named`: whether the sources are files' names, which stand in for missing titles."""
    retriever, by_document = retriever_class(), []
    for document, source in zip_longest(documents, sources):
        by_document.append([replace(one, source=source) for one in passages_of(document, source if named else None)])
    entries = [retriever.entry(own, one.title) for one, own in zip(documents, by_document, strict=True)]
    passages = [passage for own in by_document for passage in own]
    pages = [page for document in documents for page in document.pages]
    return Index(retriever(entries), passages.__getitem__, lambda: vocabulary_of(pages))


@lru_cache(maxsize=2)
def index_of_text(text: str) -> Index:
    return index_of([document_of(text)])


def query_on_text(question: str, text: str, everything: bool = True) -> Query:
    if len(text) <= LONGEST_PARAGRAPH:
        return Query(without_greetings(question), [Passage(text=text)])
    return index_of_text(text).query(question, everything)
