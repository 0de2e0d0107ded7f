"""Files and folders to ask questions of."""

import os
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TypeVar

from demur import __version__
from demur.data.example import digest
from demur.documents.blocks import Document
from demur.documents.extraction import KINDS
from demur.errors import DemurError, count_of, warn
from demur.files import cache_folder, users_path
from demur.retrieval.catalogue import Catalogue
from demur.retrieval.form import PASSAGE_FORM
from demur.retrieval.index import LONGEST_PARAGRAPH
from demur.retrieval.listing import Listing, Stamp
from demur.retrieval.query import Query
from demur.retrieval.retrievers import RETRIEVER
from demur.retrieval.store import Store, StoreError

_CACHE_VERSION = 2
_PAUSE_PER_SECOND_OF_LOOKING = 20
"""Looking for changes in a large folder takes at most a twentieth of the time."""
_SHOWN = 20

AnyPath = str | os.PathLike[str]
Result = TypeVar("Result")


class Documents:
    """Files, and folders of them: text, Markdown, HTML, PDF, Word, PowerPoint, Excel, CSV and e-mail.

    A change to a file is noticed when asking.
    """

    skipped: dict[str, str]
    """The files in the folders that could not be read, each with the reason."""

    def __init__(self, *paths: AnyPath | Iterable[AnyPath]) -> None:
        given = [path for entry in paths for path in ([entry] if isinstance(entry, str | os.PathLike) else entry)]
        if not given or "" in given:
            raise DemurError("Documents needs the path of a file or a folder.")
        self._listing = Listing([users_path(path) for path in given])
        self._lock, self._next_look = threading.Lock(), 0.0
        self._store: Store | None = None
        self._seen: tuple[dict[str, Stamp], dict[str, str]] | None = None
        self._told: set[str] = set()
        self._catalogue: Catalogue
        self._use(lambda _: None)

    def __repr__(self) -> str:
        return f"Documents({', '.join(repr(str(path)) for path in self._listing.paths)})"

    def text(self, source: AnyPath | None, page: int | None = None) -> str:
        """The text that an answer's offsets count in: `documents.text(answer.source, answer.page)`."""
        document = document_in(self, source)
        if page not in (numbers := list(map(document.page_number, range(len(document.pages))))):
            has = f"pages 1 to {len(numbers)}" if document.numbered else "no page numbers"
            raise DemurError(f"{source} has {has}, and the page asked for is {page}. Pass an answer's page.")
        return document.pages[numbers.index(page)]

    def _use(self, work: Callable[[Catalogue], Result]) -> Result:
        """A cache that fails is opened again, then made anew, and at last done without."""
        with self._lock:
            for attempt in ("as it is", "again", "anew"):
                with suppress(StoreError):
                    return work(self._current())
                self._store, self._seen, self._next_look = None, None, 0.0
                if attempt == "again":
                    with suppress(OSError):
                        self._cache_file().unlink()
            self._store = Store(None)
            return work(self._current())

    def _current(self) -> Catalogue:
        if (began := time.monotonic()) >= self._next_look:
            seen = self._listing.look()
            pause = _PAUSE_PER_SECOND_OF_LOOKING * (time.monotonic() - began)
            if seen != self._seen:
                self._open(*seen)
            self._seen, self._next_look = seen, time.monotonic() + pause
        return self._catalogue

    def _open(self, stamps: dict[str, Stamp], unread: dict[str, str]) -> None:
        if not self._store:
            worth_keeping = sum(size for size, *_ in stamps.values()) > LONGEST_PARAGRAPH
            self._store = Store(self._cache_file() if worth_keeping else None)
        catalogue, paths = Catalogue(self._listing, stamps, self._store), self._listing.paths
        if named := [failure for name, failure in catalogue.failures.items() if Path(name) in paths]:
            raise DemurError(named[0])
        self.skipped = unread | catalogue.failures
        if not catalogue.keys:
            raise DemurError(
                f"{', '.join(map(str, paths))} holds no document that can be read. "
                f"Name a folder with {KINDS} files.{_listed(list(self.skipped.values()))}"
            )
        self._catalogue = catalogue
        news = catalogue.notices[:_SHOWN] + [f"{len(catalogue.notices) - _SHOWN:,} more files have such faults."] * (
            len(catalogue.notices) > _SHOWN
        )
        if self.skipped:
            news.append(f"Skipped {count_of(len(self.skipped), 'file')}:{_listed(list(self.skipped.values()))}")
        for message in (message for message in news if message not in self._told):
            warn(message)
        self._told = set(news)

    def _cache_file(self) -> Path:
        made_by = __version__, _CACHE_VERSION, PASSAGE_FORM, RETRIEVER, bool(find_spec("rapidocr"))
        return cache_folder("documents", f"{digest(repr((made_by, vars(self._listing)))).hex()[:24]}.sqlite")


def query_on_documents(question: str, documents: Documents, source: str | None = None) -> Query:
    """Of all the files, or of the one named."""
    return documents._use(lambda catalogue: catalogue.query(question, source and _name_in(catalogue, source)))


def document_in(documents: Documents, source: AnyPath | None) -> Document:
    return documents._use(lambda catalogue: catalogue.document(_name_in(catalogue, source)))


def sources_of(documents: Documents) -> list[str]:
    """The files that were read."""
    return documents._use(lambda catalogue: list(catalogue.keys))


def _name_in(catalogue: Catalogue, source: AnyPath | None) -> str:
    if (name := str(Path(source or ""))) not in catalogue.keys:
        raise DemurError(f"{source} is not among these documents. Pass an answer's source.")
    return name


def _listed(reasons: list[str]) -> str:
    more = [f"and {len(reasons) - _SHOWN:,} more"] if len(reasons) > _SHOWN else []
    return "".join(f"\n  {reason}" for reason in reasons[:_SHOWN] + more)
