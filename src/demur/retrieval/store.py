"""What is kept of each document, in memory or in the cache, so that one changed file costs one file's work."""

from collections.abc import Sequence
from typing import Any, Protocol

import msgspec

from demur.cache import Cache, CacheError, Entry, Stamp
from demur.documents.blocks import ParsedDocument
from demur.retrieval.cutting import each_passage_of
from demur.retrieval.index import names_of, vocabulary_of
from demur.retrieval.passage import Passage
from demur.retrieval.retrievers import retriever_class


class Summary(msgspec.Struct, frozen=True, array_like=True):
    """What opening a collection needs of each file."""

    passages: int
    entry: bytes
    """The retriever's."""
    notices: Sequence[str]
    attached: Sequence[str] = ()
    """What follows its name in those of its attachments."""


class Indexed(Protocol):
    summary: Summary

    def document(self) -> ParsedDocument: ...

    def passage(self, number: int) -> Passage: ...

    def words(self) -> set[str]: ...


class InMemory:
    """A passage is several times as large as its text, so each is packed as soon as it is cut."""

    def __init__(
        self, document: ParsedDocument, name: str, notices: Sequence[str], attached: Sequence[str] = ()
    ) -> None:
        self._document, self._passages = document, list[bytes]()
        entry = retriever_class().entry(map(self._kept, each_passage_of(document, name)), names_of(document, name))
        self.summary = Summary(len(self._passages), entry, [*notices, *document.notices], attached)

    def _kept(self, passage: Passage) -> Passage:
        self._passages.append(msgspec.msgpack.encode(passage))
        return passage

    def document(self) -> ParsedDocument:
        return self._document

    def passage(self, number: int) -> Passage:
        return _decoded(self._passages[number], Passage)

    def words(self) -> set[str]:
        return vocabulary_of(self._document.pages)

    def moved_to(self, cache: Cache, key: bytes, path: str, stamp: Stamp) -> "InCache":
        values = {"summary": self.summary, "document": self._document, "words": self.words()}
        parts = {name: [msgspec.msgpack.encode(value)] for name, value in values.items()}
        cache.add(Entry(key, parts | {"passages": self._passages}, {path: stamp}))
        return InCache(cache, key, self.summary)


class InCache:
    __slots__ = ("_cache", "_key", "summary")

    def __init__(self, cache: Cache, key: bytes, summary: Summary) -> None:
        self._cache, self._key, self.summary = cache, key, summary

    def document(self) -> ParsedDocument:
        return _decoded(self._cache.part(self._key, "document"), ParsedDocument)

    def passage(self, number: int) -> Passage:
        return _decoded(self._cache.part(self._key, "passages", number), Passage)

    def words(self) -> set[str]:
        return _decoded(self._cache.part(self._key, "words"), set[str])


def found_in(cache: Cache, keys: Sequence[bytes]) -> dict[bytes, Indexed]:
    return {key: InCache(cache, key, _decoded(content, Summary)) for key, content in cache.find(keys, "summary")}


def _decoded(content: bytes, shape: Any) -> Any:
    try:
        return msgspec.msgpack.decode(content, type=shape)
    except msgspec.MsgspecError as error:
        raise CacheError(error) from error
