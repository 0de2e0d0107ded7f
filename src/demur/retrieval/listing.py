"""Which files stand under the paths that a user names, and which version of each."""

import os
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path

from demur.documents.extraction import is_document, not_a_document
from demur.errors import DemurError
from demur.files import reading

Stamp = tuple[int, int, int]

_MOST_WORDS_IN_A_PATH = 4
"""A longer one that does not exist is probably the text itself."""


class Listing:
    """Paths keep the form that they were given in, even if the working folder changes later."""

    def __init__(self, paths: Sequence[Path], left_out: Sequence[Path] = (), cached: bool = True) -> None:
        """`left_out`: a command's own input and output, which may lie in a folder of documents."""
        self.paths, self.base, self.cached = paths, Path.cwd(), cached
        self._left_out = {path.resolve() for path in left_out}
        self._names_left_out = {path.name for path in left_out}

    def place(self, name: str | Path) -> Path:
        return Path(name) if Path.cwd() == self.base else self.base / name

    def look(self) -> tuple[dict[str, Stamp], dict[str, str]]:
        """The files to read, and the others with the reason why not."""
        unread: dict[str, str] = {}
        stamps, seen = {}, set()
        for path in self.paths:
            if not os.path.lexists(self.place(path)) and len(str(path).split()) > _MOST_WORDS_IN_A_PATH:
                raise DemurError(
                    f"{textwrap.shorten(str(path), 150)} does not exist. Check the path. "
                    "A text itself goes on standard input, or in Python into ask as a str."
                )
            with reading(path):
                own = self.place(path).stat()
            for name, status in self._files_in(str(path), unread) if self.place(path).is_dir() else [(str(path), own)]:
                if (identity := (status.st_dev, status.st_ino or name)) not in seen:
                    seen.add(identity)
                    stamps[name] = status.st_size, status.st_mtime_ns, status.st_ctime_ns
        return stamps, unread

    def _files_in(self, folder: str, unread: dict[str, str]) -> Iterator[tuple[str, os.stat_result]]:
        """Hidden files are nobody's documents, and are passed over."""
        try:
            entries = sorted(os.scandir(self.place(folder)), key=lambda entry: entry.name)
        except OSError as error:
            entries, unread[folder] = [], f"{folder} cannot be listed: {error.strerror}."
        prefix = str(Path(folder, "_"))[:-1]
        for entry in (entry for entry in entries if not entry.name.startswith((".", "~$"))):
            name = prefix + entry.name
            if entry.name in self._names_left_out and self.place(name).resolve() in self._left_out:
                continue
            try:
                if entry.is_dir(follow_symlinks=False):
                    yield from self._files_in(name, unread)
                elif entry.is_dir():
                    unread[name] = f"{name} is a link to a folder. Name it to have it read."
                elif is_document(entry.name) and (status := entry.stat()) and entry.is_file():
                    yield name, status
                else:
                    unread[name] = not_a_document(name)
            except OSError as error:
                unread[name] = f"{name} cannot be read: {error.strerror}. Check the path and its permissions."
