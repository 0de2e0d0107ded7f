"""The same fields from every file under some paths, into a table."""

import os
import stat
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby, product
from pathlib import Path
from typing import Any, get_args

from demur.answering.fields import Field
from demur.digests import digest
from demur.documents.attachments import with_attachments
from demur.documents.extraction import extraction_version
from demur.documents.guarded import extract
from demur.documents.limits import FILE_LIMIT
from demur.errors import DemurError, warn
from demur.files import read_bytes, reading
from demur.readers import thresholds
from demur.readers.answering import warn_of_drift
from demur.readers.identity import stamp_of, state_of
from demur.readers.reader import Reader
from demur.readers.rows import rows_of, unread_rows
from demur.retrieval.listing import Listing
from demur.retrieval.query import Regime
from demur.retrieval.scope import Scope
from demur.tasks.extracted import write_extracted
from demur.tasks.journal import Journal, Piece, Rows
from demur.tasks.workers import Workers, here

Watch = Callable[[Iterable[Any], int], Iterable[Any]]
"""Shows progress through that many items."""


@dataclass(frozen=True, kw_only=True)
class Tally:
    files: int
    new: int
    skipped: dict[str, str]
    """With why each was."""
    answered: Counter[str]
    """In how many files each field was."""


def extract_into(
    out: Path,
    reader: Reader,
    fields: Sequence[Field],
    scope: Scope,
    max_error: float | None,
    *,
    watch: Watch = lambda items, _: items,
    workers: Workers = here,
    not_documents: Sequence[Path] = (),
) -> Tally:
    """One file at a time, so memory does not grow with their number."""
    parts = reader.parts
    for field, regime in product((one for whole in fields for one in whole.asked), get_args(Regime)):
        thresholds.for_field(parts, field, regime, max_error)  # Refuses a rate before any reading is done.
    versions, unread = (listing := Listing(scope, [out, *not_documents])).look()
    names = sorted({*versions, *unread})
    if not versions:
        raise listing.nothing_to_read(unread)
    job = repr((state_of(parts), fields, max_error, extraction_version()))
    keys = [digest(job, name, str(versions.get(name) or unread[name])) for name in names]
    skipped, answered, confidences = dict[str, str](), Counter[str](), dict[str, list[float]]()
    owners = {one.name: field.name for field in fields for one in field.asked}

    def work(numbers: list[int]) -> Iterator[Piece]:
        pieces = ((number, names[number], unread.get(names[number]) or _content(names[number])) for number in numbers)
        for number, rows in watch(workers(partial(_rows_of_file, fields, max_error), reader, pieces), len(numbers)):
            if version := versions.get(names[number]):
                has_failed = rows[0]["confidence"] is None
                yield Piece(number, rows, None if has_failed else {str(version.real_path): version.stamp})
            else:
                yield Piece(number, rows, {os.path.realpath(names[number]): None})

    def counted(files: Iterator[Rows]) -> Iterator[Rows]:
        for tally in (skipped, answered, confidences):
            tally.clear()
        for rows in (list(own) for of_a_file in files for _, own in groupby(of_a_file, lambda row: row["source"])):
            answered.update({owners[row["field"]] for row in rows if row["answer"]})
            if rows[0]["confidence"] is None:
                skipped[rows[0]["source"]] = rows[0]["note"]
            for row in rows if max_error and rows[0]["confidence"] is not None else ():
                confidences.setdefault(row["field"], []).append(row["confidence"])
            yield rows

    new = Journal(out, keys).run(work, lambda files: write_extracted(out, fields, counted(files)))
    for name, seen in confidences.items():
        warn_of_drift(parts, parts.manifest.fields.get(name), seen)
    return Tally(files=len(names), new=new, skipped=skipped, answered=answered)


def _content(name: str) -> bytes | str:
    """The file's bytes, or why there are none."""
    try:
        with reading(path := Path(name)):
            is_file = stat.S_ISREG(path.stat().st_mode)
        return read_bytes(path, FILE_LIMIT) if is_file else f"{name} is a pipe or a device, which may never end."
    except DemurError as error:
        return str(error)


def _rows_of_file(
    fields: Sequence[Field], max_error: float | None, reader: Reader, piece: tuple[int, str, bytes | str]
) -> tuple[int, Rows]:
    number, name, content = piece
    try:
        if isinstance(content, str):
            raise DemurError(content)
        parts = with_attachments(content, name, extract)
    except DemurError as error:
        rows = unread_rows(fields, name, str(error))
    else:
        for notice in (notice for _, document, _ in parts for notice in document.notices):
            warn(notice)
        rows = [
            row
            for inside, document, _ in parts
            for row in rows_of(reader.parts, fields, document, name + inside, max_error)
        ]
    return number, [{**row, "reader": stamp_of(reader.parts, "fields")} for row in rows]
