"""The documents that a visitor of the page has chosen, under the names that the page shows."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from demur.documents.blocks import ParsedDocument
from demur.errors import DemurError
from demur.retrieval.collection import Collection
from demur.retrieval.conditions import Without

_PAGED = (".pdf", ".pptx", ".odp")
_MOST_COUNTED = 50
"""Counting a file's pages opens it."""


class Library:
    def __init__(
        self, documents: Collection | None, unread: Mapping[str, str] = {}, without: Sequence[str] = ()
    ) -> None:
        """`unread`: each file with its cause, where none could be read."""
        self._all, self._unread, self._without = documents, unread, frozenset(without)

    @cached_property
    def documents(self) -> Collection:
        if not (self._all and self._sources):
            raise DemurError("There is nothing to read yet. Add files, or paste a text.")
        return self._all.where([Without(self._without)]) if self._without else self._all

    def document(self, source: str) -> ParsedDocument:
        if cause := self._skipped.get(source):
            raise DemurError(cause)
        if source not in self._sources:
            raise DemurError("It is no longer there.")
        return self.documents.document(source)

    @cached_property
    def _sources(self) -> list[str]:
        return [one for one in (self._all.sources() if self._all else ()) if one not in self._without]

    @cached_property
    def _skipped(self) -> dict[str, str]:
        skipped = self._all.skipped if self._all else self._unread
        return {source: cause for source, cause in skipped.items() if source not in self._without}

    @cached_property
    def _folder(self) -> str:
        """The one that holds all of the server's documents, with its closing slash."""
        if not (self._all and (paths := self._all.listing.scope.paths)):
            return ""
        first, *others = (path if path.is_dir() else path.parent for path in paths)
        shared = (one for one in (first, *first.parents) if all(other.is_relative_to(one) for other in others))
        return str(next(shared, Path()) / "_")[:-1]

    def shortened(self, text: str) -> str:
        """With each file named from its folder on."""
        return text.replace(self._folder, "") if self._folder[1:] else text

    def _name(self, source: str) -> str:
        return source.removeprefix(self._folder)

    def named(self, found: dict[str, Any]) -> dict[str, Any]:
        return found | {"name": found["source"] and self._name(found["source"])}

    def listing(self) -> dict[str, Any]:
        paged = [one for one in self._sources if one.lower().endswith(_PAGED)][:_MOST_COUNTED]
        pages = {one: len(self.documents.document(one).pages) for one in paged}
        # The list names a file once, so its cause calls it "It".
        causes = {one: self.shortened(cause.replace(one, "It", 1)) for one, cause in self._skipped.items()}
        files = [
            self.named({"source": one, "pages": pages.get(one), "cause": causes.get(one)})
            for one in sorted([*self._sources, *causes])
        ]
        if not self._sources:
            return {"files": files, "warnings": [], "regime": None}
        notices = list(map(self.shortened, self.documents.notices()))
        return {"files": files, "warnings": notices, "regime": self.documents.query("What is it?").regime}
