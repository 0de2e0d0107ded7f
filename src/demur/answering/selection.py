"""From scored candidates to the few that are worth giving."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from demur.answering.candidate import Candidate
from demur.answering.features.table import Table
from demur.answering.scorer import SHORTLIST, Scorer, overlaps_of, shortlisted, weighed

AS_SCORED = {"bias": 0.0, "log odds": 1.0, "phrase": 0.0, "length": 0.0}
"""The weights with which a choice's confidence is the scorer's own. A calibration moves them."""
_CANDIDATES_FOR_AN_ALTERNATIVE = 20


@dataclass(frozen=True)
class Choice:
    candidate: Candidate
    features: Mapping[str, float]
    """What its confidence rests on."""


def choices(table: Table, scorer: Scorer, count: int) -> list[Choice]:
    """The surest first. None overlaps or repeats another."""
    if not table.candidates:
        return []
    short = shortlisted(table, scorer.belief, SHORTLIST + _CANDIDATES_FOR_AN_ALTERNATIVE * (count - 1))
    log_odds, overlaps, chosen = weighed(short, scorer.chance), overlaps_of(short.candidates)[0], list[int]()
    for at in np.lexsort((-log_odds, np.arange(len(log_odds)) >= SHORTLIST)).tolist():
        if len(chosen) < count and not overlaps[at, chosen].any():
            chosen.append(at)

    def features(at: int) -> dict[str, float]:
        own = {name: float(short.columns[name][at]) for name in AS_SCORED if name in short.columns}
        return own | {"log odds": float(log_odds[at])}

    return [Choice(short.candidates[at], features(at)) for at in chosen]
