"""From scored candidates to the few that are worth giving."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from demur.answering.candidate import Candidate
from demur.answering.features.table import Table
from demur.answering.scorer import SHORTLIST, TIMES, Scorer, overlaps_of, shortlisted, weighed

_NETWORKS_OWN = ("passage ahead of no answer", "log: agrees with the guesses")
_FOR_THE_CONFIDENCE = (
    *("bias", "phrase", "length", "value", "many", "read whole", "asks more than a value"),
    *("belief that agrees", "belief that it holds", "passage near no answer"),
    # The belief levels off among sure answers, where the network's own margin still tells them apart.
    *_NETWORKS_OWN,
    *(f"{case}{TIMES}{name}" for case in ("phrase", "read whole", "many") for name in _NETWORKS_OWN),
    f"many{TIMES}behind the likeliest",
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

    columns = {name: weighed(short, {name: 1}) for name in _FOR_THE_CONFIDENCE} | {"merit": merits}
    return [Choice(short.candidates[at], {name: float(one[at]) for name, one in columns.items()}) for at in chosen]
