"""The three results from statistics that calibration needs. SciPy has them too, and would add 140 MB to an install."""

import math
from collections.abc import Sequence
from functools import lru_cache
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

_ANGLES = np.linspace(math.pi / 2, 0, 20_001)


@lru_cache(maxsize=4096)
def clopper_pearson(errors: int, size: int, risk: float) -> float:
    """The true rate at which `errors` or fewer in `size` answers have the probability `risk`."""
    if errors >= size:
        return 1.0
    counts = np.arange(errors + 1)
    log_ways = np.concatenate([[0], np.log((size - counts[:-1]) / counts[1:]).cumsum()])
    rate, step = (errors + 1) / (size + 1), 1.0
    while abs(step) > 1e-10:  # Newton's method. It converges, as the log of that probability is concave.
        log_chances = log_ways + counts * math.log(rate) + (size - counts) * math.log1p(-rate)
        log_total = float(np.logaddexp.reduce(log_chances))
        slope = (size - errors) / (1 - rate) * math.exp(log_chances[-1] - log_total)
        step = min((log_total - math.log(risk)) / slope, (1 - rate) / 2)
        rate += step
    return rate


@lru_cache(maxsize=256)
def student_limit(freedom: int, risk: float) -> float:
    """The value that Student's t exceeds with the probability `risk`, which is below one half."""
    # With t = sqrt(freedom) * tan(angle), the density is a power of the angle's cosine.
    tails = (np.cos((_ANGLES[1:] + _ANGLES[:-1]) / 2) ** (freedom - 1)).cumsum()
    return math.sqrt(freedom) * math.tan(np.interp(2 * risk * tails[-1], tails, _ANGLES[1:]))


def ranks_of(values: Sequence[float]) -> NDArray[np.float64]:
    """From 1. Equal values share the mean of their ranks."""
    ordered = np.sort(values)
    return (np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right") + 1) / 2


def rank_sum_chance(some: Sequence[float], others: Sequence[float]) -> float:
    """How likely two samples of one population differ this much in rank (Mann and Whitney's test, two-sided)."""
    ranks = ranks_of([*some, *others])
    spread = math.sqrt(len(some) * len(others) / (len(ranks) - 1) * ranks.var())
    excess = abs(float((ranks[: len(some)] - ranks.mean()).sum()))
    return min(1.0, 2 * NormalDist().cdf((0.5 - excess) / spread)) if spread else 1.0
