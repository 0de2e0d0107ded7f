"""The calibrator: a logistic regression from a reading's features to the chance that its answer is not wrong."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

Features = Mapping[str, float]

UNCALIBRATED = {"agreeing": 2.0, "windows": -0.3, "irrelevance": -1.0, "disagreement": -1.0}
"""On one window, this gives the network's own probability for the answer and its near copies."""

_START = UNCALIBRATED | {"agreeing": 0.5, "margin": 0.4, "lead": 0.3}
"""Where few labels leave the weights."""
_PULL = 8.0
_NEWTON_STEPS = 25
_LONGEST_STEP = 1.0


def confidence_of(weights: Features, features: Features) -> float:
    score = sum(weights.get(name, 0.0) * value for name, value in features.items())
    return 0.5 + 0.5 * math.tanh(score / 2)


def fit_weights(rows: Sequence[Features], right: Sequence[bool]) -> dict[str, float]:
    if not rows:
        return dict(_START)
    names = list(rows[0])
    x, y = np.array([[row[name] for name in names] for row in rows]), np.array(right, float)
    start = np.array([_START.get(name, 0.0) for name in names])
    pull = np.array([0.1 if name == "bias" else _PULL for name in names])
    weights = start.copy()
    for _ in range(_NEWTON_STEPS):
        p = 0.5 + 0.5 * np.tanh(x @ weights / 2)
        step = np.linalg.solve((x.T * (p * (1 - p))) @ x + np.diag(pull), x.T @ (p - y) + pull * (weights - start))
        weights -= step / max(1.0, np.abs(step).max() / _LONGEST_STEP)
    fitted = dict(zip(names, weights.round(5).tolist(), strict=True))
    # Calibration sees few windows, and a user may give thousands: more of them must never raise the confidence.
    if fitted["windows"] > 0:
        return fit_weights([{**row, "windows": 0.0} for row in rows], right) | {"windows": 0.0}
    return fitted
