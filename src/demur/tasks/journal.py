"""The finished part of a long job, kept in the cache so that the same command goes on where it stopped."""

import json
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple

from demur.cache import Cache, CacheError, Entry, Stamp, cache_folder
from demur.digests import digest
from demur.errors import DemurError, first_line, warn

Rows = list[dict[str, Any]]

_FIRST_PAUSE = 2.0
_PAUSE_PER_SECOND_OF_WRITING = 20


class Piece(NamedTuple):
    """What has become of one piece of work."""

    number: int
    rows: Rows
    origins: Mapping[str, Stamp | None] | None
    """The files that it quotes, as the cache wants them. None for a failure, which the next run tries again."""


class Journal:
    """One for each output file. A key stands for a piece of work and for all that its result depends on."""

    def __init__(self, out: Path, keys: Sequence[bytes]) -> None:
        self._job = digest(str(out.resolve())).hex()[:24]
        self._keys = [digest(self._job, key.hex())[:16] for key in keys]
        # This run's own copy, in a file without a name. The cache may lose an entry at any time.
        self._done = sqlite3.connect("", isolation_level=None)
        self._done.execute("CREATE TABLE done (key BLOB PRIMARY KEY, rows BLOB)")
        self._cache: Cache | None = None

    def run(self, work: Callable[[list[int]], Iterable[Piece]], write: Callable[[Iterator[Rows]], None]) -> int:
        """Gives `work` the numbers of the keys that are new. Writes all that is done now and then, and at the end.

        Returns how many were new.
        """
        with closing(self._done):
            try:
                new, next_writing = self._unfinished(), time.monotonic() + _FIRST_PAUSE
                for piece in work(new) if new else ():
                    self._keep(piece)
                    if (began := time.monotonic()) > next_writing:
                        with suppress(DemurError):  # Excel may hold the file now, and let go of it by the end.
                            write(self._results())
                        next_writing = began + _FIRST_PAUSE + _PAUSE_PER_SECOND_OF_WRITING * (time.monotonic() - began)
                self._write_at_last(write)
            except sqlite3.Error as error:
                raise DemurError(
                    f"The folder for temporary files cannot take the results ({first_line(error)}). "
                    "Free some space there, and run the same command again to go on."
                ) from error
        return len(new)

    def _unfinished(self) -> list[int]:
        for _ in range(2):  # A damaged cache is made anew at the second try.
            with suppress(CacheError):
                cache = Cache()
                self._done.executemany("REPLACE INTO done VALUES (?, ?)", cache.find(self._keys, "rows"))
                self._cache = cache
                break
        else:
            self._do_without_the_cache()
        done = {key for (key,) in self._done.execute("SELECT key FROM done")}
        return [number for number, key in enumerate(self._keys) if key not in done]

    def _keep(self, piece: Piece) -> None:
        key, content = self._keys[piece.number], json.dumps(piece.rows).encode()
        self._done.execute("REPLACE INTO done VALUES (?, ?)", (key, content))
        if self._cache and piece.origins is not None:
            try:
                self._cache.add(Entry(key, {"rows": [content]}, piece.origins, self._job))
                self._cache.commit()
            except CacheError:
                self._do_without_the_cache()

    def _do_without_the_cache(self) -> None:
        self._cache = None
        warn(f"{cache_folder()} cannot be written, so this run cannot be resumed. Set DEMUR_CACHE to another folder.")

    def _write_at_last(self, write: Callable[[Iterator[Rows]], None]) -> None:
        try:
            write(self._results())
        except DemurError as error:
            kept = "The work is kept: close" if self._cache else "Close"
            raise DemurError(f"{error} {kept} the file or free some space, and run again.") from error
        if self._cache:
            with suppress(CacheError):
                self._cache.erase_others(self._job, self._keys)

    def _results(self) -> Iterator[Rows]:
        for key in self._keys:
            for (rows,) in self._done.execute("SELECT rows FROM done WHERE key = ?", [key]):
                yield json.loads(rows)
