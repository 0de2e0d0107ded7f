"""Scoring guesses at any threshold, and differences with paired 95% intervals."""

import math
from collections.abc import Sequence

from benchmarks.studies.runs import Guess
from demur.labels.example import Example
from demur.metrics import LABELS, Outcome, judge_all, shown, summarise
from demur.report.intervals import intervals, sampling_units

PUBLISHED_COLUMNS = ("exact", "f1", "avna", "f1_tp", "fpr")
FORCED = -math.inf
"""The threshold at which a reader answers everything."""


def answers(guesses: Sequence[Guess], threshold: float = 0) -> list[str | None]:
    return [text if margin >= threshold else None for text, margin in guesses]


def outcomes(examples: Sequence[Example], guesses: Sequence[Guess], threshold: float = 0) -> list[Outcome]:
    return judge_all(examples, answers(guesses, threshold))


def threshold_at(examples: Sequence[Example], guesses: Sequence[Guess], fpr: float) -> float:
    """The lowest at which no more than this share of the unanswerable questions gets an answer."""
    margins = sorted((margin for one, (_, margin) in zip(examples, guesses, strict=True) if not one.answerable))
    allowed = int(fpr * len(margins) + 1e-9)
    return math.nextafter(margins[-1 - allowed], math.inf) if allowed < len(margins) else FORCED


def labels(names: Sequence[str]) -> list[str]:
    return [LABELS[name] for name in names]


def cells(
    examples: Sequence[Example], ours: list[Outcome], names: Sequence[str], less: list[Outcome] | None = None
) -> list[str]:
    """Each metric, followed by its difference from that of `less` and the difference's interval."""
    values = summarise(ours)
    if less is None or less is ours:
        return [shown(name, values[name]) for name in names]
    theirs, ranges, found = summarise(less), intervals(ours, sampling_units(examples)[1], less), []
    for name in names:
        text = shown(name, values[name])
        if values[name] is not None and theirs[name] is not None and ranges[name]:
            difference, low, high = (_signed(name, one) for one in (values[name] - theirs[name], *ranges[name]))
            text += f" ({difference}; {low} to {high})"
        found.append(text)
    return found


def _signed(name: str, value: float) -> str:
    return f"{'+' if value >= 0 else ''}{shown(name, value)}"
