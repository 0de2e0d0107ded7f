"""Thresholds that hold on each of several sets, and not only on all of them together."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from demur.answering.scorer import Scorer
from demur.calibration.certification import Sample, certify
from demur.calibration.drift import profile_of
from demur.calibration.record import Calibration
from recipes.scorer.fitting import Result

_FEWEST_TO_TELL = 10
"""A set with fewer answers counts as if it had this many, since one wrong of two says nothing."""


Results = Mapping[str, Sequence[Result]]


def calibration_of(scorer: Scorer, questions: Results, fields: Results, max_answer_words: int) -> Calibration:
    """A rate must pass the test on the sets of questions together, with a set as an article, and be met on every set.

    Fields only raise a rate. Those of forms are so sure that they would certify one at which no question is answered.
    """
    sets = {**questions, **fields}
    results = [(name, one) for name, own in questions.items() for one in own if one.quote]
    texts = [(name, one.example.context or one.example.id) for name, one in results]
    sample = Sample(
        confidences=np.array([one.confidence for _, one in results]),
        wrong=np.array([not one.right for _, one in results]),
        paragraphs=_numbered(texts),
        articles=_numbered([name for name, _ in results]),
    )
    raised = (
        (max(rate, *(_rate_on(own, threshold) for own in sets.values())), threshold)
        for rate, threshold in certify(sample)
    )
    thresholds: dict[float, float] = {}
    for rate, threshold in sorted((math.ceil(round(rate * 1000, 6)) / 1000, limit) for rate, limit in raised):
        if threshold < min(thresholds.values(), default=math.inf):
            thresholds[rate] = threshold
    everything = [one for own in sets.values() for one in own]
    return Calibration(
        weights=scorer.confidence,
        thresholds=list(thresholds.items()),
        questions=len(everything),
        max_answer_words=max_answer_words,
        covers_fields=True,
        profiles=[profile_of([one.confidence for one in own]) for own in (everything, *sets.values())],
    )


def _rate_on(results: Sequence[Result], threshold: float) -> float:
    wrong = [not one.right for one in results if one.quote and one.confidence >= threshold]
    return sum(wrong) / max(_FEWEST_TO_TELL, len(wrong))


def _numbered(keys: Sequence[object]) -> np.ndarray:
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])
