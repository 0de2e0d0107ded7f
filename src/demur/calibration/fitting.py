"""From labelled questions, once read, to a calibrator and its thresholds."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import numpy as np

from demur.calibration.certification import Sample, certify, threshold_for, times_the_labels_needed
from demur.calibration.confidence import Features, confidence_of, fit_weights
from demur.calibration.features import features
from demur.calibration.record import Calibration
from demur.data.example import Example, article_groups, paragraph_groups
from demur.inference.reading import Reading
from demur.metrics import judge
from demur.retrieval.form import PASSAGE_FORM
from demur.retrieval.retrievers import RETRIEVER

_FITTING_SHARE = 0.3
_FEWEST_MORE = 0.25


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
        weights=weights,
        thresholds=certify(sample),
        questions=len(questions),
        max_answer_words=max_answer_words,
        passage_form=PASSAGE_FORM,
        retriever=RETRIEVER,
    )
    answerable = sum(one.example.answerable for one in tested)
    return Calibrated(calibration=calibration, sample=sample, tested=len(tested), answerable=answerable)
