"""The files that a visitor has dropped on the page. They last until they are replaced, or the server stops."""

import secrets
import threading
from pathlib import PurePosixPath

from demur.documents.extraction import not_a_document
from demur.errors import DemurError
from demur.files import MEGABYTE, free_name
from demur.retrieval.collection import Collection
from demur.retrieval.held import Document
from demur.retrieval.listing import Listing
from demur.retrieval.scope import Scope

SHELF_LIMIT, MOST_FILES = 200 * MEGABYTE, 2000
_MOST_SHELVES, _MOST_HELD = 16, 600 * MEGABYTE


class Shelf:
    """Its files are held in memory, and never reach the disk."""

    def __init__(self) -> None:
        self._files, self._lock = dict[str, bytes](), threading.Lock()
        self._documents: Collection | None = None

    def add(self, name: str, content: bytes) -> None:
        """A name that is taken gets a number, so no file replaces another."""
        parts = [part.strip("/").lstrip(".") or "_" for part in PurePosixPath(name.replace("\\", "/")).parts]
        path = PurePosixPath(*parts or ["_"])
        with self._lock:
            if sum(map(len, self._files.values())) + len(content) > SHELF_LIMIT or len(self._files) >= MOST_FILES:
                raise DemurError(
                    f"The page takes up to {MOST_FILES:,} files and {SHELF_LIMIT // MEGABYTE} MB. "
                    "Name more than that when starting demur serve."
                )
            self._files[free_name(path, self._files)], self._documents = content, None

    @property
    def documents(self) -> Collection:
        with self._lock:
            if not self._documents:
                held, refused = [], {}
                for name, content in sorted(self._files.items()):
                    try:
                        held.append(Document(content, name))
                    except DemurError:
                        refused[name] = not_a_document(name)
                self._documents = Collection(Listing(Scope(), held=held, refused=refused))
            return self._documents

    @property
    def size(self) -> int:
        return sum(map(len, list(self._files.values())))


class Shelves:
    def __init__(self) -> None:
        self._shelves: dict[str, Shelf] = {}

    def new(self, replacing: str | None) -> str:
        """Its key cannot be guessed, so nobody sees another visitor's files."""
        self._shelves.pop(replacing or "", None)
        while len(self._shelves) >= _MOST_SHELVES or sum(one.size for one in self._shelves.values()) > _MOST_HELD:
            del self._shelves[next(iter(self._shelves))]
        self._shelves[key := secrets.token_urlsafe(16)] = Shelf()
        return key

    def clear(self) -> None:
        self._shelves.clear()

    def __getitem__(self, key: str) -> Shelf:
        if not (shelf := self._shelves.pop(key, None)):
            raise DemurError("The server no longer has your files. Drop them again.")
        return self._shelves.setdefault(key, shelf)  # The one that was used longest ago is now the first.
