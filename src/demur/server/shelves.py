"""The files that a visitor has dropped on the page. They last until they are replaced, or the server stops."""

import secrets
import threading
from itertools import chain, count
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any

from demur.errors import DemurError
from demur.files import MEGABYTE
from demur.retrieval.collection import Collection
from demur.retrieval.listing import Listing

SHELF_LIMIT, MOST_FILES = 200 * MEGABYTE, 2000
_MOST_SHELVES = 16


class Shelf:
    def __init__(self) -> None:
        self._home = TemporaryDirectory(prefix="demur-")
        self._folder, self._size, self._count = Path(self._home.name), 0, 0
        self._lock = threading.Lock()
        self._documents: Collection | None = None

    def add(self, name: str, content: bytes) -> None:
        """A name that is taken gets a number, so no file replaces another."""
        parts = [part.lstrip(".~") or "_" for part in PurePosixPath(name.replace("\\", "/").replace(":", "_")).parts]
        with self._lock:
            self._size, self._count, self._documents = self._size + len(content), self._count + 1, None
            if self._size > SHELF_LIMIT or self._count > MOST_FILES:
                raise DemurError(
                    f"The page takes up to {MOST_FILES:,} files and {SHELF_LIMIT // MEGABYTE} MB. "
                    "Name more than that when starting demur serve."
                )
            try:
                path = self._folder.joinpath(*(part.strip("/") for part in parts or ["_"]))
                numbered = (path.with_stem(f"{path.stem} ({number})") for number in count(2))
                path = next(free for free in chain([path], numbered) if not free.exists())
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
            except (OSError, ValueError) as error:
                raise DemurError(f"{name} cannot be kept under that name. Rename it.") from error

    @property
    def documents(self) -> Collection:
        with self._lock:
            try:
                self._documents = self._documents or Collection(Listing([self._folder], cached=False))
            except DemurError as error:
                raise DemurError(self.shown(str(error)).replace(str(self._folder), "What was dropped")) from error
            return self._documents

    def source_of(self, name: str) -> str:
        return str(self._folder / name)

    def shown(self, value: Any) -> Any:
        """A reply, with its files called what their owner calls them."""
        if isinstance(value, dict):
            return {key: self.shown(part) for key, part in value.items()}
        if isinstance(value, list):
            return list(map(self.shown, value))
        return value.replace(self.source_of("_")[:-1], "") if isinstance(value, str) else value


class Shelves:
    def __init__(self) -> None:
        self._shelves: dict[str, Shelf] = {}

    def new(self, replacing: str | None) -> str:
        """Its key cannot be guessed, so nobody sees another visitor's files."""
        self._shelves.pop(replacing or "", None)
        if len(self._shelves) >= _MOST_SHELVES:
            del self._shelves[next(iter(self._shelves))]
        self._shelves[key := secrets.token_urlsafe(16)] = Shelf()
        return key

    def clear(self) -> None:
        self._shelves.clear()

    def __getitem__(self, key: str) -> Shelf:
        if not (shelf := self._shelves.pop(key, None)):
            raise DemurError("The server no longer has your files. Drop them again.")
        return self._shelves.setdefault(key, shelf)  # The one that was used longest ago is now the first.
