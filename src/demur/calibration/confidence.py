"""The calibrator: a logistic regression from a reading's features to the chance that its answer is not wrong."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

Features = Mapping[str, float]
Array = NDArray[np.float64]

UNCALIBRATED = {"agreeing": 2.0, "windows": -0.3, "disagreement": -1.0}
"""On one window, this gives the network's own probability for the answer and its near copies."""

USUAL_FOR_A_SPAN = UNCALIBRATED | {
    "agreeing": 0.3,
    "margin": 0.3,
    "shortfall": -0.5,
    "weaker_edge": 0.3,
    "lead": 0.1,
    "answer_length": -0.1,
    "words_in_sentence": 0.3,
    "words_only_elsewhere": -0.3,
    "name_missing_from_sentence": -0.2,
    "name_missing_from_passage": -0.3,
    "word_swapped": -0.3,
    "negation_unmatched": -0.3,
    "answer_in_question": -0.1,
}
"""Where few labels leave the weights, up to a common factor."""
_PULL = 100.0
"""Towards the usual weights. Freer ones learn which of the labelled articles were easy, and do worse on new ones."""
_LOOSE_PULL = 8.0
_PULLS = {"bias": 0.1} | dict.fromkeys(("shortfall", "windows", "disagreement"), _LOOSE_PULL)


def confidence_of(weights: Features, features: Features) -> float:
    score = sum(weights.get(name, 0.0) * value for name, value in features.items())
    return 0.5 + 0.5 * math.tanh(score / 2)


def fit_weights(
    rows: Sequence[Features], right: Sequence[bool], start: Features = USUAL_FOR_A_SPAN
) -> dict[str, float]:
    if not rows:
        return dict(start)
    names = list(dict.fromkeys(name for row in rows for name in row))
    x, y = np.array([[row.get(name, 0.0) for name in names] for row in rows]), np.array(right, float)
    usual = np.array([start.get(name, 0.0) for name in names])
    pulls = np.array([*(_PULLS.get(name, _PULL) for name in names), _LOOSE_PULL])
    # The last column lets all the usual weights grow or shrink together, since readers' logits differ in scale.
    *changes, growth = regression(np.column_stack([x, x @ usual]), y, x @ usual, pulls)
    fitted = dict(zip(names, ((1 + growth) * usual + changes).round(5).tolist(), strict=True))
    # Calibration sees few windows, and a user may give thousands: more of them must never raise the confidence.
    if fitted.get("windows", 0) > 0 and any(row["windows"] for row in rows):
        fitted = fit_weights([{**row, "windows": 0.0} for row in rows], right, start) | {"windows": 0.0}
    return fitted | ({"windows": 0.0} if fitted.get("windows", 0) > 0 else {})


def regression(x: Array, y: Array, offsets: Array, pulls: Array) -> Array:
    """Logistic, with each weight pulled towards 0. scikit-learn's takes neither offsets nor a pull for each weight."""

    def loss(weights: Array) -> float:
        return float(pulls @ weights**2 / 2 + np.logaddexp(0, (1 - 2 * y) * (offsets + x @ weights)).sum())

    weights: Array = np.zeros(len(pulls))
    step: NDArray[np.floating] = np.ones(len(pulls))
    while np.abs(step).max() > 1e-7:  # Newton's method.
        chances = 0.5 + 0.5 * np.tanh((offsets + x @ weights) / 2)
        curvature = (x.T * chances * (1 - chances)) @ x + np.diag(pulls)
        step = np.linalg.solve(curvature, x.T @ (chances - y) + pulls * weights)
        while loss(weights - step) > loss(weights):
            step /= 2
        weights = weights - step
    return weights
