"""Which documents stand under the paths that a user names, and which version of each."""

import os
import stat
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from demur.cache import Stamp, stamp_of
from demur.documents.extraction import is_document, not_a_document
from demur.documents.limits import FILE_LIMIT
from demur.errors import DemurError
from demur.files import read_bytes, reading

_MOST_WORDS_IN_A_PATH = 4
"""A longer one that does not exist is probably the text itself."""


class Version(NamedTuple):
    real_path: str | None
    """None for a document that is held in memory, or comes from a pipe."""
    stamp: Stamp


class Listing:
    """Paths keep the form that they were given in, even if the working folder changes later."""

    def __init__(self, paths: Sequence[Path], left_out: Sequence[Path] = (), held: Mapping[str, bytes] = {}) -> None:
        """`left_out`: a command's own input and output, which may lie in a folder of documents.

        `held`: documents in memory, by their names.
        """
        self.paths, self.base, self.held = paths, Path.cwd(), held
        self._left_out = {path.resolve() for path in left_out}
        self._names_left_out = {path.name for path in left_out}

    def __str__(self) -> str:
        return ", ".join(map(str, self.paths)) or "What was given"

    def place(self, name: str | Path) -> Path:
        return Path(name) if Path.cwd() == self.base else self.base / name

    def real_paths(self) -> list[Path]:
        return [self.place(path).resolve() for path in self.paths]

    def content(self, name: str) -> bytes:
        return self.held[name] if name in self.held else read_bytes(self.place(name), FILE_LIMIT)

    def look(self) -> tuple[dict[str, Version], dict[str, str]]:
        """The documents to read, and the others with the reason why not."""
        unread = {name: not_a_document(name) for name in self.held if not is_document(name)}
        versions = {name: Version(None, (len(self.held[name]), 0, 0)) for name in self.held if name not in unread}
        seen, roots = set(), self.real_paths()
        for path, real in zip(self.paths, roots, strict=True):
            if not os.path.lexists(self.place(path)) and len(str(path).split()) > _MOST_WORDS_IN_A_PATH:
                raise DemurError(
                    f"{textwrap.shorten(str(path), 150)} does not exist. Check the path. "
                    "A text itself goes on standard input, or in Python into ask as a str."
                )
            with reading(path):
                own = self.place(path).stat()
            is_folder = stat.S_ISDIR(own.st_mode)
            found = self._files_in(str(path), str(real), roots, unread) if is_folder else [(str(path), str(real), own)]
            for name, real_path, status in found:
                if (identity := (status.st_dev, status.st_ino or name)) not in seen:
                    seen.add(identity)
                    versions[name] = Version(real_path if stat.S_ISREG(status.st_mode) else None, stamp_of(status))
        return versions, unread

    def _files_in(
        self, folder: str, real: str, roots: Sequence[Path], unread: dict[str, str]
    ) -> Iterator[tuple[str, str, os.stat_result]]:
        """Each one's name, real path and status. Hidden files are nobody's documents, and are passed over."""
        try:
            entries = sorted(os.scandir(self.place(folder)), key=lambda entry: entry.name)
        except OSError as error:
            entries, unread[folder] = [], f"{folder} cannot be listed: {error.strerror}."
        prefix, real_prefix = (str(Path(one, "_"))[:-1] for one in (folder, real))
        for entry in (entry for entry in entries if not entry.name.startswith((".", "~$"))):
            name = prefix + entry.name
            if entry.name in self._names_left_out and self.place(name).resolve() in self._left_out:
                continue
            try:
                real_path = os.path.realpath(entry) if entry.is_symlink() else real_prefix + entry.name
                if entry.is_dir(follow_symlinks=False):
                    yield from self._files_in(name, real_path, roots, unread)
                elif entry.is_dir():
                    unread[name] = f"{name} is a link to a folder. Name it to have it read."
                elif not (is_document(entry.name) and (status := entry.stat()) and entry.is_file()):
                    unread[name] = not_a_document(name)
                elif entry.is_symlink() and not any(_is_open_under(Path(real_path), root) for root in roots):
                    unread[name] = (
                        f"{name} is a link to a file outside the folder, or a hidden one. Name it to have it read."
                    )
                else:
                    yield name, real_path, status
            except OSError as error:
                unread[name] = f"{name} cannot be read: {error.strerror}. Check the path and its permissions."


def _is_open_under(path: Path, root: Path) -> bool:
    return path.is_relative_to(root) and not any(part.startswith(".") for part in path.relative_to(root).parts)
