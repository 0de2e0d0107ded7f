"""One version of a collection of files: each extracted, stored and indexed."""

import copy
import os
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache, partial
from itertools import accumulate

import numpy as np
from msgspec.structs import replace

from demur.cache import Cache
from demur.cores import on_all_cores
from demur.digests import digest
from demur.documents.attachments import with_attachments
from demur.documents.extraction import extraction_version, is_document, is_plain
from demur.documents.formats.plain import document_of
from demur.documents.guarded import extract
from demur.errors import DemurError, collecting_warnings
from demur.retrieval.form import PASSAGE_FORM
from demur.retrieval.index import Index
from demur.retrieval.listing import Listing, Version
from demur.retrieval.passage import Passage
from demur.retrieval.query import Query
from demur.retrieval.retrievers import RETRIEVER, retriever_class
from demur.retrieval.single import query_on_document
from demur.retrieval.store import Indexed, InMemory, found_in
from demur.text.sentences import encodable

_MOST_SEARCHED = 200

Parts = dict[str, Indexed]
"""A file and its attachments, by what follows the file's name in theirs."""


class Catalogue:
    failures: dict[str, str]
    notices: list[str]
    containers: dict[str, str]
    """For each attachment, the file that it is in."""

    def __init__(
        self, listing: Listing, versions: Mapping[str, Version], cache: Cache | None, earlier: "Catalogue | None"
    ) -> None:
        """Extracts the files that neither the `cache` nor an `earlier` version has.

        No failure is cached, since its cause may pass.
        """
        made_by = f"{extraction_version()} {PASSAGE_FORM} {RETRIEVER}"
        keys = {
            name: digest(*((made_by, _own_name(name), str(version)) if version.real_path else [name]))[:16]
            for name, version in versions.items()
        }
        known = dict(earlier.known) if earlier else {}
        if cache:
            known |= _cached(
                cache, [key for name, key in keys.items() if versions[name].real_path and key not in known]
            )

        def indexed(name: str) -> tuple[bytes, Parts | str]:
            return keys[name], _indexed(listing, name, versions[name], keys[name], cache)

        # Only what another process parses gains from a second thread.
        new = [name for name, key in keys.items() if key not in known]
        known |= on_all_cores(indexed, (name for name in new if not is_plain(name)))
        known |= map(indexed, filter(is_plain, new))
        self.known: dict[bytes, Parts | str] = {key: known[key] for key in keys.values()}
        if cache:
            cache.commit()
        self.failures, self.containers, self._files = {}, dict[str, str](), dict[str, Indexed]()
        for name, key in keys.items():
            if isinstance(parts := self.known[key], str):
                self.failures[name] = _about(name, parts)
            else:
                parts = {inside: one for inside, one in parts.items() if not inside or listing.takes(name + inside)}
                self._files |= {name + inside: one for inside, one in parts.items()}
                self.containers |= {name + inside: name for inside in parts if inside}
        self.keys = {name: keys[self.containers.get(name, name)] for name in self._files}
        self.versions = {name: versions[self.containers.get(name, name)] for name in self._files}
        self.notices = [
            _about(self.containers.get(name, name), notice)
            for name, one in self._files.items()
            for notice in one.summary.notices
        ]
        self.document = lru_cache(maxsize=8)(lambda name: self._files[name].document())
        self._index_of_file = lru_cache(maxsize=4)(lambda name: self._index_of([name]))

    def only(self, names: Sequence[str]) -> "Catalogue":
        """Those files, as a mask on this catalogue's index."""
        narrowed, wanted = copy.copy(self), set(names)
        narrowed.keys = {name: self.keys[name] for name in names}
        vars(narrowed).pop("version", None)
        if names[1:] or "_index" in vars(self):
            mask = np.repeat(
                [name in wanted for name in self._files], [one.summary.passages for one in self._files.values()]
            )
            vars(narrowed)["_index"] = self._index.masked(mask, partial(self._vocabulary, names))
        return narrowed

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
        return self._index_of(list(self.keys))

    def _index_of(self, names: list[str]) -> Index:
        files = [self._files[name] for name in names]
        firsts = [0, *accumulate(one.summary.passages for one in files)]

        def passage(number: int) -> Passage:
            file = bisect_right(firsts, number) - 1
            return replace(files[file].passage(number - firsts[file]), source=names[file])

        retriever = retriever_class()([one.summary.entry for one in files])
        return Index(retriever, passage, self.document, partial(self._vocabulary, names))

    def _vocabulary(self, names: Sequence[str]) -> set[str]:
        return {word for name in names for word in self._files[name].words()}


def _own_name(name: str) -> str:
    """What is kept of a file names no folder, so it serves every spelling of its path."""
    return encodable(os.path.basename(name))  # noqa: PTH119


def _about(name: str, message: str) -> str:
    own = _own_name(name)
    return encodable(name) + message.removeprefix(own) if message.startswith(own) and name not in message else message


def _indexed(listing: Listing, name: str, version: Version, key: bytes, cache: Cache | None) -> Parts | str:
    """Or why it cannot be."""
    if (held := listing.held.get(name)) and isinstance(held.content, str):
        # A name such as "wren.pdf" or "Wren manual" says what the text is about. An id does not.
        title = _own_name(name) if " " in name or (is_document(name) and "." in name) else ""
        parsed = document_of(encodable(held.content))
        return {"": InMemory(parsed, title, ())} if parsed.blocks else f"{_own_name(name)} holds no text."
    try:
        with collecting_warnings() as notices:
            parts = with_attachments(listing.content(name), _own_name(name), extract)
    except DemurError as error:
        return encodable(str(error))
    files, attached = Parts(), [inside for inside, *_ in parts[1:]]
    for inside, document, _ in parts:
        file = InMemory(document, _own_name(name + inside), *(((), ()) if inside else (notices, attached)))
        files[inside] = (
            file.moved_to(cache, _key_of(key, inside), version.real_path, version.stamp)
            if cache and version.real_path
            else file
        )
    return files


def _key_of(key: bytes, inside: str) -> bytes:
    return digest(key.hex(), inside)[:16] if inside else key


def _cached(cache: Cache, keys: Sequence[bytes]) -> dict[bytes, Parts | str]:
    """Those that the cache holds whole."""
    found: dict[bytes, Parts | str] = {}
    for key, file in found_in(cache, keys).items():
        insides = {_key_of(key, inside): inside for inside in file.summary.attached}
        attached = found_in(cache, list(insides)) if insides else {}
        if len(attached) == len(insides):
            found[key] = {"": file} | {insides[own]: one for own, one in attached.items()}
    return found
