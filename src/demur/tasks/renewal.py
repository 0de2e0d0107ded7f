"""Judgements of answers that an earlier version of a reader gave, carried over to the answers that it gives today."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from demur.answering.answer import as_json
from demur.answering.options import Options
from demur.answering.request import Request, request_on
from demur.answering.schema import read_fields
from demur.digests import digest
from demur.documents.attachments import file_behind
from demur.documents.blocks import ParsedDocument
from demur.errors import DemurError, collecting_warnings, tell
from demur.labels.judged.answer_files import open_answers
from demur.labels.judged.judgements import NO_ANSWER, Judgement, judgements_in
from demur.labels.judged.labels import whole_texts
from demur.labels.labelled.loading import contexts_in
from demur.labels.predictions import write_predictions
from demur.readers.answering import answers_to
from demur.readers.identity import stamp_of
from demur.readers.parts import Parts
from demur.readers.rows import rows_of
from demur.retrieval.collection import Collection
from demur.retrieval.listing import Listing
from demur.retrieval.scope import Scope
from demur.spreadsheets.sheets import cell_text
from demur.tasks.extract import Watch
from demur.tasks.journal import Rows
from demur.tasks.judged import is_outdated
from demur.tasks.shown_fields import fields_by_name


def _renewed(parts: Parts, rows: Sequence[Judgement], sources: "_Sources", options: Options, watch: Watch) -> Rows:
    """Today's answers to the same questions. A judgement stays wherever its quote does.

    `rejudge` marks the answers that stand in for a judged one, which count as wrong until they are judged.
    """
    asked: dict[str, list[Judgement]] = {}
    for one in rows:
        # Records may come and go, so those of a document are asked for together.
        key = f"{one.source}:{sources.fields[one.field].name}" if one.field else one.id
        asked.setdefault(key, []).append(one)
    given = [one for one in rows if one.answer]
    share_judged = sum(one.correct is not None for one in given) / max(1, len(given))
    found = Rows()
    for earlier in watch(asked.values(), len(asked)):
        for row in _asked_again(parts, earlier[0], sources, options):
            own = [one for one in earlier if one.field == row.get("field", "")] or earlier
            found.append(row | _verdict(row["answer"], own, share_judged))
    return found


def with_todays_answers(
    parts: Parts, path: Path, documents: Scope, fields: Path | None, options: Options, watch: Watch
) -> Path:
    """The file itself, if its answers are today's. Otherwise a file beside it that has those, and the judgements."""
    rows = judgements_in(open_answers(path))
    if not is_outdated(parts, rows, options.max_answer_words):
        return path
    # A file from other judgements, documents or fields would be stale, so those are in the name too.
    judged = [(one.id, one.correct, one.correction) for one in rows]
    inputs = (
        judged,
        sorted(one.resolve() for one in documents.paths),
        documents.patterns,
        fields and read_fields(fields),
    )
    mark = digest(stamp_of(parts, "fields", options.max_answer_words), repr(inputs)).hex()[:8]
    if not (out := path.with_name(f"{path.stem}-{mark}.jsonl")).exists():
        tell(f"{path} holds answers of an earlier version of this reader. Its questions are asked again.")
        write_predictions(out, _renewed(parts, rows, _Sources(path, rows, documents, fields), options, watch))
    tell(f"Going on with {out}, which holds today's answers and the judgements that still fit them.")
    return out


def _verdict(quote: str | None, earlier: Sequence[Judgement], share_judged: float) -> dict[str, Any]:
    """A question that was declined before could not be drawn then. It is drawn now, with the same chance."""
    said = " ".join((quote or "").split())
    for one in earlier if said else ():
        elsewhere = {"correction_source": one.correction_source} if one.correction_source else {}
        if one.correct is not None and " ".join(one.answer.split()) == said:
            return {"correct": one.correct, "correction": one.correction or None} | elsewhere
        if one.correction.lower() == NO_ANSWER or " ".join(one.correction.split()) == said:
            return {"correct": one.correction.lower() != NO_ANSWER, "correction": one.correction} | elsewhere
    is_drawn = int.from_bytes(digest(earlier[0].id)[:4]) / 2**32 < share_judged
    was_judged = any(one.correct is not None for one in earlier) if earlier[0].answer else is_drawn
    right = [one.answer if one.correct else one.correction for one in earlier if one.correct or one.correction]
    return {"correct": None, "correction": None, "rejudge": bool(said) and was_judged, "right_before": right}


def _asked_again(parts: Parts, one: Judgement, sources: "_Sources", options: Options) -> Iterator[dict[str, Any]]:
    if one.field:
        field = sources.fields[one.field]
        for row in rows_of(parts, [field], sources.document(one.source), one.source, None):
            yield {**row, "reader": stamp_of(parts, "fields")}
    else:
        request = sources.request_for(one)
        [answer] = answers_to(parts, [request], options)
        stamp = stamp_of(parts, request.regime, options.max_answer_words)
        asked = {"id": one.id, "question": one.question, "file": one.entry.values.get("file")}
        yield asked | as_json(answer) | {"reader": stamp, "asked_in": one.asked_in}


class _Sources:
    """Finds again what each question was asked of."""

    def __init__(self, path: Path, rows: Sequence[Judgement], documents: Scope, fields: Path | None) -> None:
        self._path, self._text_of = path, whole_texts(path, contexts_in)
        self.fields = fields_by_name(rows, fields)
        self._scope, self._collection = documents, cache(self._opened)
        self._rows = rows

    def document(self, source: str) -> ParsedDocument:
        return Collection(Listing(Scope([file_behind(path := self._file(source)) or path]))).document(path)

    def request_for(self, one: Judgement) -> Request:
        if one.asked_in:
            if not (text := self._text_of(one)):
                raise self._lacks(f"the text of question {one.id}", f"it in {one.asked_in}, as before")
            return request_on(one.question, text)
        limit = cell_text(one.entry.values.get("file"))
        return request_on(one.question, self._collection(), str(self._file(limit)) if limit else None)

    def _opened(self) -> Collection:
        """Unless they are named, the documents are the folders that the answers came from."""
        folders = self._scope.paths or sorted(
            {
                (file_behind(path) or path).parent
                for path in (self._file(one.source) for one in self._rows if one.source)
            }
        )
        if not folders:
            raise self._lacks("the documents", "their folder with --documents")
        with collecting_warnings():
            return Collection(Listing(replace(self._scope, paths=folders), [self._path]))

    def _file(self, source: str) -> Path:
        places = [Path(source), self._path.parent / source]
        places += [folder / Path(source).name for folder in self._scope.paths]
        if not (found := next((place for place in places if file_behind(place)), None)):
            raise self._lacks(source, "its folder with --documents")
        return found

    def _lacks(self, what: str, remedy: str) -> DemurError:
        return DemurError(
            f"{self._path} holds answers of an earlier version of this reader, so its questions must be asked again. "
            f"That needs {what}. Give {remedy}."
        )
