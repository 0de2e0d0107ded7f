"""The one store of what demur has worked out: documents' indexes, the progress of jobs, and teachers' targets.

Only its user can read it. An entry names the files that its text came from, and is erased once one of them is gone.
"""

import os
import re
import sqlite3
import threading
import time
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from demur.files import MEGABYTE

SIZE_LIMIT = 2000 * MEGABYTE
_FILE = "store.sqlite"
_OWN_NAMES = re.compile(r"readers|downloads|documents|progress|teachers|store\.sqlite.*")
_SECONDS_FOR_A_LOCK = 20
_SECONDS_BETWEEN_TOUCHES = 3600
_FILES_CHECKED = 2000
"""Each time that the store is opened, besides those of the folder at hand."""
_BYTES_BETWEEN_COMMITS = 4_000_000
_SCHEMA = """
PRAGMA auto_vacuum = FULL;
PRAGMA secure_delete = ON;
PRAGMA synchronous = OFF;
PRAGMA foreign_keys = ON;
CREATE TABLE IF NOT EXISTS entries (id INTEGER PRIMARY KEY, key BLOB UNIQUE, job TEXT, used REAL, size INTEGER);
CREATE TABLE IF NOT EXISTS parts (
    entry INTEGER REFERENCES entries ON DELETE CASCADE, name TEXT, number INTEGER, content BLOB,
    UNIQUE (entry, name, number));
CREATE TABLE IF NOT EXISTS origins (entry INTEGER REFERENCES entries ON DELETE CASCADE, path BLOB, stamp TEXT);
CREATE INDEX IF NOT EXISTS by_job ON entries (job);
CREATE INDEX IF NOT EXISTS by_entry ON origins (entry);
CREATE INDEX IF NOT EXISTS by_path ON origins (path);
"""

Stamp = tuple[int, int, int]
"""It tells one version of a file from another."""


class CacheError(Exception):
    """The store is damaged, locked or cannot be written, or has lost an entry."""


class Entry(NamedTuple):
    key: bytes
    """It stands for all that the content depends on, so what is stored under a key never changes."""
    parts: Mapping[str, Sequence[bytes]]
    origins: Mapping[str, Stamp | None] = {}
    """By real path. With a stamp, the entry also goes when that file changes."""
    job: str = ""


def stamp_of(status: os.stat_result) -> Stamp:
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def cache_folder(*parts: str) -> Path:
    """The cache is closed to other users, unless DEMUR_CACHE names a folder that holds other things too."""
    from platformdirs import user_cache_path

    home = Path(os.environ.get("DEMUR_CACHE") or user_cache_path("demur"))
    with suppress(OSError):
        home.mkdir(0o700, parents=True, exist_ok=True)
        if home.stat().st_mode & 0o077 and all(_OWN_NAMES.fullmatch(one.name) for one in home.iterdir()):
            home.chmod(home.stat().st_mode & 0o700)
    return home.joinpath(*parts)


