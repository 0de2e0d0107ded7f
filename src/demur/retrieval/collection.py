"""Files and folders to ask questions of."""

import os
import threading
import time
from collections.abc import Callable, Iterable, Sequence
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
from demur.retrieval.passage import Passage
from demur.retrieval.query import Query
from demur.retrieval.retrievers import RETRIEVER
from demur.retrieval.store import Store, StoreError

_CACHE_VERSION = 4
_PAUSE_PER_SECOND_OF_LOOKING = 20
"""Looking for changes in a large folder takes at most a twentieth of the time."""
_LONGEST_LOOK = 0.5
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
        self._begin(Listing([users_path(path) for path in given]))

    def __getstate__(self) -> Listing:
        """Another process opens the same paths, and finds the index in the cache."""
        return self._listing

    def __setstate__(self, listing: Listing) -> None:
        self._begin(listing, wait=True)

    def _begin(self, listing: Listing, wait: bool = False) -> None:
        """`wait`: the files are looked at only when they are first asked."""
        self._listing, self.skipped = listing, {}
        self._lock, self._next_look = threading.Lock(), 0.0
        self._store: Store | None = None
        self._seen: tuple[dict[str, Stamp], dict[str, str]] | None = None
        self._told: set[str] = set()
        self._catalogue: Catalogue
        if not wait:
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
        for attempt in ("as it is", "again", "anew", "in memory"):
            if attempt != "as it is":
                self._forget(remove=attempt == "anew", in_memory=attempt == "in memory")
            with suppress(StoreError):
                return work(self._current())
        raise DemurError(f"{self!r} cannot be indexed. Check that there is memory enough.")

    def _forget(self, remove: bool, in_memory: bool) -> None:
        with self._lock:
            self._store, self._seen, self._next_look = Store(None) if in_memory else None, None, 0.0
            if remove:
                with suppress(OSError):
                    self._cache_file().unlink()

    def _current(self) -> Catalogue:
        """While one thread takes in a change, the others go on with the files as they were."""
        if (began := time.monotonic()) >= self._next_look and self._lock.acquire(blocking=self._seen is None):
            try:
                seen = self._listing.look()
                pause = _PAUSE_PER_SECOND_OF_LOOKING * min(time.monotonic() - began, _LONGEST_LOOK)
                if seen != self._seen:
                    self._open(*seen)
                self._seen, self._next_look = seen, time.monotonic() + pause
            finally:
                self._lock.release()
        return self._catalogue

    def _open(self, stamps: dict[str, Stamp], unread: dict[str, str]) -> None:
        if not self._store:
            worth_keeping = self._listing.cached and sum(size for size, *_ in stamps.values()) > LONGEST_PARAGRAPH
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
        catalogue.drop_old_versions()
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
        return cache_folder(
            "documents", f"{digest(repr((made_by, self._listing.base, self._listing.paths))).hex()[:24]}.sqlite"
        )


def documents_without(paths: Sequence[Path], left_out: Sequence[Path], cached: bool = True) -> Documents:
    documents = Documents.__new__(Documents)
    documents._begin(Listing([users_path(path) for path in paths], left_out, cached))
    return documents


def query_on_documents(question: str, documents: Documents, source: str | None = None) -> Query:
    """Of all the files, or of the one named."""
    return documents._use(lambda catalogue: catalogue.query(question, source and _name_in(catalogue, source)))


def passages_for(question: str, documents: Documents, source: str | None) -> Sequence[Passage]:
    """All of a file's passages, best first. Without a file, the best few of all."""
    return documents._use(lambda catalogue: catalogue.passages(question, source))


def version_of(documents: Documents, source: str = "") -> str:
    """It changes when the named file does, or any file if none is named."""
    return documents._use(lambda catalogue: catalogue.keys[source].hex() if source else catalogue.version)


def document_in(documents: Documents, source: AnyPath | None) -> Document:
    return documents._use(lambda catalogue: catalogue.document(_name_in(catalogue, source)))


def sources_of(documents: Documents) -> list[str]:
    """The files that were read."""
    return documents._use(lambda catalogue: list(catalogue.keys))


def notices_of(documents: Documents) -> list[str]:
    """What is amiss with files that were read."""
    return documents._use(lambda catalogue: catalogue.notices)


def path_of(documents: Documents, source: str) -> Path:
    return documents._use(lambda catalogue: documents._listing.place(_name_in(catalogue, source)))


def _name_in(catalogue: Catalogue, source: AnyPath | None) -> str:
    if (name := str(Path(source or ""))) not in catalogue.keys:
        raise DemurError(f"{source} is not among these documents. Pass an answer's source.")
    return name


def _listed(reasons: list[str]) -> str:
    more = [f"and {len(reasons) - _SHOWN:,} more"] if len(reasons) > _SHOWN else []
    return "".join(f"\n  {reason}" for reason in reasons[:_SHOWN] + more)
