"""What has been extracted from each file, kept in SQLite so that one changed file costs one file's work."""

import sqlite3
import threading
import zlib
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec

from demur.documents.blocks import Document
from demur.retrieval.passage import Passage

_SECONDS_FOR_A_LOCK = 20
_BYTES_BETWEEN_COMMITS = 4_000_000
_SCHEMA = """
PRAGMA auto_vacuum = FULL;
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS parts (file BLOB, kind TEXT, number INTEGER, content BLOB, UNIQUE (kind, file, number));
"""


class StoreError(Exception):
    """The cache is damaged, locked or cannot be written."""


class Summary(msgspec.Struct, frozen=True, array_like=True):
    """What opening a collection needs of each file."""

    passages: int = 0
    entry: bytes = b""
    """The retriever's."""
    notices: Sequence[str] = ()
    failure: str | None = None


class Store:
    """A file's key stands for one version of it, so what is stored under a key never changes."""

    def __init__(self, path: Path | None) -> None:
        """Without a path, it is kept in memory."""
        self.path, self._waiting, self._waiting_bytes = path, list[tuple[bytes, str, int, bytes]](), 0
        self._lock = threading.RLock()
        with self._guarded():
            if path:
                path.parent.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(path or ":memory:", _SECONDS_FOR_A_LOCK, check_same_thread=False)
            self._database.executescript(_SCHEMA)

    def __del__(self) -> None:
        with suppress(AttributeError):
            self._database.close()

    def add(self, key: bytes, summary: Summary, **parts: Sequence[object]) -> None:
        """Nothing is written until enough has gathered, or until `commit`."""
        for kind, values in (*parts.items(), ("summary", [summary])):
            for number, value in enumerate(values):
                # zlib adds a checksum, which SQLite lacks. Summaries are read all at once, and so are left unpacked.
                content = zlib.compress(msgspec.msgpack.encode(value), 0 if kind == "summary" else 1)
                self._waiting.append((key, kind, number, content))
                self._waiting_bytes += len(content)
        if self._waiting_bytes > _BYTES_BETWEEN_COMMITS:
            self.commit()

    def commit(self) -> None:
        with self._guarded(), self._database:
            self._database.executemany("INSERT OR REPLACE INTO parts VALUES (?, ?, ?, ?)", self._waiting)
        self._waiting, self._waiting_bytes = [], 0

    def remove(self, keys: Collection[bytes]) -> None:
        doomed = [(kind, key) for key in keys for kind in ("summary", "document", "passages", "words")]
        with self._guarded(), self._database:
            self._database.executemany("DELETE FROM parts WHERE kind = ? AND file = ?", doomed)

    def summaries(self) -> dict[bytes, Summary]:
        with self._guarded():
            rows = self._database.execute("SELECT file, content FROM parts WHERE kind = 'summary'")
            return {key: _decoded(content, Summary) for key, content in rows}

    def vocabulary(self) -> set[str]:
        with self._guarded():
            rows = self._database.execute("SELECT content FROM parts WHERE kind = 'words'")
            return {word for (content,) in rows for word in _decoded(content, str).split()}

    def document(self, key: bytes) -> Document:
        return self._one(key, "document", 0, Document)

    def passage(self, key: bytes, number: int) -> Passage:
        return self._one(key, "passages", number, Passage)

    def _one(self, key: bytes, kind: str, number: int, shape: type) -> Any:
        with self._guarded():
            found = "SELECT content FROM parts WHERE kind = ? AND file = ? AND number = ?"
            [(content,)] = self._database.execute(found, (kind, key, number))
            return _decoded(content, shape)

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except (sqlite3.Error, OSError, zlib.error, msgspec.MsgspecError, ValueError, TypeError) as error:
            raise StoreError from error


def _decoded(content: bytes, shape: type) -> Any:
    return msgspec.msgpack.decode(zlib.decompress(content), type=shape)
