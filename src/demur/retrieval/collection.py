"""Files and folders to ask questions of."""

import os
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from demur.cache import Cache, CacheError
from demur.documents.blocks import Document
from demur.documents.extraction import KINDS
from demur.errors import DemurError, count_of, warn
from demur.retrieval.catalogue import Catalogue
from demur.retrieval.listing import Listing, Version
from demur.retrieval.passage import Passage
from demur.retrieval.query import Query

_PAUSE_PER_SECOND_OF_LOOKING = 20
"""Looking for changes in a large folder takes at most a twentieth of the time."""
_LONGEST_LOOK = 0.5
_SHOWN = 20

AnyPath = str | os.PathLike[str]
Result = TypeVar("Result")


class Collection:
    """The files under some paths, as they are now: a change to one is noticed when it is next asked."""

    skipped: dict[str, str]
    """The files in the folders that could not be read, each with the reason."""

    def __init__(self, listing: Listing, wait: bool = False) -> None:
        """`wait`: the files are looked at only when they are first asked."""
        self.listing, self.skipped = listing, {}
        self._lock, self._next_look = threading.Lock(), 0.0
        self._cache: Cache | None = None
        self._uses_the_cache = bool(listing.paths)
        self._seen: tuple[dict[str, Version], dict[str, str]] | None = None
        self._told: set[str] = set()
        self._catalogue: Catalogue
        if not wait:
            self._use(lambda _: None)

    def __reduce__(self) -> tuple[type["Collection"], tuple[Listing, bool]]:
        """Another process opens the same paths, and finds the index in the cache."""
        return Collection, (self.listing, True)

    def query(self, question: str, source: str | None = None) -> Query:
        """Of all the files, or of the one named."""
        return self._use(lambda catalogue: catalogue.query(question, source and _name_in(catalogue, source)))

    def search(self, question: str, most: int) -> Query:
        """With so many passages of all the files, however short those are."""
        return self._use(lambda catalogue: catalogue.search(question, most))

    def passages(self, question: str, source: str | None) -> Sequence[Passage]:
        """All of a file's passages, best first. Without a file, the best few of all."""
        return self._use(lambda catalogue: catalogue.passages(question, source))

    def version(self, source: str = "") -> str:
        """It changes when the named file does, or any file if none is named."""
        return self._use(lambda catalogue: catalogue.keys[source].hex() if source else catalogue.version)

    def document(self, source: AnyPath | None) -> Document:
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
        return self._use(lambda catalogue: self.listing.content(_name_in(catalogue, source)))

    def origin(self, source: str) -> Version:
        return self._use(lambda catalogue: catalogue.versions.get(source) or Version(source, (0, 0, 0)))

    def _use(self, work: Callable[[Catalogue], Result]) -> Result:
        """A cache that fails is opened again, which makes a damaged one anew. At last it is done without."""
        for tries_left in (2, 1, 0):
            with suppress(CacheError):
                return work(self._current())
            with self._lock:
                self._cache, self._seen, self._next_look, self._uses_the_cache = None, None, 0.0, bool(tries_left)
        return work(self._current())

    def _current(self) -> Catalogue:
        """While one thread takes in a change, the others go on with the files as they were."""
        if (began := time.monotonic()) >= self._next_look and self._lock.acquire(blocking=self._seen is None):
            try:
                seen = self.listing.look()
                pause = _PAUSE_PER_SECOND_OF_LOOKING * min(time.monotonic() - began, _LONGEST_LOOK)
                if seen != self._seen:
                    self._open(*seen)
                self._seen, self._next_look = seen, time.monotonic() + pause
            finally:
                self._lock.release()
        return self._catalogue

    def _open(self, versions: dict[str, Version], unread: dict[str, str]) -> None:
        cache = self._cache = self._cache or (Cache() if self._uses_the_cache else None)
        catalogue = Catalogue(self.listing, versions, cache, self._catalogue if self._seen else None)
        try:
            self._adopt(catalogue, unread)
        finally:  # Only now, since other threads were still reading the old versions.
            stamps = {one.real_path: one.stamp for one in versions.values() if one.real_path}
            if cache:
                for path in self.listing.real_paths():
                    cache.erase_outdated_under(str(path), stamps)

    def _adopt(self, catalogue: Catalogue, unread: dict[str, str]) -> None:
        paths = self.listing.paths
        if named := [failure for name, failure in catalogue.failures.items() if Path(name) in paths]:
            raise DemurError(named[0])
        self.skipped = unread | catalogue.failures
        if not catalogue.keys:
            raise DemurError(
                f"{self.listing} holds no document that can be read. "
                f"Name a folder with {KINDS} files.{_listed(list(self.skipped.values()))}"
            )
        self._catalogue = catalogue
        news = catalogue.notices[:_SHOWN] + [f"{len(catalogue.notices) - _SHOWN:,} more files have such faults."] * (
            len(catalogue.notices) > _SHOWN
        )
        if self.skipped:
            news.append(f"Skipped {count_of(len(self.skipped), 'file')}:{_listed(list(self.skipped.values()))}")
        for message in (message for message in news if message not in self._told):
            warn(message)
        self._told = set(news)


def _name_in(catalogue: Catalogue, source: AnyPath | None) -> str:
    if (name := str(source if source in catalogue.keys else Path(source or ""))) not in catalogue.keys:
        raise DemurError(f"{source} is not among these documents. Pass an answer's source.")
    return name


def _listed(reasons: list[str]) -> str:
    more = [f"and {len(reasons) - _SHOWN:,} more"] if len(reasons) > _SHOWN else []
    return "".join(f"\n  {reason}" for reason in reasons[:_SHOWN] + more)
