"""The texts that a file's answers came from, as far as they can still be found."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path

from demur.documents.extraction import is_document
from demur.documents.guarded import extract
from demur.documents.limits import FILE_LIMIT
from demur.errors import DemurError, collecting_warnings
from demur.files import read_bytes
from demur.labels.judged.judgements import Judgement
from demur.labels.judged.labels import whole_texts
from demur.labels.labelled.loading import contexts_in
from demur.retrieval.collection import Collection
from demur.retrieval.listing import Listing
from demur.retrieval.scope import Scope


class Evidence:
    def __init__(self, answers: Path, rows: Sequence[Judgement], documents: Scope) -> None:
        """`documents`: where they lie now. By default, they are the folders that the answers came from."""
        self._answers, self._named, self._sources = answers, documents.paths, {one.source for one in rows} - {""}
        self._whole_text, self._scope = whole_texts(answers, contexts_in), documents
        self._pages, self._collection = lru_cache(maxsize=4)(_pages_of), cache(self._opened)

    def file_of(self, one: Judgement) -> Path | None:
        """A file of answers may come from anyone, so only a document that holds the quote is ever shown."""
        return next((path for path in self._places(one.source) if one.answer in self._page(path, one)), None)

    def text_of(self, one: Judgement) -> str | None:
        """The page or the text that the answer stands in. None if that is gone, or has changed."""
        return self._page(path, one) if (path := self.file_of(one)) else self._whole_text(one)

    def source_of_correction(self, one: Judgement, quote: str) -> str:
        """The other file that holds it, or nothing if the answer's own does. Raises if it stands nowhere."""
        path = self.file_of(one)
        own = "\n".join(self._pages(path)) if path else self._whole_text(one)
        if _holds(own or one.context or one.answer, quote):
            return ""
        was_asked_of_all = one.source and not one.field and not one.entry.values.get("file")
        if was_asked_of_all and (documents := self._collection()):
            likely = [passage.source for passage in documents.passages(f"{quote} {one.question}", None)]
            for source in dict.fromkeys([*filter(None, likely), *documents.sources()]):
                if _holds("\n".join(documents.document(source).pages), quote):
                    return source
        if not own:
            raise DemurError(f"{missing_text(one)} A correction must stand in what is shown.")
        where = " If they stand in another folder, name all folders with --documents." * bool(was_asked_of_all)
        raise DemurError(f"The text does not hold these words. Select them in it, or leave the box empty.{where}")

    def _places(self, source: str) -> list[Path]:
        if not (source and (self._scope.include or is_document(source))):
            return []
        parts = Path(source).parts
        moved = (folder.joinpath(*parts[first:]) for folder in self._named for first in range(len(parts)))
        named = (path for path in self._named if path.name == parts[-1])
        return [path for path in (Path(source), self._answers.parent / source, *moved, *named) if path.is_file()]

    def _page(self, path: Path, one: Judgement) -> str:
        return "".join(self._pages(path)[(one.page or 1) - 1 :][:1])

    def _opened(self) -> Collection | None:
        folders = self._named or sorted({path.parent for source in self._sources for path in self._places(source)[:1]})
        with suppress(DemurError), collecting_warnings():
            return Collection(Listing(replace(self._scope, paths=folders), [self._answers]))
        return None


def missing_text(one: Judgement) -> str:
    remedy = "Start again with --documents and its folder." if one.source else "Put it back as it was."
    return f"{one.source or one.asked_in or 'The text'} is missing or has changed, so only a part is shown. {remedy}"


def _holds(text: str, quote: str) -> bool:
    return " ".join(quote.lower().split()) in " ".join(text.lower().split())


def _pages_of(path: Path) -> list[str]:
    try:
        with collecting_warnings():
            return extract(read_bytes(path, FILE_LIMIT), path.name).pages
    except DemurError:
        return []
