"""Calibrating a reader on labelled questions."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

import msgspec

from demur.calibration.fitting import Calibrated, Judged, calibrate_on, judged
from demur.documents.formats.plain import document_of
from demur.errors import DemurError
from demur.files import staged
from demur.inference.reading import Reading
from demur.labels.example import Example
from demur.readers.answering import read
from demur.readers.folder import copy_reader, write_manifest
from demur.readers.options import Options
from demur.readers.overlap import overlap
from demur.readers.reader import Reader
from demur.retrieval.collection import Collection
from demur.retrieval.index import LONGEST_PARAGRAPH, index_of, query_on_text
from demur.retrieval.query import Query, Regime

_MOST_ASKED_OF_ARTICLES = 8000
_ASKED_ELSEWHERE_ONE_IN = 4

Trial = tuple[Example, Query]


def article_trials(examples: Sequence[Example], most: int = _MOST_ASKED_OF_ARTICLES) -> Iterator[Trial]:
    """Questions asked of their whole article, and some of another, which does not answer them.

    Paragraphs without a title count as one article.
    """
    articles: dict[str, dict[str, None]] = {}
    for example in examples:
        articles.setdefault(example.article, {})[example.context] = None
    texts = {title: "\n\n".join(paragraphs) for title, paragraphs in articles.items()}
    if sum(map(len, texts.values())) <= LONGEST_PARAGRAPH * len(texts):  # Too short to be documents, each alone.
        texts = {"": "\n\n".join(texts.values())}
    titles, random = list(texts), Random(0)
    asked: dict[str, list[Example]] = {title: [] for title in titles}
    for number, example in enumerate(random.sample(examples, min(len(examples), most))):
        own = example.article if example.article in texts else ""
        asked[own].append(example)
        if titles[1:] and number % _ASKED_ELSEWHERE_ONE_IN == 0:
            other = random.choice([title for title in titles if title != own])
            asked[other].append(replace(example, answers=(), unplaced=()))
    for title, questions in asked.items():
        index = index_of([msgspec.structs.replace(document_of(texts[title]), title=title.replace("_", " "))])
        yield from ((example, index.query(example.question)) for example in questions)


def trials_for(examples: Sequence[Example], documents: Collection | None) -> list[Trial]:
    if documents:
        return [(example, documents.query(example.question, example.file or None)) for example in examples]
    trials = [(example, query_on_text(example.question, example.context, everything=False)) for example in examples]
    short = [example for example, query in trials if not query.retrieved]
    return trials + list(article_trials(short)) if short else trials


def calibrate(
    reader: Reader,
    examples: Sequence[Example],
    documents: Collection | None,
    options: Options,
    watch: Callable[[Iterable[Reading], int], Iterable[Reading]] = lambda readings, _: readings,
) -> dict[Regime, Calibrated]:
    if found := overlap(reader.parts, examples):
        raise DemurError(
            f"{found}, which would make it look surer than it is. Calibrate on questions that it has not seen."
        )
    trials = trials_for(examples, documents)
    readings = watch(read(reader.parts, (query for _, query in trials), options), len(trials))
    by_regime: dict[Regime, list[Judged]] = {}
    for (example, query), reading in zip(trials, readings, strict=True):
        by_regime.setdefault(query.regime, []).append(judged(example, reading))
    words = options.max_answer_words or reader.parts.manifest.max_answer_words
    return {regime: calibrate_on(questions, words) for regime, questions in by_regime.items()}


def write_calibrated(reader: Reader, results: dict[Regime, Calibrated], out: Path) -> None:
    """Earlier calibrations are left behind: they were for other questions."""
    calibration = {regime: result.calibration for regime, result in results.items()}
    words = next(iter(calibration.values())).max_answer_words
    with staged(out) as folder:
        copy_reader(reader.parts.folder, folder)
        write_manifest(
            folder,
            msgspec.structs.replace(reader.parts.manifest, calibration=calibration, fields={}, max_answer_words=words),
        )
