"""The files that a visitor has dropped on the page. They last until they are removed, or the server stops."""

import secrets
import threading
from pathlib import PurePosixPath

from demur.documents.extraction import not_a_document
from demur.errors import DemurError
from demur.files import MEGABYTE, free_name
from demur.retrieval.collection import Collection
from demur.retrieval.held import Document
from demur.retrieval.listing import Listing, NothingToRead
from demur.retrieval.scope import Scope

SHELF_LIMIT, MOST_FILES = 200 * MEGABYTE, 2000
_MOST_SHELVES, _MOST_HELD = 16, 600 * MEGABYTE


class ShelfGone(DemurError):
    """The server has restarted, or needed the room. The page then sends the files again."""


class Shelf:
    """Its files are held in memory, and never reach the disk."""

    def __init__(self) -> None:
        self._files, self._lock = dict[str, bytes](), threading.Lock()
        self._opened: tuple[Collection | None, dict[str, str]] | None = None

    def add(self, name: str, content: bytes) -> str:
        """Returns its name here. One that another file has gets a number, so no file replaces another."""
        parts = [part.strip("/").lstrip(".") or "_" for part in PurePosixPath(name.replace("\\", "/")).parts]
        path = PurePosixPath(*parts or ["_"])
        with self._lock:
            if sum(map(len, self._files.values())) + len(content) > SHELF_LIMIT or len(self._files) >= MOST_FILES:
                raise DemurError(
                    f"The page takes up to {MOST_FILES:,} files and {SHELF_LIMIT // MEGABYTE} MB. "
                    "Name more than that when starting demur serve."
                )
            name = str(path) if self._files.get(str(path)) == content else free_name(path, self._files)
            self._files[name], self._opened = content, None
        return name

    def remove(self, source: str) -> str | None:
        """Returns the file's name. An attachment goes with its mail."""
        with self._lock:
            names = (source, *map(str, PurePosixPath(source).parents))
            if name := next((one for one in names if one in self._files), None):
                del self._files[name]
                self._opened = None
        return name

    def opened(self) -> tuple[Collection | None, dict[str, str]]:
        """Its documents. If none can be read, each file with the cause instead."""
        with self._lock:
            self._opened = self._opened or self._open()
            return self._opened

    def _open(self) -> tuple[Collection | None, dict[str, str]]:
        held, refused = [], {}
        for name, content in sorted(self._files.items()):
            try:
                held.append(Document(content, name))
            except DemurError:
                refused[name] = not_a_document(name)
        try:
            return Collection(Listing(Scope(), held=held, refused=refused)), {}
        except NothingToRead as error:
            return None, dict(error.skipped)

    @property
    def size(self) -> int:
        return sum(map(len, list(self._files.values())))


class Shelves:
    def __init__(self) -> None:
        self._shelves: dict[str, Shelf] = {}

    def new(self) -> str:
        """Its key cannot be guessed, so nobody sees another visitor's files."""
        while len(self._shelves) >= _MOST_SHELVES or sum(one.size for one in self._shelves.values()) > _MOST_HELD:
            del self._shelves[next(iter(self._shelves))]
        self._shelves[key := secrets.token_urlsafe(16)] = Shelf()
        return key

    def clear(self) -> None:
        self._shelves.clear()

    def __getitem__(self, key: str) -> Shelf:
        if not (shelf := self._shelves.pop(key, None)):
            raise ShelfGone("The server no longer has your files. Add them again.")
        return self._shelves.setdefault(key, shelf)  # The one that was used longest ago is now the first.
