"""Every question of a file, answered into another."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice, tee
from pathlib import Path
from typing import Any

from demur.answering.answer import as_json
from demur.answering.options import Options
from demur.answering.request import Request, request_on
from demur.cache import Stamp
from demur.digests import digest
from demur.labels.example import Example
from demur.labels.predictions import write_predictions
from demur.readers.answering import answers_to, warn_of_drift
from demur.readers.identity import stamp_of, state_of
from demur.readers.reader import Reader
from demur.retrieval.collection import Collection
from demur.tasks.extract import Watch
from demur.tasks.journal import Journal, Piece, Rows
from demur.tasks.workers import Workers, here

_QUESTIONS_FOR_A_WORKER = 16


def request_of(example: Example, documents: Collection | None) -> Request:
    return request_on(example.question, documents or example.context, example.file or None)


def predict_into(
    out: Path,
    reader: Reader,
    examples: Sequence[Example],
    documents: Collection | None,
    options: Options,
    *,
    data: Path,
    watch: Watch = lambda items, _: items,
    workers: Workers = here,
) -> Rows:
    """Returns the rows that were written. `data` is named in them, so that an answer can be shown in its text."""
    parts, written = reader.parts, Rows()
    job = repr((state_of(parts), options))
    any_file = any(example.file for example in examples)
    keys = [
        digest(job, one.id, one.question, documents.version(one.file) if documents else one.context, any_file * "file")
        for one in examples
    ]

    def work(numbers: list[int]) -> Iterable[tuple[int, Rows]]:
        asked = ((number, request_of(examples[number], documents)) for number in numbers)
        if workers is here:
            return watch(_answered(options, reader, asked), len(numbers))
        batches = iter(lambda: list(islice(asked, _QUESTIONS_FOR_A_WORKER)), [])
        done = workers(partial(_all_answered, options), reader, batches)
        return watch((one for batch in done for one in batch), len(numbers))

    def write(results: Iterator[Rows]) -> None:
        written[:] = [row | ({} if documents else {"asked_in": os.fspath(data)}) for [row] in results]
        write_predictions(out, written)

    def named(numbers: list[int]) -> Iterator[Piece]:
        for number, [row] in work(numbers):
            example = examples[number]
            limit = {"file": example.file or None} if any_file else {}
            origins = _origins(row, documents) | {os.path.realpath(data): None}
            yield Piece(number, [{"id": example.id, "question": example.question} | row | limit], origins)

    Journal(out, keys).run(named, write)
    for regime, calibration in parts.manifest.calibration.items() if options.max_error else ():
        seen = [row["confidence"] for row in written if row["reader"].endswith(regime)]
        warn_of_drift(parts, calibration, seen)
    return written


def _origins(row: dict[str, Any], documents: Collection | None) -> dict[str, Stamp | None]:
    sources = {one["source"] for one in (row, row["closest"], *row["alternatives"]) if one and one["source"]}
    return {str(one.real_path): one.stamp for one in map(documents.origin, sources)} if documents else {}


def _answered(options: Options, reader: Reader, asked: Iterable[tuple[int, Request]]) -> Iterator[tuple[int, Rows]]:
    parts, (asked, again) = reader.parts, tee(asked)
    for (number, request), answer in zip(asked, answers_to(parts, (one for _, one in again), options), strict=False):
        yield number, [as_json(answer) | {"reader": stamp_of(parts, request.regime, options.max_answer_words)}]


def _all_answered(options: Options, reader: Reader, asked: list[tuple[int, Request]]) -> list[tuple[int, Rows]]:
    return list(_answered(options, reader, asked))
