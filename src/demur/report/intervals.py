"""95% bootstrap intervals. Questions on one text stand or fall together, so whole groups are resampled."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from demur.data.example import Example, article_groups, paragraph_groups
from demur.metrics import METRIC_NAMES, Outcome, shares

_RESAMPLES = 2000
_FEWEST_ARTICLES = 10

Intervals = dict[str, tuple[float, float] | None]


def sampling_units(examples: Sequence[Example]) -> tuple[str, list[list[int]]]:
    articles, paragraphs = article_groups(examples), paragraph_groups(examples)
    return ("article", articles) if _FEWEST_ARTICLES <= len(articles) < len(paragraphs) else ("paragraph", paragraphs)


def _resampled(outcomes: Sequence[Outcome], groups: list[list[int]]) -> NDArray[np.float64]:
    """[resamples, metrics]. The draws are the same for every system, so differences are paired."""
    table = np.array([[(value * counts, counts) for value, counts in shares(one).values()] for one in outcomes], float)
    sums, random = np.array([table[group].sum(axis=0).ravel() for group in groups]), np.random.default_rng(0)
    draws = (
        np.bincount(random.integers(len(groups), size=len(groups)), minlength=len(groups)) for _ in range(_RESAMPLES)
    )
    totals = np.array([times @ sums for times in draws]).reshape(_RESAMPLES, -1, 2)
    with np.errstate(invalid="ignore"):
        return totals[..., 0] / totals[..., 1]


def intervals(outcomes: Sequence[Outcome], groups: list[list[int]], less: Sequence[Outcome] | None = None) -> Intervals:
    """Of each metric, or of its difference from that of `less`. None where there is nothing to resample."""
    values = _resampled(outcomes, groups) - (_resampled(less, groups) if less else 0)
    found: Intervals = dict.fromkeys(METRIC_NAMES)
    for name, column in zip(METRIC_NAMES, values.T, strict=True):
        if groups[1:] and np.isfinite(column).any():
            low, high = np.nanpercentile(column, [2.5, 97.5])
            found[name] = float(low), float(high)
    return found
