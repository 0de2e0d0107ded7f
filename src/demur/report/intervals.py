"""95% bootstrap intervals. Questions on one text stand or fall together, so whole groups are resampled."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from demur.labels.example import Example, article_groups, paragraph_groups
from demur.metrics import FRACTIONS, METRIC_NAMES, Outcome, shares

_RESAMPLES = 2000
_FEWEST_ARTICLES = 10
_Z = 1.96

Intervals = dict[str, tuple[float, float] | None]


def sampling_units(examples: Sequence[Example]) -> tuple[str, list[list[int]]]:
    articles, paragraphs = article_groups(examples), paragraph_groups(examples)
    if len(paragraphs) == 1:
        return "question", [[index] for index in paragraphs[0]]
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


def cautious_intervals(
    outcomes: Sequence[Outcome], groups: list[list[int]], less: Sequence[Outcome] | None = None
) -> Intervals:
    """Ten right answers in ten resample to a certain 100%. So none is narrower than Wilson's for its questions."""
    found, rows = intervals(outcomes, groups, less), [shares(one) for one in outcomes]
    for name, interval in found.items():
        if interval and (values := [row[name][0] for row in rows if row[name][1]]):
            scale, pull = 1 if name in FRACTIONS else 100, _Z**2 / len(values)
            if less:
                middle = sum(interval) / 2
                reach = 0 if interval[1] - interval[0] > 1e-9 else scale * pull / (1 + pull)
            else:
                share = sum(values) / len(values) / scale
                middle = scale * (share + pull / 2) / (1 + pull)
                reach = scale * (pull * max(0, share * (1 - share)) + pull**2 / 4) ** 0.5 / (1 + pull)
            found[name] = (
                min(interval[0], max(-scale * bool(less), middle - reach)),
                max(interval[1], min(scale, middle + reach)),
            )
    return found
