"""Confidence thresholds that hold an error rate with 90% probability: Learn then Test (Angelopoulos et al. 2021).

Thresholds are tested from strict to lenient, in an order that the labels have no say in, and a rate's testing
stops at the first one that fails. Such a fixed sequence needs no correction for the number of tests.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from demur.calibration.distributions import clopper_pearson, student_limit

RISK = 0.1
_CANDIDATES = 100
_FEWEST_ARTICLES = 8
_DISTRUST = 0.02
"""Added to the error rate that the calibrator expects, when the first threshold to test is chosen."""
_GROWTHS = [1.25**step for step in range(1, 19)]
_FOUR_IN_FIVE = 0.84
"""In standard deviations."""

Mask = NDArray[np.bool_]


@dataclass(frozen=True, kw_only=True)
class Sample:
    """The answers that a reader gave to labelled questions. Each array has one entry for each."""

    confidences: NDArray[np.float64]
    wrong: Mask
    paragraphs: NDArray[np.int64]
    articles: NDArray[np.int64]
    risk: float = RISK
    lowest: float = 0.0
    """Nothing is known of answers with less confidence."""

    def candidates(self) -> list[float]:
        """From strict to lenient; the last lets every answer through."""
        if not len(self.confidences):
            return []
        steps = np.quantile(self.confidences, np.linspace(0, 1, _CANDIDATES, endpoint=False)[1:], method="lower")
        return sorted({*(np.floor(steps * 1e6) / 1e6).tolist(), self.lowest}, reverse=True)

    def effective_size(self, given: Mask) -> float:
        """Kish's: what the answers are worth if those on one paragraph are all right or all wrong together."""
        counts = np.bincount(self.paragraphs[given])
        return float(counts.sum() ** 2 / (counts**2).sum())


def binomial_bound(rate: float, size: float, risk: float = RISK) -> float:
    """The highest true rate that `rate` in `size` independent answers does not rule out (Clopper and Pearson)."""
    n = int(size + 1e-9)
    return clopper_pearson(math.ceil(rate * n - 1e-9), n, risk)


def _article_bound(sample: Sample, given: Mask) -> float:
    """What the rate may reach on as many new articles. 0 unless there are several, of several paragraphs each."""
    articles = len(np.unique(sample.articles))
    if articles < _FEWEST_ARTICLES or len(np.unique(sample.paragraphs)) < 2 * articles:
        return 0.0
    rate, freedom = float(sample.wrong[given].mean()), articles - 1
    excess = np.bincount(sample.articles[given], sample.wrong[given] - rate)
    spread = math.sqrt((excess**2).sum() * articles / freedom) / int(given.sum())
    return rate + student_limit(freedom, sample.risk) * math.sqrt(2) * spread


def _to_test(sample: Sample, times: float = 1, risk: float | None = None) -> list[tuple[float, Mask]]:
    """From the threshold that the calibrator expects the best bound of, were the sample `times` as large."""
    candidates = [(threshold, sample.confidences >= threshold) for threshold in sample.candidates()]
    hopes = [
        binomial_bound(
            1 - float(sample.confidences[given].mean()) + _DISTRUST,
            times * sample.effective_size(given),
            risk or sample.risk,
        )
        for _, given in candidates
    ]
    return candidates[int(np.argmin(hopes)) :] if hopes else []


def bound_at(sample: Sample, given: Mask) -> float:
    by_paragraph = binomial_bound(float(sample.wrong[given].mean()), sample.effective_size(given), sample.risk)
    return max(by_paragraph, _article_bound(sample, given))


def certify(sample: Sample) -> list[tuple[float, float]]:
    """Each error rate that can be promised, lowest first, with the lowest confidence that holds it."""
    certified, rate = {}, 0.0
    for threshold, given in _to_test(sample):
        rate = max(rate, bound_at(sample, given))
        certified[math.ceil(rate * 1000) / 1000] = threshold
    return [(rate, threshold) for rate, threshold in certified.items() if rate < 1]


def threshold_for(certified: list[tuple[float, float]], max_error: float) -> float | None:
    return min((threshold for rate, threshold in certified if rate <= max_error), default=None)


def too_few_to_generalise(names: Iterable[str]) -> list[str]:
    """The articles or files, if there are too few to tell how much the rate varies from one to the next."""
    distinct = sorted(set(names) - {""})
    return distinct if len(distinct) < _FEWEST_ARTICLES else []


def times_the_labels_needed(sample: Sample, max_error: float) -> float | None:
    """For the rate to be certified four times in five. None if the errors seen so far put it out of reach.

    It allows for luck both in the labels at hand and in the new ones.
    """
    risk = max(sample.risk, RISK / 2)  # What a sample that was stopped early is tested at once it is whole.
    for times in _GROWTHS if len(sample.wrong) else ():
        given = _to_test(sample, times, risk)[0][1]
        size, seen = sample.effective_size(given), float(sample.wrong[given].mean())
        likely = (seen * size + 0.5) / (size + 1)
        luck = math.sqrt(likely * (1 - likely) / size * (1 - 1 / times))
        expected = (seen + (times - 1) * likely) / times + _FOUR_IN_FIVE * luck
        by_article = _article_bound(sample, given)
        by_article = expected + (by_article - seen) / math.sqrt(times) if by_article else 0
        if max(binomial_bound(expected, times * size, risk), by_article) <= max_error:
            return times
    return None
