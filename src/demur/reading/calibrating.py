"""Calibrating a reader on labelled questions."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

import msgspec
import numpy as np

from demur.data.example import Example, article_groups, paragraph_groups
from demur.errors import DemurError, count_of, some_of
from demur.files import staged
from demur.metrics import judge
from demur.reading.certification import Sample, certify, threshold_for, times_the_labels_needed
from demur.reading.confidence import Features, confidence_of, fit_weights
from demur.reading.documents import Documents
from demur.reading.features import features
from demur.reading.folder import answer_mark, copy_reader, question_mark, trained_questions, write_manifest
from demur.reading.manifest import Calibration
from demur.reading.reader import Options, Reader
from demur.reading.readings import Query, Reading, Regime
from demur.reading.retrieval import LONGEST_PARAGRAPH, index_of_text, query_on_text

_FITTING_SHARE = 0.3
_MOST_ASKED_OF_ARTICLES = 8000
_ASKED_ELSEWHERE_ONE_IN = 4
_FEWEST_MORE = 0.25

Trial = tuple[Example, Query]


@dataclass(frozen=True, slots=True, kw_only=True)
class Judged:
    """A labelled question, once read."""

    example: Example
    features: Features | None
    answers: bool
    right: bool
    """Whether the best span is not wrong, given or not."""


@dataclass(frozen=True, kw_only=True)
class Calibrated:
    calibration: Calibration
    sample: Sample
    """The answers to the questions that the calibrator was not fitted on."""
    tested: int
    answerable: int

    def at(self, max_error: float) -> tuple[float, float] | None:
        """The share of questions answered and the yield, if the rate is certified."""
        if (threshold := threshold_for(self.calibration.thresholds, max_error)) is None:
            return None
        given = self.sample.confidences >= threshold
        return float(given.sum() / self.tested), float((given & ~self.sample.wrong).sum() / max(1, self.answerable))

    def more_labels(self, max_error: float) -> tuple[int, bool]:
        """How many more questions the rate needs, and whether the errors seen so far allow it at all."""
        times, reachable = times_the_labels_needed(self.sample, max_error)
        return math.ceil(max(times - 1, _FEWEST_MORE) * self.calibration.questions / 10) * 10, reachable


def judged(example: Example, reading: Reading) -> Judged:
    right = judge(example, reading.best_text).right
    return Judged(
        example=example, features=features(reading) if reading.spans else None, answers=reading.answers, right=right
    )


def _group_numbers(groups: list[list[int]]) -> np.ndarray:
    numbers = np.zeros(sum(map(len, groups)), np.int64)
    for number, group in enumerate(groups):
        numbers[group] = number
    return numbers


def calibrate_on(questions: Sequence[Judged], max_answer_words: int, seed: int = 0) -> Calibrated:
    """Fits the calibrator on some paragraphs, and certifies its thresholds on the others."""
    groups = paragraph_groups([one.example for one in questions])
    Random(seed).shuffle(groups)
    cut = int(_FITTING_SHARE * len(groups))
    fitting, tested = ([questions[index] for group in part for index in group] for part in (groups[:cut], groups[cut:]))
    weights = fit_weights(
        [one.features for one in fitting if one.features], [one.right for one in fitting if one.features]
    )
    answers = [one for one in tested if one.answers]
    examples = [one.example for one in answers]
    sample = Sample(
        confidences=np.array([confidence_of(weights, one.features or {}) for one in answers]),
        wrong=np.array([not one.right for one in answers], bool),
        paragraphs=_group_numbers(paragraph_groups(examples)),
        articles=_group_numbers(article_groups(examples)),
    )
    calibration = Calibration(
        weights=weights, thresholds=certify(sample), questions=len(questions), max_answer_words=max_answer_words
    )
    answerable = sum(one.example.answerable for one in tested)
    return Calibrated(calibration=calibration, sample=sample, tested=len(tested), answerable=answerable)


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
        yield from ((example, index_of_text(texts[title]).query(example.question)) for example in questions)


def trials_for(examples: Sequence[Example], documents: Documents | None) -> list[Trial]:
    if documents:
        return [(example, documents._query(example.question)) for example in examples]
    trials = [(example, query_on_text(example.question, example.context, everything=False)) for example in examples]
    short = [example for example, query in trials if not query.retrieved]
    return trials + list(article_trials(short)) if short else trials


def calibrate(
    reader: Reader,
    examples: Sequence[Example],
    documents: Documents | None,
    options: Options,
    watch: Callable[[Iterable[Reading], int], Iterable[Reading]] = lambda readings, _: readings,
) -> dict[Regime, Calibrated]:
    trained = trained_questions(reader._folder)
    marks = (question_mark(one) if one.context or not one.answerable else answer_mark(one) for one in examples)
    if seen := [example.id for example, mark in zip(examples, marks, strict=True) if mark in trained]:
        raise DemurError(
            f"{reader._name} was trained on {count_of(len(seen), 'question')} of these (id {some_of(seen)}), "
            "which would make it look surer than it is. Calibrate on questions that it has not seen."
        )
    trials = trials_for(examples, documents)
    readings = watch(reader._read((query for _, query in trials), options), len(trials))
    by_regime: dict[Regime, list[Judged]] = {}
    for (example, query), reading in zip(trials, readings, strict=True):
        by_regime.setdefault(query.regime, []).append(judged(example, reading))
    words = options.max_answer_words or reader._manifest.max_answer_words
    return {regime: calibrate_on(questions, words) for regime, questions in by_regime.items()}


def write_calibrated(reader: Reader, results: dict[Regime, Calibrated], out: Path) -> None:
    """Earlier calibrations are left behind: they were for other questions."""
    calibration = {regime: result.calibration for regime, result in results.items()}
    words = next(iter(calibration.values())).max_answer_words
    with staged(out) as folder:
        copy_reader(reader._folder, folder)
        write_manifest(
            folder, msgspec.structs.replace(reader._manifest, calibration=calibration, max_answer_words=words)
        )
