"""Finding the passages of a long text, or of many, that a question is about."""

import dataclasses
from collections.abc import Callable, Collection, Sequence
from functools import cache
from itertools import chain, islice
from pathlib import PurePath

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from demur.documents.blocks import ParsedDocument
from demur.retrieval.cutting import passages_of
from demur.retrieval.history import is_history
from demur.retrieval.opening import openings_of
from demur.retrieval.passage import Passage
from demur.retrieval.query import Query
from demur.retrieval.questions import corrected, names_in, without_greetings
from demur.retrieval.retrievers import Ranking, Retriever, retriever_class
from demur.retrieval.terms import words_of
from demur.retrieval.vicinity import in_its_place
from demur.text.scripts import is_english_question

PASSAGES_READ = 6
_LEAST_RELEVANCE = 0.5
_NEXT_TO_NOTHING = 1e-6
_MOST_RANKED = 12
_MOST_COPIES = 2000
"""How far down the ranking to look for passages that differ."""


Wanted = Callable[[Passage], bool]
"""Whether a passage is worth reading."""


def everything(_: Passage) -> bool:
    return True


class Index:
    def __init__(
        self,
        retriever: Retriever,
        passage: Callable[[int], Passage],
        document: Callable[[str | None], ParsedDocument],
        vocabulary: Callable[[], Collection[str]],
        mask: NDArray[np.bool_] | bool = True,
    ) -> None:
        """`passage` gives one by its number, and `document` one by its source.

        `vocabulary` is called when a question first has an unknown word.
        """
        self._retriever, self._passage, self._document, self._mask = retriever, passage, document, mask
        self._vocabulary = cache(vocabulary)

    def masked(self, mask: NDArray[np.bool_], vocabulary: Callable[[], Collection[str]]) -> "Index":
        """`mask` says of each passage whether it may be found. `vocabulary` is that of those."""
        return Index(self._retriever, self._passage, self._document, vocabulary, mask)

    def understood(self, question: str) -> str:
        """Without its greetings and its typing errors."""
        question = without_greetings(question)
        if not is_english_question(question, lambda: self._passage(int(np.argmax(self._mask))).text):
            return question
        return corrected(
            question, lambda word: bool((self._retriever.mentions(word) & self._mask).any()), self._vocabulary
        )

    def query(self, question: str, most: int = PASSAGES_READ, least: float = _LEAST_RELEVANCE) -> Query:
        """With the best few passages, each at least `least` times as relevant as the best."""
        query = self._ranked_query(question, most, least)
        return self._with(query, query.passages)

    def query_on_one(self, question: str, source: str | None, wanted: Wanted = everything) -> Query:
        """For the index of one document. Its opening comes second: a title or a date stands there in any words."""
        query = self._ranked_query(question, _MOST_RANKED, 0)
        ranked = list(islice(filter(wanted, query.passages), PASSAGES_READ))
        openings = openings_of(self._document(source), source)
        first, second = (list(filter(wanted, some)) for some in (openings[:1], openings[1:]))
        chosen = [*ranked[:1], *first, *second, *ranked[1:]][:PASSAGES_READ]
        return self._with(query, chosen or openings[:1])

    def _ranked_query(self, question: str, most: int, least: float) -> Query:
        question = self.understood(question)
        ranking = self._retriever.rank(question)
        scores = own if (own := ranking.scores * self._mask).any() else np.ones(len(own)) * self._mask
        names = {name: self._retriever.mentions(name) for name in names_in(question)}
        if names:  # Documents that mention the most of them.
            mentioned = np.sum(list(names.values()), axis=0)
            scores = np.where(mentioned == mentioned[scores > 0].max(), scores, 0)
        strangers = [name for name, mentions in names.items() if not mentions[scores.argmax()]]
        passages = self._best(scores, ranking, most, least)
        return Query(question, passages, retrieved=True, strangers=strangers, rarities=ranking.rarities)

    def _with(self, query: Query, passages: Sequence[Passage]) -> Query:
        return dataclasses.replace(query, passages=[in_its_place(one, self._document(one.source)) for one in passages])

    def ranked(self, question: str, most: int | None = _MOST_RANKED) -> list[Passage]:
        """Best first, however weak. With a limit, those that share no word with the question are left out."""
        ranking = self._retriever.rank(question)
        if most and not (ranking.scores * self._mask).any():
            return []
        return self._best((ranking.scores + 1e-9) * self._mask, ranking, most, _NEXT_TO_NOTHING if most else 0)

    def _best(self, scores: NDArray[np.float64], ranking: Ranking, most: int | None, least: float) -> list[Passage]:
        """Copies are folded. With a limit, so are passages that differ only in their place."""
        relevance = scores / scores.max()
        rows = np.flatnonzero((relevance >= min(least, _NEXT_TO_NOTHING)) & self._mask)
        passages, best = dict[str, Passage](), 0.0
        for row in rows[np.argsort(-relevance[rows], kind="stable")][: most and most + _MOST_COPIES].tolist():
            if relevance[row] < least * best:
                break
            found = replace(
                self._passage(row),
                relevance=float(relevance[row]),
                coverage=float(ranking.coverage[row]),
                off_topic=float(ranking.off_topic[row]),
            )
            # A changelog that repeats the question must not crowd the manual out.
            if not is_history(found):
                best = max(best, relevance[row])
            passages.setdefault(" ".join(found.text[found.body if most else 0 :].lower().split()), found)
            if len(passages) == most:
                break
        return list(passages.values())


def vocabulary_of(texts: Sequence[str]) -> set[str]:
    chunks = set(chain.from_iterable(line.lower().split() for text in texts for line in text.splitlines()))
    return {
        word for chunk in chunks for word in ([chunk] if _is_one_word(chunk) else words_of(chunk)) if word.isalpha()
    }


def _is_one_word(chunk: str) -> bool:
    return chunk.isascii() and chunk.isalnum()


def names_of(document: ParsedDocument, source: str | None) -> str:
    """What the whole document is found by."""
    return f"{document.title} {PurePath(source or '').stem}"


def index_of(documents: Sequence[ParsedDocument], sources: Sequence[str | None] = (None,)) -> Index:
    """In memory."""
    retriever, by_document = retriever_class(), list(map(passages_of, documents, sources))
    entries = list(map(retriever.entry, by_document, map(names_of, documents, sources)))
    passages = [passage for own in by_document for passage in own]
    pages, by_source = [page for one in documents for page in one.pages], dict(zip(sources, documents, strict=True))
    return Index(retriever(entries), passages.__getitem__, by_source.__getitem__, lambda: vocabulary_of(pages))
