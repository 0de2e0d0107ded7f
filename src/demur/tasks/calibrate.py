"""Calibrating a reader on labelled questions."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path, PurePath
from random import Random

import msgspec

from demur.answering.deciding import Decision
from demur.answering.options import Options
from demur.answering.request import Request, request_on, request_with
from demur.calibration.confidence import USUAL_FOR_A_SPAN, Features
from demur.calibration.fitting import Attempt, Calibrated, calibrate_on
from demur.documents.formats.plain import document_of
from demur.errors import DemurError
from demur.labels.example import Example
from demur.metrics import judge
from demur.readers.answering import decisions
from demur.readers.overlap import overlap
from demur.readers.parts import Parts
from demur.readers.reader import Reader
from demur.retrieval.collection import Collection
from demur.retrieval.index import index_of
from demur.retrieval.query import Regime
from demur.retrieval.single import LONGEST_PARAGRAPH
from demur.tasks.extract import Watch
from demur.tasks.judged import write_copy

_MOST_ASKED_OF_ARTICLES = 8000
_ASKED_ELSEWHERE_ONE_IN = 4

Asked = tuple[Example, Request]


def article_trials(examples: Sequence[Example], most: int = _MOST_ASKED_OF_ARTICLES) -> Iterator[Asked]:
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
        yield from ((example, request_with(index.query_on_one(example.question, None))) for example in questions)


def trials_for(examples: Sequence[Example], documents: Collection | None) -> list[Asked]:
    trials = [(one, request_on(one.question, documents or one.context, one.file or None)) for one in examples]
    short = [example for example, request in trials if request.regime == "paragraphs"]
    return trials + list(article_trials(short)) if short and not documents else trials


def attempt_of(example: Example, decision: Decision) -> Attempt:
    best = decision.choices[0] if decision.choices else None
    source = (best.candidate.passage if best else decision.readings[0].query.passages[0]).source
    return Attempt(
        example=example,
        features=best.features if best else None,
        answers=decision.answers,
        right=judge(example, decision.best_text).right,
        source=PurePath(source or "").name,
    )


def calibrate(
    reader: Reader,
    examples: Sequence[Example],
    documents: Collection | None,
    options: Options,
    watch: Watch = lambda items, _: items,
) -> dict[Regime, Calibrated]:
    if found := overlap(parts := reader.parts, examples):
        raise DemurError(
            f"{found}, which would make it look surer than it is. Calibrate on questions that it has not seen."
        )
    trials, by_regime = trials_for(examples, documents), dict[Regime, list[Attempt]]()
    decided = watch(decisions(parts, (request for _, request in trials), options), len(trials))
    for (example, _), (request, decision) in zip(trials, decided, strict=True):
        by_regime.setdefault(request.regime, []).append(attempt_of(example, decision))
    words = options.max_answer_words or parts.manifest.max_answer_words
    starts = {regime: start_for(parts, regime) for regime in by_regime}
    return {regime: calibrate_on(attempts, words, starts[regime]) for regime, attempts in by_regime.items()}


def start_for(parts: Parts, regime: Regime) -> Features:
    """The weights that a calibration begins at."""
    return USUAL_FOR_A_SPAN if parts.gives_own_span(regime) else parts.weights_for(regime).scorer.confidence


def write_calibrated(reader: Reader, results: dict[Regime, Calibrated], out: Path, max_words: int | None) -> None:
    """Earlier calibrations are left behind: they were for other questions."""
    calibration = {regime: result.calibration for regime, result in results.items()}
    manifest = reader.parts.manifest.capped_at(max_words)
    write_copy(reader.parts, msgspec.structs.replace(manifest, calibration=calibration, fields={}, reviewed=None), out)
