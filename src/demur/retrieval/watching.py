"""Keeping a catalogue up to date with its files."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from demur.cache import Cache, CacheError
from demur.errors import DemurError, warn
from demur.retrieval.catalogue import Catalogue
from demur.retrieval.listing import Listing, Version
from demur.retrieval.skipping import MOST_LISTED, skipped_files

_PAUSE_PER_SECOND_OF_LOOKING = 20
"""Looking for changes in a large folder takes at most a twentieth of the time."""
_LONGEST_LOOK = 0.5

Result = TypeVar("Result")


class Watcher:
    skipped: dict[str, str]
    """The files in the folders that could not be read, each with the reason."""

    def __init__(self, listing: Listing) -> None:
        self.listing, self.skipped = listing, {}
        self._lock, self._next_look = threading.Lock(), 0.0
        self._cache: Cache | None = None
        self._uses_the_cache = bool(listing.scope.paths)
        self._seen: tuple[dict[str, Version], dict[str, str]] | None = None
        self._told: set[str] = set()
        self._catalogue: Catalogue

    def __reduce__(self) -> tuple[type["Watcher"], tuple[Listing]]:
        """Another process opens the same paths when it first asks, and finds the index in the cache."""
        return Watcher, (self.listing,)

    def use(self, work: Callable[[Catalogue], Result]) -> Result:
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
        paths = self.listing.scope.paths
        if named := [failure for name, failure in catalogue.failures.items() if Path(name) in paths]:
            raise DemurError(named[0])
        self.skipped = unread | catalogue.failures
        if not catalogue.keys:
            raise self.listing.nothing_to_read(self.skipped)
        self._catalogue = catalogue
        notices, more = catalogue.notices[:MOST_LISTED], len(catalogue.notices[MOST_LISTED:])
        news = notices + [f"{more:,} more files have such faults."] * bool(more)
        news += [skipped_files(self.skipped)] if self.skipped else []
        for message in (message for message in news if message not in self._told):
            warn(message)
        self._told = set(news)
