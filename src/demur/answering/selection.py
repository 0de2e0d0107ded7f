"""From scored candidates to the few that are worth giving."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from demur.answering.candidate import Candidate
from demur.answering.features.table import Table
from demur.answering.scorer import SHORTLIST, Scorer, overlaps_of, shortlisted, weighed

_FOR_THE_CONFIDENCE = (
    *("bias", "phrase", "length", "value", "many", "read whole", "asks more than a value"),
    *("belief that agrees", "belief that it holds", "passage near no answer"),
)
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
    merits, overlaps, chosen = weighed(short, scorer.merit), overlaps_of(short.candidates)[0], list[int]()
    for at in np.lexsort((-merits, np.arange(len(merits)) >= SHORTLIST)).tolist():
        if len(chosen) < count and not overlaps[at, chosen].any():
            chosen.append(at)

    def features(at: int) -> dict[str, float]:
        own = {name: float(short.columns[name][at]) if name in short.columns else 0.0 for name in _FOR_THE_CONFIDENCE}
        return own | {"merit": float(merits[at])}

    return [Choice(short.candidates[at], features(at)) for at in chosen]
