"""Files and folders to ask questions of."""

import copy
import dataclasses
import json
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from msgspec.structs import replace

from demur.documents.attachments import with_attachments
from demur.documents.blocks import ParsedDocument
from demur.documents.guarded import extract
from demur.errors import DemurError
from demur.retrieval.catalogue import Catalogue
from demur.retrieval.conditions import Condition, Without
from demur.retrieval.listing import Listing, Version
from demur.retrieval.passage import Passage
from demur.retrieval.query import Query
from demur.retrieval.watching import Watcher

AnyPath = str | os.PathLike[str]
Result = TypeVar("Result")


class Collection:
    """The files under some paths, as they are now: a change to one is noticed when it is next asked."""

    def __init__(self, listing: Listing) -> None:
        self.listing, self._watcher = listing, Watcher(listing)
        self._conditions: Sequence[Condition | Without] = ()
        self._last_narrowed: tuple[Catalogue, Catalogue] | None = None
        self._use(lambda _: None)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_last_narrowed": None}

    @property
    def skipped(self) -> dict[str, str]:
        """The files in the folders that could not be read, each with the reason."""
        return {name: cause for name, cause in self._watcher.skipped.items() if self._is_wanted(name)}

    def where(self, conditions: Sequence[Condition | Without]) -> "Collection":
        narrowed = copy.copy(self)
        narrowed._conditions = [*self._conditions, *conditions]  # noqa: SLF001
        narrowed.sources()  # Refuses a filter that leaves nothing.
        return narrowed

    def query(self, question: str, source: str | None = None) -> Query:
        """Of all the files, or of the one named."""
        return self._with_metadata(self._use(lambda own: own.query(question, source and _name_in(own, source))))

    def search(self, question: str, most: int) -> Query:
        """With so many passages of all the files, however short those are."""
        return self._with_metadata(self._use(lambda catalogue: catalogue.search(question, most)))

    def passages(self, question: str, source: str | None) -> Sequence[Passage]:
        """All of a file's passages, best first. Without a file, the best few of all."""
        return self._use(lambda catalogue: catalogue.passages(question, source))

    def version(self, source: str = "") -> str:
        """It changes when the named file does, or any file if none is named."""
        return self._use(lambda catalogue: catalogue.keys[source].hex() if source else catalogue.version)

    def document(self, source: AnyPath | None) -> ParsedDocument:
        return self._use(lambda catalogue: catalogue.document(_name_in(catalogue, source)))

    def text(self, source: AnyPath | None, page: int | None = None) -> str:
        document = self.document(source)
        if page not in (numbers := list(map(document.page_number, range(len(document.pages))))):
            has = f"pages 1 to {len(numbers)}" if document.numbered else "no page numbers"
            raise DemurError(f"{source} has {has}, and the page asked for is {page}. Pass an answer's page.")
        return document.pages[numbers.index(page)]

    def sources(self) -> list[str]:
        """The files that were read."""
        return self._use(lambda catalogue: list(catalogue.keys))

    def notices(self) -> list[str]:
        """What is amiss with files that were read."""
        return self._use(lambda catalogue: catalogue.notices)

    def content(self, source: str) -> bytes:
        name, file = self._use(lambda own: (name := _name_in(own, source), own.containers.get(name, name)))
        content = self.listing.content(file)
        parts = [("", None, content)] if name == file else with_attachments(content, file, extract)
        return next((own for inside, _, own in parts if file + inside == name), b"")

    def origin(self, source: str) -> Version:
        return self._use(lambda catalogue: catalogue.versions.get(source) or Version(source, (0, 0, 0)))

    def metadata(self, source: str) -> dict[str, Any]:
        return json.loads(self._metadata_as_json(source) or "{}")

    def _metadata_as_json(self, source: str) -> str:
        """An attachment has that of its mail."""
        while (held := self.listing.held) and source not in held and "/" in source:
            source = source.rpartition("/")[0]
        return held[source].metadata_as_json if source in held else ""

    def _with_metadata(self, query: Query) -> Query:
        passages = [replace(one, metadata=self._metadata_as_json(one.source or "")) for one in query.passages]
        return dataclasses.replace(query, passages=passages)

    def _is_wanted(self, source: str) -> bool:
        return all(one.holds_for(source, self.metadata(source)) for one in self._conditions)

    def _use(self, work: Callable[[Catalogue], Result]) -> Result:
        return self._watcher.use(lambda catalogue: work(self._narrowed(catalogue) if self._conditions else catalogue))

    def _narrowed(self, catalogue: Catalogue) -> Catalogue:
        if (known := self._last_narrowed) and known[0] is catalogue:
            return known[1]
        if not (names := list(filter(self._is_wanted, catalogue.keys))):
            wanted = " and ".join(map(str, self._conditions))
            raise DemurError(f"None of the {len(catalogue.keys):,} documents has {wanted}. Check the filter.")
        self._last_narrowed = catalogue, (narrowed := catalogue.only(names))
        return narrowed


def _name_in(catalogue: Catalogue, source: AnyPath | None) -> str:
    if (name := str(source if source in catalogue.keys else Path(source or ""))) not in catalogue.keys:
        raise DemurError(f"{source} is not among these documents. Pass an answer's source.")
    return name
