"""One version of a collection of files: each extracted, stored and indexed."""

from bisect import bisect_right
from collections.abc import Mapping
from functools import cached_property, lru_cache
from itertools import accumulate

from msgspec.structs import replace

from demur.digests import digest
from demur.documents.extraction import extract
from demur.documents.limits import FILE_LIMIT
from demur.errors import DemurError, collecting_warnings
from demur.files import read_bytes
from demur.retrieval.cutting import passages_of
from demur.retrieval.index import Index, names_of, vocabulary_of
from demur.retrieval.listing import Listing, Stamp
from demur.retrieval.passage import Passage
from demur.retrieval.query import Query
from demur.retrieval.retrievers import retriever_class
from demur.retrieval.single import query_on_document
from demur.retrieval.store import Store, Summary
from demur.text.sentences import encodable

_MOST_SEARCHED = 200


class Catalogue:
    failures: dict[str, str]
    notices: list[str]

    def __init__(self, listing: Listing, stamps: Mapping[str, Stamp], store: Store) -> None:
        """Extracts the files that `store` lacks."""
        self._listing, self._store = listing, store
        keys = {name: digest(name, str(stamp))[:16] for name, stamp in stamps.items()}
        stored = store.summaries()
        summaries = {name: stored.get(key) or self._added(name, key) for name, key in keys.items()}
        store.commit()
        self._old = stored.keys() - keys.values()
        self.failures = {name: summary.failure for name, summary in summaries.items() if summary.failure}
        self.notices = [notice for summary in summaries.values() for notice in summary.notices]
        self._summaries = {name: summary for name, summary in summaries.items() if not summary.failure}
        self.keys = {name: keys[name] for name in self._summaries}
        self.document = lru_cache(maxsize=8)(lambda name: store.document(self.keys[name]))
        self._index_of_file = lru_cache(maxsize=4)(lambda name: self._indexed([name]))

    def drop_old_versions(self) -> None:
        self._store.remove(self._old)

    def query(self, question: str, name: str | None = None) -> Query:
        """Of all the files, or of one."""
        if not (name := name or (next(iter(self.keys)) if len(self.keys) == 1 else None)):
            return self._index.query(question)
        return query_on_document(question, self.document(name), name, self._index_of_file(name))

    def search(self, question: str, most: int) -> Query:
        return self._index.query(question, most, least=1e-6)

    def passages(self, question: str, name: str | None) -> list[Passage]:
        return (self._index_of_file(name) if name else self._index).ranked(question, None if name else _MOST_SEARCHED)

    @cached_property
    def version(self) -> str:
        return digest(b"".join(self.keys.values()).hex()).hex()

    @cached_property
    def _index(self) -> Index:
        return self._indexed(list(self.keys))

    def _indexed(self, names: list[str]) -> Index:
        store, keys, summaries = self._store, self.keys, [self._summaries[name] for name in names]
        firsts = [0, *accumulate(summary.passages for summary in summaries)]

        def passage(number: int) -> Passage:
            file = bisect_right(firsts, number) - 1
            return replace(store.passage(keys[names[file]], number - firsts[file]), source=names[file])

        def vocabulary() -> set[str]:
            return store.vocabulary() if len(names) > 1 else vocabulary_of(store.document(keys[names[0]]).pages)

        return Index(retriever_class()([summary.entry for summary in summaries]), passage, self.document, vocabulary)

    def _added(self, name: str, key: bytes) -> Summary:
        try:
            content = read_bytes(self._listing.place(name), FILE_LIMIT)
        except DemurError as error:
            return Summary(failure=str(error))  # Not stored: a file's permissions and drive may come back.
        shown = encodable(name)
        try:
            with collecting_warnings() as notices:
                document = extract(content, shown)
        except DemurError as error:
            self._store.add(key, summary := Summary(failure=encodable(str(error))))
            return summary
        passages = passages_of(document, shown)
        entry = retriever_class().entry(passages, names_of(document, shown))
        summary = Summary(len(passages), entry, [*notices, *document.notices])
        words = " ".join(vocabulary_of(document.pages))
        self._store.add(key, summary, document=[document], passages=passages, words=[words])
        return summary