class Cache:
    """Threads may share one. Each method may raise `CacheError`, and a damaged store is then made anew next time."""

    def __init__(self) -> None:
        self.path, self._lock = cache_folder(_FILE), threading.RLock()
        self._waiting, self._waiting_bytes, self._in_use = list[Entry](), 0, set[bytes]()
        with self._guarded():
            _remove_separate_stores(self.path.parent)
            self.path.touch(0o600) if not self.path.exists() else self.path.chmod(0o600)
            self._database = sqlite3.connect(self.path, _SECONDS_FOR_A_LOCK, check_same_thread=False)
            self._database.executescript(_SCHEMA)
            some = self._database.execute("SELECT * FROM origins ORDER BY random() LIMIT ?", [_FILES_CHECKED])
            self._erase_outdated(some.fetchall())

    def __del__(self) -> None:
        with suppress(AttributeError):
            self._database.close()

    def add(self, entry: Entry) -> None:
        """Nothing is written until enough has gathered, or until `commit`."""
        # zlib adds a checksum, which SQLite lacks.
        parts = {name: [zlib.compress(one, 1) for one in contents] for name, contents in entry.parts.items()}
        with self._lock:
            self._waiting.append(entry._replace(parts=parts))
            self._waiting_bytes += sum(len(one) for contents in parts.values() for one in contents)
            if self._waiting_bytes > _BYTES_BETWEEN_COMMITS:
                self.commit()

    def commit(self) -> None:
        with self._guarded(), self._database as database:
            waiting, self._waiting, self._waiting_bytes = self._waiting, [], 0
            for key, parts, origins, job in waiting:
                rows = [(name, *numbered) for name, contents in parts.items() for numbered in enumerate(contents)]
                own = key, job, time.time(), sum(len(content) for *_, content in rows)
                entry = database.execute("REPLACE INTO entries VALUES (NULL, ?, ?, ?, ?)", own).lastrowid
                database.executemany("INSERT INTO parts VALUES (?, ?, ?, ?)", [(entry, *row) for row in rows])
                files = [(entry, os.fsencode(path), stamp and str(stamp)) for path, stamp in origins.items()]
                database.executemany("INSERT INTO origins VALUES (?, ?, ?)", files)
                self._in_use.add(key)
            if waiting:
                self._keep_to_the_limit()

    def find(self, keys: Iterable[bytes], name: str) -> Iterator[tuple[bytes, bytes]]:
        """Each key that has an entry, with its first part of that name."""
        query = "SELECT id, used, content FROM entries JOIN parts ON id = entry WHERE key = ? AND name = ? LIMIT 1"
        now, stale = time.time(), []
        for key in keys:
            with self._guarded():
                rows = self._database.execute(query, (key, name)).fetchall()
                found = [zlib.decompress(content) for *_, content in rows]
            if found:
                self._in_use.add(key)
                stale += [(now, rows[0][0])] * (rows[0][1] < now - _SECONDS_BETWEEN_TOUCHES)
                yield key, found[0]
        with self._guarded(), self._database as database:
            for touch in stale:
                database.execute("UPDATE entries SET used = ? WHERE id = ?", touch)

    def part(self, key: bytes, name: str, number: int = 0) -> bytes:
        query = "SELECT content FROM entries JOIN parts ON id = entry WHERE key = ? AND name = ? AND number = ?"
        with self._guarded():
            if not (rows := self._database.execute(query, (key, name, number)).fetchall()):
                raise CacheError
            return zlib.decompress(rows[0][0])

    def erase_others(self, job: str, keys: Iterable[bytes]) -> None:
        """What a job stored in earlier runs, and no longer needs."""
        with self._guarded():
            kept, stored = set(keys), self._database.execute("SELECT id, key FROM entries WHERE job = ?", [job])
            self._erase([entry for entry, key in stored.fetchall() if key not in kept])

    def erase_outdated_under(self, folder: str, known: Mapping[str, Stamp]) -> None:
        """`known`: files that were just looked at, which need no second look."""
        with self._guarded():
            edges = os.fsencode(folder), os.fsencode(folder) + b"\xff"
            rows = self._database.execute("SELECT * FROM origins WHERE path BETWEEN ? AND ?", edges).fetchall()
            self._erase_outdated([row for row in rows if row[2] != str(known.get(os.fsdecode(row[1])))])

    def _erase_outdated(self, origins: list[tuple[int, bytes, str | None]]) -> None:
        def is_outdated(path: bytes, stamp: str | None) -> bool:
            try:
                return stamp not in (None, str(stamp_of(os.stat(path))))  # noqa: PTH116
            except OSError:
                return True

        self._erase([entry for entry, path, stamp in origins if is_outdated(path, stamp)])

    def _keep_to_the_limit(self) -> None:
        """The entries that were used longest ago go first. Those that this process is using stay."""
        [(size,)] = self._database.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
        if size > SIZE_LIMIT:
            entries = self._database.execute("SELECT id, key, size FROM entries ORDER BY used").fetchall()
            surplus, doomed = (1 - 0.9 * SIZE_LIMIT / size) * sum(own for *_, own in entries), []
            for entry, key, own in entries:
                if surplus > 0 and key not in self._in_use:
                    surplus -= own
                    doomed.append(entry)
            self._erase(doomed)

    def _erase(self, entries: list[int]) -> None:
        if entries:
            with self._database as database:
                database.executemany("DELETE FROM entries WHERE id = ?", zip(entries))

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except (sqlite3.Error, OSError, zlib.error, ValueError, TypeError) as error:
            is_passing = re.search("BUSY|LOCKED|FULL|READONLY|CANTOPEN|IOERR", getattr(error, "sqlite_errorname", ""))
            if not (is_passing or isinstance(error, OSError)):
                with suppress(OSError):
                    self.path.unlink()
            raise CacheError(error) from error


def _remove_separate_stores(home: Path) -> None:
    """Version 0.1 kept a store for each folder, job and teacher. Any user could read those."""
    for folder in filter(Path.is_dir, (home / name for name in ("documents", "progress", "teachers"))):
        with suppress(OSError):
            if stores := [path for path in folder.iterdir() if re.fullmatch(r"[0-9a-f]{24,32}\.sqlite.*", path.name)]:
                for path in stores:
                    path.unlink()
                folder.rmdir()
