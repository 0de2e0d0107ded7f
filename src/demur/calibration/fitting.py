"""From labelled questions, once read, to a calibrator and its thresholds."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import numpy as np

from demur.calibration.certification import (
    Sample,
    binomial_bound,
    certify,
    threshold_for,
    times_the_labels_needed,
    too_few_to_generalise,
)
from demur.calibration.confidence import USUAL_FOR_A_SPAN, Features, confidence_of, fit_weights
from demur.calibration.drift import profile_of, repeated_questions
from demur.calibration.record import Calibration
from demur.errors import some_of
from demur.labels.example import Example, article_groups, paragraph_groups

_FITTING_SHARE = 0.3
_FEWEST_TO_TELL = 20


@dataclass(frozen=True, slots=True, kw_only=True)
class Attempt:
    """A labelled question, once read."""

    example: Example
    features: Features | None
    answers: bool
    right: bool
    """Whether the best candidate is not wrong, given or not."""
    source: str = ""
    """The name of the file that the best candidate is in."""


@dataclass(frozen=True, kw_only=True)
class Calibrated:
    calibration: Calibration
    sample: Sample
    """The answers to the questions that the calibrator was not fitted on."""
    tested: int
    answerable: int | None
    """None where only answers were judged."""
    fitted_on: frozenset[str] = frozenset()
    """The contexts that the calibrator has seen."""

    def at(self, max_error: float) -> tuple[float, float] | None:
        """The share of questions answered and the yield, if the rate is certified."""
        if (threshold := threshold_for(self.calibration.thresholds, max_error)) is None:
            return None
        given = self.sample.confidences >= threshold
        right = (given & ~self.sample.wrong).sum()
        return float(given.sum() / self.tested), float(right / max(1, self.answerable or self.tested))

    def outlook(self, max_error: float) -> str:
        if shares := self.at(max_error):
            return f"answers {shares[0]:.1%} of the questions" + (
                f" (yield {shares[1]:.2f})" if self.answerable else ""
            )
        labels = "judgements" if self.answerable is None else "labelled questions"
        if times := times_the_labels_needed(self.sample, max_error):
            more = math.ceil((times - 1) * self.calibration.questions / 10) * 10
            return f"not certified; needs about {more:,} more {labels}"
        surest = self.sample.wrong[np.argsort(-self.sample.confidences)][
            : max(_FEWEST_TO_TELL, len(self.sample.wrong) // 4)
        ]
        if len(surest) < _FEWEST_TO_TELL or 1 - binomial_bound(1 - surest.mean(), len(surest)) < max_error:
            return f"not certified; too few {labels} to tell whether this reader can reach it"
        return f"not certified; this reader cannot reach it, as {surest.mean():.0%} of its surest answers are wrong"

    @property
    def scope(self) -> str:
        """What the rates are limited to, if to anything."""
        asked, texts = self.calibration.asked, self.calibration.texts
        limits = [f"These rates hold only for the same questions: {some_of(asked, 3)}"] * bool(asked)
        if texts:
            limits.append(
                f"They are promised only for more questions on these same texts: {some_of(texts, 7)}. "
                "To speak for other articles or files, the labels must come from at least 8."
            )
        return " ".join(limits)


def _group_numbers(groups: list[list[int]]) -> np.ndarray:
    numbers = np.zeros(sum(map(len, groups)), np.int64)
    for number, group in enumerate(groups):
        numbers[group] = number
    return numbers


def sample_of(questions: Sequence[Attempt], weights: Features) -> Sample:
    answers = [one for one in questions if one.answers]
    examples = [one.example for one in answers]
    return Sample(
        confidences=np.array([confidence_of(weights, one.features or {}) for one in answers]),
        wrong=np.array([not one.right for one in answers], bool),
        paragraphs=_group_numbers(paragraph_groups(examples)),
        articles=_group_numbers(article_groups(examples)),
    )


def calibrate_on(
    questions: Sequence[Attempt], max_answer_words: int, start: Features = USUAL_FOR_A_SPAN, seed: int = 0
) -> Calibrated:
    """Fits the calibrator on some paragraphs, and certifies its thresholds on the others.

    `start`: the weights that few labels leave it at.
    """
    groups = paragraph_groups([one.example for one in questions])
    Random(seed).shuffle(groups)
    cut = int(_FITTING_SHARE * len(groups))
    fitting, tested = ([questions[index] for group in part for index in group] for part in (groups[:cut], groups[cut:]))
    weights = fit_weights(
        [one.features for one in fitting if one.features], [one.right for one in fitting if one.features], start
    )
    sample = sample_of(tested, weights)
    # One title for all the paragraphs is only the name of the export.
    names = too_few_to_generalise(one.source or one.example.article for one in questions)
    calibration = Calibration(
        weights=weights,
        thresholds=certify(sample),
        questions=len(questions),
        max_answer_words=max_answer_words,
        asked=repeated_questions([one.example.question for one in questions]),
        texts=names if len(names) > 1 or questions[0].source else [],
        profiles=[profile_of([confidence_of(weights, one.features) if one.features else 0 for one in questions])],
    )
    answerable = sum(one.example.answerable for one in tested)
    seen = frozenset(one.example.context for one in fitting)
    return Calibrated(calibration=calibration, sample=sample, tested=len(tested), answerable=answerable, fitted_on=seen)
