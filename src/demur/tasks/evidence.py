"""The texts that a file's answers came from, as far as they can still be found."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path

from demur.documents.attachments import Part, file_behind, with_attachments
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
        self._parts, self._collection = lru_cache(maxsize=4)(_parts_of), cache(self._opened)

    def found(self, one: Judgement) -> Part | None:
        """A file of answers may come from anyone, so only a document that holds the quote is ever shown."""
        return next((part for _, part in self._candidates(one.source) if _quotes(one, part)), None)

    def document_of(self, rows: Sequence[Judgement]) -> Part | None:
        """That of one source's rows. Without any quote, it must lie under a folder that its user is working in."""
        homes = [one.resolve() for one in (Path(), self._answers.parent, *self._named)]
        for path, part in self._candidates(rows[0].source):
            is_vouched_for = any(one.answer for one in rows) or any(map(path.resolve().is_relative_to, homes))
            if is_vouched_for and all(_quotes(one, part) for one in rows):
                return part
        return None

    def _candidates(self, source: str) -> Iterator[tuple[Path, Part]]:
        return (
            (path, part) for path, inside in self._places(source) for part in self._parts(path) if part[0] == inside
        )

    def text_asked(self, one: Judgement) -> str | None:
        """Of a question that was put to a text, and not to documents. None if that is gone, or has changed."""
        return self._whole_text(one)

    def source_of_correction(self, one: Judgement, quote: str) -> str:
        """The other file that holds it, or nothing if the answer's own does. Raises if it stands nowhere."""
        own = "\n".join(part[1].pages) if (part := self.found(one)) else self._whole_text(one)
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

    def _places(self, source: str) -> list[tuple[Path, str]]:
        """Each file that may be it or hold it, and what follows that file's name in an attachment's."""
        if not (source and (self._scope.include or is_document(source))):
            return []
        parts = Path(source).parts
        moved = (folder.joinpath(*parts[first:]) for folder in self._named for first in range(len(parts)))
        named = (path for path in self._named if path.name == parts[-1])
        places = (Path(source), self._answers.parent / source, *moved, *named)
        return [(file, path.as_posix()[len(file.as_posix()) :]) for path in places if (file := file_behind(path))]

    def _opened(self) -> Collection | None:
        folders = self._named or sorted(
            {path.parent for source in self._sources for path, _ in self._places(source)[:1]}
        )
        with suppress(DemurError), collecting_warnings():
            return Collection(Listing(replace(self._scope, paths=folders), [self._answers]))
        return None


def missing_text(one: Judgement) -> str:
    remedy = "Start again with --documents and its folder." if one.source else "Put it back as it was."
    return f"{one.source or one.asked_in or 'The text'} is missing or has changed, so only a part is shown. {remedy}"


def _quotes(one: Judgement, part: Part) -> bool:
    return one.answer in "".join(part[1].pages[(one.page or 1) - 1 :][:1])


def _holds(text: str, quote: str) -> bool:
    return " ".join(quote.lower().split()) in " ".join(text.lower().split())


def _parts_of(path: Path) -> list[Part]:
    try:
        with collecting_warnings():
            return with_attachments(read_bytes(path, FILE_LIMIT), path.name, extract)
    except DemurError:
        return []
