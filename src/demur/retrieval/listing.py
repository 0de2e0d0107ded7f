"""Which documents stand under the paths that a user names, and which version of each."""

import os
import stat
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from demur.cache import Stamp, stamp_of
from demur.documents.extraction import KINDS, is_document, not_a_document
from demur.documents.limits import FILE_LIMIT
from demur.errors import DemurError
from demur.files import encoded, read_bytes, reading
from demur.retrieval.held import Document
from demur.retrieval.scope import Scope
from demur.retrieval.skipping import reasons_for

_MOST_WORDS_IN_A_PATH = 4
"""A longer one that does not exist is probably the text itself."""


class Version(NamedTuple):
    real_path: str | None
    """None for a document that is held in memory, or comes from a pipe."""
    stamp: Stamp


class NothingToRead(DemurError):
    skipped: Mapping[str, str] = {}
    """Each file, with its cause."""


class Listing:
    """Paths keep the form that they were given in, even if the working folder changes later."""

    def __init__(
        self,
        scope: Scope,
        left_out: Sequence[Path] = (),
        held: Sequence[Document] = (),
        refused: Mapping[str, str] = {},
    ) -> None:
        """`left_out`: a command's own input and output, which may lie in a folder of documents.

        `refused`: what was offered beside the `held` documents, and why it is none.
        """
        self.scope, self.base, self._refused = scope, Path.cwd(), refused
        self.held = {one.name: one for one in held}
        self._left_out = {path.resolve() for path in left_out}
        self._names_left_out = {path.name for path in left_out}

    def nothing_to_read(self, skipped: Mapping[str, str]) -> DemurError:
        remedy = (
            f"Check the patterns: {self.scope.patterns}."
            if self.scope.patterns
            else f"Name a folder with {KINDS} files."
        )
        error = NothingToRead(
            f"{str(self.scope) or 'What was given'} holds no document that can be read. {remedy}{reasons_for(skipped)}"
        )
        error.skipped = skipped
        return error

    def place(self, name: str | Path) -> Path:
        return Path(name) if Path.cwd() == self.base else self.base / name

    def real_paths(self) -> list[Path]:
        return [self.place(path).resolve() for path in self.scope.paths]

    def takes(self, attachment: str) -> bool:
        """It comes with its mail, unless a pattern excludes it."""
        path = Path(attachment)
        root = next((one for one in self.scope.paths if path.is_relative_to(one)), Path())
        return not self.scope.excludes(path.relative_to(root).as_posix(), attachment) if self.scope.exclude else True

    def content(self, name: str) -> bytes:
        content = self.held[name].content if name in self.held else read_bytes(self.place(name), FILE_LIMIT)
        return encoded(content) if isinstance(content, str) else content

    def look(self) -> tuple[dict[str, Version], dict[str, str]]:
        """The documents to read, and the others with the reason why not."""
        unread = dict(self._refused)
        versions = {name: Version(None, (0, 0, 0)) for name in self.held if self.scope.takes(name, name)}
        seen, roots = set(), self.real_paths()
        for path, real in zip(self.scope.paths, roots, strict=True):
            if not os.path.lexists(self.place(path)) and len(str(path).split()) > _MOST_WORDS_IN_A_PATH:
                raise DemurError(
                    f"{textwrap.shorten(str(path), 150)} does not exist. Check the path. "
                    "A text itself goes on standard input, or in Python into ask as a str."
                )
            with reading(path):
                own = self.place(path).stat()
            if stat.S_ISDIR(own.st_mode):
                found = self._files_in(str(path), "", str(real), roots, unread)
            else:
                found = iter([(str(path), str(real), own)] * self.scope.takes(path.name, str(path)))
            for name, real_path, status in found:
                if name in self.held:
                    raise DemurError(f"A document from memory has the name of the file {name}. Give it another.")
                if (identity := (status.st_dev, status.st_ino or name)) not in seen:
                    seen.add(identity)
                    versions[name] = Version(real_path if stat.S_ISREG(status.st_mode) else None, stamp_of(status))
        return versions, unread

    def _files_in(
        self, folder: str, inside: str, real: str, roots: Sequence[Path], unread: dict[str, str]
    ) -> Iterator[tuple[str, str, os.stat_result]]:
        """Each one's name, real path and status. Hidden files are nobody's documents, and are passed over."""
        try:
            entries = sorted(os.scandir(self.place(folder)), key=lambda entry: entry.name)
        except OSError as error:
            entries, unread[folder] = [], f"{folder} cannot be listed: {error.strerror}."
        prefix, real_prefix = (str(Path(one, "_"))[:-1] for one in (folder, real))
        for entry in (entry for entry in entries if not entry.name.startswith((".", "~$"))):
            name, own = prefix + entry.name, inside + entry.name
            if entry.name in self._names_left_out and self.place(name).resolve() in self._left_out:
                continue
            try:
                if not (self.scope.may_take_from if entry.is_dir() else self.scope.takes)(own, name):
                    continue
                real_path = os.path.realpath(entry) if entry.is_symlink() else real_prefix + entry.name
                if entry.is_dir(follow_symlinks=False):
                    yield from self._files_in(name, f"{own}/", real_path, roots, unread)
                elif entry.is_dir():
                    unread[name] = f"{name} is a link to a folder. Name it to have it read."
                elif not (
                    (self.scope.include or is_document(entry.name)) and (status := entry.stat()) and entry.is_file()
                ):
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
