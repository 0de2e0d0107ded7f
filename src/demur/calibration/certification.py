"""Confidence thresholds that hold an error rate with 90% probability: Learn then Test (Angelopoulos et al. 2021).

Thresholds are tested from strict to lenient, in an order that the labels have no say in, and a rate's testing
stops at the first one that fails. Such a fixed sequence needs no correction for the number of tests.
"""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

RISK = 0.1
_CANDIDATES = 100
_FEWEST_ARTICLES = 8
_DISTRUST = 0.02
"""Added to the error rate that the calibrator expects, when the first threshold to test is chosen."""
_MOST_TIMES_THE_LABELS = 1000

Mask = NDArray[np.bool_]


@dataclass(frozen=True, kw_only=True)
class Sample:
    """The answers that a reader gave to labelled questions. Each array has one entry for each."""

    confidences: NDArray[np.float64]
    wrong: Mask
    paragraphs: NDArray[np.int64]
    articles: NDArray[np.int64]

    def candidates(self) -> list[float]:
        """From strict to lenient; the last lets every answer through."""
        if not len(self.confidences):
            return []
        steps = np.quantile(self.confidences, np.linspace(0, 1, _CANDIDATES, endpoint=False)[1:], method="lower")
        return sorted({*(np.floor(steps * 1e6) / 1e6).tolist(), 0.0}, reverse=True)

    def effective_size(self, given: Mask) -> float:
        """Kish's: what the answers are worth if those on one paragraph are all right or all wrong together."""
        counts = np.bincount(self.paragraphs[given])
        return float(counts.sum() ** 2 / (counts**2).sum())


def binomial_bound(rate: float, size: float) -> float:
    """The highest true rate that `rate` in `size` independent answers does not rule out (Clopper and Pearson)."""
    from scipy.special import betaincinv

    n = int(size + 1e-9)
    errors = math.ceil(rate * n - 1e-9)
    if errors >= n:
        return 1.0
    return float(betaincinv(errors + 1, n - errors, 1 - RISK))


def _article_bound(sample: Sample, given: Mask) -> float:
    """What the rate may reach on as many new articles. 0 unless there are several, of several paragraphs each."""
    from scipy.special import stdtrit

    articles = len(np.unique(sample.articles))
    if articles < _FEWEST_ARTICLES or len(np.unique(sample.paragraphs)) < 2 * articles:
        return 0.0
    rate, freedom = float(sample.wrong[given].mean()), articles - 1
    excess = np.bincount(sample.articles[given], sample.wrong[given] - rate)
    spread = math.sqrt((excess**2).sum() * articles / freedom) / int(given.sum())
    return rate + float(stdtrit(freedom, 1 - RISK)) * math.sqrt(2) * spread


def certify(sample: Sample) -> list[tuple[float, float]]:
    """Each error rate that can be promised, lowest first, with the lowest confidence that holds it."""
    candidates = [(threshold, sample.confidences >= threshold) for threshold in sample.candidates()]
    hopes = [
        binomial_bound(1 - float(sample.confidences[given].mean()) + _DISTRUST, sample.effective_size(given))
        for _, given in candidates
    ]
    certified, rate = {}, 0.0
    for threshold, given in candidates[int(np.argmin(hopes)) :] if hopes else ():
        by_paragraph = binomial_bound(float(sample.wrong[given].mean()), sample.effective_size(given))
        rate = max(rate, by_paragraph, _article_bound(sample, given))
        certified[math.ceil(rate * 1000) / 1000] = threshold
    return [(rate, threshold) for rate, threshold in certified.items() if rate < 1]


def threshold_for(certified: list[tuple[float, float]], max_error: float) -> float | None:
    return min((threshold for rate, threshold in certified if rate <= max_error), default=None)


def times_the_labels_needed(sample: Sample, max_error: float) -> tuple[float, bool]:
    """An estimate, if errors go on as seen. Where they rule the rate out: what a flawless reader needs, and False."""
    flawless = math.log(RISK) / math.log1p(-max_error)
    z, factors = NormalDist().inv_cdf(1 - RISK), []
    for threshold in sample.candidates():
        given = sample.confidences >= threshold
        if (rate := float(sample.wrong[given].mean())) < max_error:
            size = max(flawless, (z / (max_error - rate)) ** 2 * max_error * (1 - max_error) + 1 / (max_error - rate))
            factors.append(size / sample.effective_size(given))
    if factors and min(factors) <= _MOST_TIMES_THE_LABELS:
        return min(factors), True
    return flawless / max(1, len(np.unique(sample.paragraphs))), False
