"""Correcting a table document by document, with the fields that were declined too."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from demur.digests import checksum, digest
from demur.documents.attachments import Part
from demur.errors import DemurError
from demur.files import reading
from demur.labels.judged.answer_files import open_answers
from demur.labels.judged.judgements import NO_ANSWER, Judgement, as_correction, judgements_in, unquoted
from demur.retrieval.scope import Scope
from demur.saving import locked, require_writable
from demur.tasks.corrections import by_source, quote_in
from demur.tasks.evidence import Evidence
from demur.tasks.review import ChangedElsewhere

USUAL_DOCUMENTS = 20


@dataclass(frozen=True)
class Words:
    """What a person says that a field should hold."""

    text: str
    """Empty if the document does not have the field."""
    page: int | None = None
    start: int | None = None


def words_of(one: Judgement) -> Words:
    """As it stands: the correction, or else the answer."""
    if one.correct is False:
        return Words(
            "" if one.correction.lower() == NO_ANSWER else unquoted(one.correction),
            one.correction_page,
            one.correction_start,
        )
    return Words(one.answer, one.page, one.start)


def version_of(rows: Sequence[Judgement]) -> str:
    return digest(repr([(one.id, one.answer, one.correct, one.correction) for one in rows])).hex()[:16]


class Correcting:
    """The documents are drawn at random. The file is the only state."""

    def __init__(self, path: Path, size: int, scope: Scope) -> None:
        self.path, self._size, self._lock, self._seen = path, size, threading.RLock(), ""
        self._refresh()
        if not self._drawn:
            raise DemurError(f"{path} has no fields to correct, other than records. Name a table that extract wrote.")
        require_writable(path)
        self._evidence = Evidence(path, self._rows, scope)

    def _refresh(self) -> None:
        if (version := checksum(self.path)) != self._seen:
            self._file = open_answers(self.path)
            rows = judgements_in(self._file)
            columns = {one.field for one in rows if one.record}
            self._rows = [one for one in rows if one.field and one.field not in columns]
            drawn = sorted(by_source(self._rows).values(), key=lambda own: digest(Path(own[0].source).name))
            self._drawn, self._seen = drawn[: self._size], version

    def done(self) -> list[bool]:
        with self._lock:
            self._refresh()
            return [all(one.correct is not None for one in own) for own in self._drawn]

    def document(self, number: int) -> tuple[list[Judgement], Part | None]:
        """Its rows, and its text if that is still there."""
        with self._lock:
            self._refresh()
            if not 0 <= number < len(self._drawn):
                raise ChangedElsewhere(f"That document is no longer in {self.path}.")
            return self._drawn[number], self._evidence.document_of(self._drawn[number])

    def save(self, number: int, version: str, given: Sequence[Words]) -> None:
        """`given`: one for each of its rows. Nothing is written unless all of them stand in the document."""
        with self._lock, reading(self.path), locked(self.path):
            rows, part = self.document(number)
            if version != version_of(rows) or len(given) != len(rows):
                raise ChangedElsewhere("This document was just corrected elsewhere, and those corrections stay.")
            if not part:
                raise DemurError(
                    f"{rows[0].source} is missing or has changed. Start again with --documents and its folder."
                )
            changes = [_cells(one, words, part) for one, words in zip(rows, given, strict=True)]
            self._seen = ""
            for one, cells in zip(rows, changes, strict=True):
                self._file.save(one.entry, cells)


def _cells(one: Judgement, words: Words, part: Part) -> Mapping[str, str]:
    cells = dict.fromkeys(("correction", "correction_page", "correction_start"), "")
    cells |= {"skipped": ""} if one.skipped else {}
    if words.text.split() == one.answer.split():
        return cells | {"correct": "yes"}
    if not words.text.strip():
        return cells | {"correct": "no", "correction": NO_ANSWER}
    if not (quote := quote_in(part[1], words.text, one.question, words.page, words.start)):
        raise DemurError(f"The document does not hold the words given for {one.field}. Select them in its text.")
    place = {"correction_page": str(part[1].page_number(quote.page) or ""), "correction_start": str(quote.start)}
    return {"correct": "no", "correction": as_correction(quote.text)} | place
