"""Files and folders to ask questions of."""

import json
import os
import shutil
import textwrap
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from demur.data.example import digest
from demur.documents.formats import EXTRACTORS, FILE_LIMIT, extract_pages, is_slow_to_extract, page_numbers
from demur.errors import DemurError, count_of, warn
from demur.files import cache_folder, read_bytes, reading, staged, users_path, write_text
from demur.retrieval.index import LONGEST_PARAGRAPH, Index, Page
from demur.retrieval.query import Passage, Query

_CACHE_VERSION = "1"
_PAUSE_PER_SECOND_OF_LOOKING = 20
"""Looking for changes in a large folder takes at most a twentieth of the time."""
_SKIPPED_SHOWN = 20
_MOST_WORDS_IN_A_PATH = 4
"""A longer one that does not exist is probably the text itself."""

AnyPath = str | os.PathLike[str]
Stamp = tuple[int, int, int]


class Documents:
    """Text, Markdown, HTML, PDF and Word files, and folders of them. A change to a file is noticed when asking."""

    skipped: dict[str, str]
    """The files in the folders that could not be read, each with the reason."""

    def __init__(self, *paths: AnyPath | Iterable[AnyPath]) -> None:
        given = [path for entry in paths for path in ([entry] if isinstance(entry, str | os.PathLike) else entry)]
        if not given or "" in given:
            raise DemurError("Documents needs the path of a file or a folder.")
        self._paths, self._base = [users_path(path) for path in given], Path.cwd()
        self._home = cache_folder("documents", _key(self._base, self._paths))
        self._lock, self._next_look = threading.Lock(), 0.0
        self._stamps: dict[str, Stamp] | None = None
        self._searched: Index | Passage
        self._refresh()

    def __repr__(self) -> str:
        return f"Documents({', '.join(repr(str(path)) for path in self._paths)})"

    def text(self, source: AnyPath | None, page: int | None = None) -> str:
        """The text that an answer's offsets count in: `documents.text(answer.source, answer.page)`."""
        self._refresh()
        name = str(Path(source or ""))
        if not self._stamps or name not in self._stamps:
            raise DemurError(f"{source} is not among these documents. Pass an answer's source.")
        pages = self._pages(name, self._stamps[name])
        if page not in (numbers := page_numbers(name, pages)):
            has = f"pages 1 to {len(pages)}" if numbers[0] else "no page numbers"
            raise DemurError(f"{name} has {has}, and the page asked for is {page}. Pass an answer's page.")
        return pages[numbers.index(page)]

    def _refresh(self) -> None:
        with self._lock:
            if (began := time.monotonic()) < self._next_look:
                return
            stamps, unread = self._look()
            pause = _PAUSE_PER_SECOND_OF_LOOKING * (time.monotonic() - began)
            if stamps != self._stamps:
                self._open(stamps, unread)
                self._stamps = stamps
                if self.skipped:
                    warn(f"Skipped {count_of(len(self.skipped), 'file')}:{_listed(self.skipped)}")
            self._next_look = began + pause

    def _place(self, path: AnyPath) -> Path:
        """Paths keep the form that they were given in, unless the working folder has changed since."""
        return Path(path) if Path.cwd() == self._base else self._base / path

    def _look(self) -> tuple[dict[str, Stamp], dict[str, str]]:
        unread: dict[str, str] = {}
        stamps, seen = {}, set()
        for path in self._paths:
            if not os.path.lexists(self._place(path)) and len(str(path).split()) > _MOST_WORDS_IN_A_PATH:
                raise DemurError(
                    f"{textwrap.shorten(str(path), 150)} does not exist. Check the path. "
                    "A text itself goes on standard input, or in Python into ask as a str."
                )
            with reading(path):
                is_folder = self._place(path).is_dir()
            for name in self._files_in(path, unread) if is_folder else [str(path)]:
                try:
                    with reading(Path(name)):
                        status = self._place(name).stat()
                except DemurError as error:
                    if name == str(path):
                        raise
                    unread[name] = str(error)
                    continue
                if (identity := (status.st_dev, status.st_ino or name)) not in seen:
                    seen.add(identity)
                    stamps[name] = status.st_size, status.st_mtime_ns, status.st_ctime_ns
        return stamps, unread

    def _files_in(self, folder: Path, unread: dict[str, str]) -> Iterator[str]:
        """Hidden files are nobody's documents, and are passed over."""
        try:
            entries = sorted(os.scandir(self._place(folder)), key=lambda entry: entry.name)
        except OSError as error:
            entries, unread[str(folder)] = [], f"{folder} cannot be listed: {error.strerror}."
        for entry in (entry for entry in entries if not entry.name.startswith((".", "~$"))):
            path = folder / entry.name
            if entry.is_dir(follow_symlinks=False):
                yield from self._files_in(path, unread)
            elif entry.is_file() and path.suffix.lower() in EXTRACTORS:
                yield str(path)
            elif entry.is_dir():
                unread[str(path)] = f"{path} is a link to a folder. Name it to have it read."
            else:
                unread[str(path)] = f"{path} is not a text, Markdown, HTML, PDF or Word (.docx) file."

    def _open(self, stamps: dict[str, Stamp], unread: dict[str, str]) -> None:
        folder = self._home / _key(stamps)
        with suppress(OSError, ValueError, EOFError):  # A cache that is missing or damaged is made anew.
            self.skipped = unread | json.loads((folder / "skipped.json").read_bytes())
            self._searched = Index.load(folder)
            return
        failed: dict[str, str] = {}
        pages = list(self._all_pages(stamps, failed))
        self.skipped = unread | failed
        if not pages:
            raise DemurError(
                f"{', '.join(map(str, self._paths))} holds no document that can be read. "
                f"Name a folder with text, Markdown, HTML, PDF or Word files.{_listed(self.skipped)}"
            )
        (source, page, text), *others = pages
        if not others and len(text) <= LONGEST_PARAGRAPH:
            self._searched = Passage(text=text, source=source, page=page)
            return
        self._searched = index = Index.build(pages)
        shutil.rmtree(self._home, ignore_errors=True)
        with suppress(DemurError), staged(folder) as stage:  # Without a cache, the next start is only slower.
            index.save(stage)
            (stage / "skipped.json").write_text(json.dumps(failed))

    def _all_pages(self, stamps: dict[str, Stamp], failed: dict[str, str]) -> Iterator[Page]:
        for name, stamp in stamps.items():
            try:
                pages = self._pages(name, stamp)
            except DemurError as error:
                if Path(name) in self._paths:
                    raise
                failed[name] = str(error)
                continue
            if blank := [number for number, text in enumerate(pages, 1) if not text.strip()]:
                warn(
                    f"{name} has {count_of(len(blank), 'page')} without text, first page {blank[0]}. A scan needs OCR."
                )
            yield from ((name, *page) for page in zip(page_numbers(name, pages), pages, strict=True) if page[1].strip())

    def _pages(self, name: str, stamp: Stamp) -> list[str]:
        if not is_slow_to_extract(name):
            return extract_pages(read_bytes(self._place(name), FILE_LIMIT), name)
        kept = cache_folder("texts", f"{_key(self._base / name)}.json")
        with suppress(OSError, ValueError):
            kept_stamp, pages = json.loads(kept.read_bytes())
            if tuple(kept_stamp) == stamp:
                return list(pages)
        pages = extract_pages(read_bytes(self._place(name), FILE_LIMIT), name)
        with suppress(DemurError):
            write_text(kept, json.dumps([stamp, pages]))
        return list(pages)


def query_on_documents(question: str, documents: Documents) -> Query:
    documents._refresh()
    searched = documents._searched
    return searched.query(question) if isinstance(searched, Index) else Query(question, [searched])


def _key(*parts: object) -> str:
    return digest(_CACHE_VERSION, *map(repr, parts)).hex()[:24]


def _listed(skipped: dict[str, str]) -> str:
    reasons = list(skipped.values())
    more = [f"and {len(reasons) - _SKIPPED_SHOWN:,} more"] if len(reasons) > _SKIPPED_SHOWN else []
    return "".join(f"\n  {reason}" for reason in reasons[:_SKIPPED_SHOWN] + more)
