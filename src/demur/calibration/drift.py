"""What a calibration remembers of its questions, and whether a later batch is plainly unlike them."""

import math
from collections.abc import Sequence

import numpy as np

from demur.calibration.record import Calibration

SMALLEST_BATCH = 50

_QUANTILES = np.linspace(0, 1, 41)
_PLAIN_DISTANCE = 0.2
"""Questions on one article differ this much from those on another, with no harm to the rate."""
_CHANCE_DISTANCE = 1.63
"""Kolmogorov and Smirnov's critical value at 1%."""
_MOST_REMEMBERED, _TIMES_REPEATED = 20, 5


def profile_of(confidences: Sequence[float]) -> list[float]:
    return np.quantile(confidences, _QUANTILES).round(5).tolist()


def repeated_questions(questions: Sequence[str]) -> list[str]:
    """Nothing, unless the same few come again and again."""
    distinct = list(dict.fromkeys(question.strip() for question in questions))
    return distinct if len(distinct) <= min(_MOST_REMEMBERED, len(questions) / _TIMES_REPEATED) else []


def is_unlike(calibration: Calibration, confidences: Sequence[float]) -> bool:
    """`confidences`: of every question in the batch, answered or not."""
    if len(confidences) < SMALLEST_BATCH or not calibration.profiles:
        return False
    allowed = max(_PLAIN_DISTANCE, _CHANCE_DISTANCE * math.sqrt(1 / len(confidences) + 1 / calibration.questions))
    ordered = np.sort(np.round(confidences, 5))

    def distance(profile: list[float]) -> float:
        below, up_to = (np.searchsorted(ordered, profile, side) / len(ordered) for side in ("left", "right"))
        return float(np.maximum(below - _QUANTILES, _QUANTILES - up_to).max())

    return min(map(distance, calibration.profiles)) > allowed
