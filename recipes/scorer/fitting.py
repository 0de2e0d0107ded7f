"""Fitting a whole scorer, and trying it on a set."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from demur.answering.deciding import CHOICES_FOR_MANY
from demur.answering.scorer import TIMES, Scorer, shortlisted
from demur.answering.selection import choices
from demur.calibration.confidence import confidence_of, regression
from demur.labels.example import Example
from recipes.scorer.belief import Case, fit_belief, matrix_of

_BELIEFS = (
    *("belief in it", "belief that agrees", "belief that it holds", "belief that it touches", "belief by overlap"),
    "belief in some answer",
)
_SIZES = ("phrase", "length", "length squared", "over 120 words", "overlap with its passage", "a whole section")
_OTHERS = (
    *("bias", "list", "code", "opens its section", "closes its section", "begins inside", "ends inside", "one step"),
    *("passage near no answer", "agrees with the guesses", "holds the guesses", "first passage", "irrelevance"),
    *("question in it or its headings", "heading is the question", "echoes the question", "a name is missing"),
    *("early", "the first value", "opening", "under another label", "question in the label", "question just before it"),
    *("in bare lines", "whole lines", "a ragged block", "begins inside a part", "ends inside a part", "lines"),
    *("with a label inside", "ends in brackets", "goes on below", "goes on from above", "closes its block"),
    *("whole value of a fitting label", "part of a fitting label's value", "a label elsewhere fits better"),
    *("label says more", "ticked", "not ticked", "a whole ticked option", "behind the likeliest"),
    *("asks how", "asks whether", "asks why", "asks a list", "asks keywords"),
    *("row and column named", "in a changelog", "stands for a name", "uncovered", f"many{TIMES}behind the likeliest"),
)
_CASES = ("asks more than a value", "read whole", "asks a value", "asks an amount", "many", "value")
MERIT = [
    *_BELIEFS,
    *_SIZES,
    *_OTHERS,
    *_CASES,
    *(f"{case}{TIMES}{name}" for case in _CASES[:4] for name in (*_SIZES, *_BELIEFS)),
    *(f"{case}{TIMES}{name}" for case in ("phrase", "in bare lines", *_CASES[4:]) for name in _BELIEFS),
]
_PULL, _PULL_ON_CONFIDENCE = 20.0, 2.0
_MOST_OF_A_SET = 700


@dataclass(frozen=True, kw_only=True)
class Result:
    """What a scorer makes of a case."""

    example: Example
    quote: str | None
    confidence: float
    right: bool


def fit_scorer(sets: Sequence[Sequence[Case]], start: Scorer | None = None) -> Scorer:
    belief, rows, merits = fit_belief(sets, start and start.belief), [], []
    cases = [one for own in sets for one in own[:: len(own) // _MOST_OF_A_SET + 1] if one.table.candidates]
    for case in cases:
        rows.append(matrix_of(short := shortlisted(case.table, belief), MERIT))
        # A value must be exact. Where the gold is a passage, its edges are a matter of taste.
        merits += [
            merit ** (1 / 8 if case.example.kind == "passage" else 1 / 2) for merit in case.merits_of(short.candidates)
        ]
    choosing = Scorer(belief=belief, merit=_fitted(MERIT, np.vstack(rows), merits, _PULL), confidence={})
    chosen = [(case, one) for case in cases for one in choices(case.table, choosing, _choices_for(case))]
    right = [case.merits_of([one.candidate])[0] > 0 for case, one in chosen]
    features = np.array([list(one.features.values()) for _, one in chosen])
    return replace(choosing, confidence=_fitted(list(chosen[0][1].features), features, right, _PULL_ON_CONFIDENCE))


def _choices_for(case: Case) -> int:
    return CHOICES_FOR_MANY if case.table.columns["many"].any() else 2


def _fitted(names: Sequence[str], features: np.ndarray, targets: Sequence[float], pull: float) -> dict[str, float]:
    weights = regression(features, np.array(targets, float), np.zeros(len(targets)), np.full(len(names), pull))
    return dict(zip(names, weights.round(3).tolist(), strict=True))


def results_of(scorer: Scorer, cases: Sequence[Case]) -> list[Result]:
    found = []
    for case in cases:
        best = next(iter(choices(case.table, scorer, 1)), None)
        found.append(
            Result(
                example=case.example,
                quote=best and best.candidate.text,
                confidence=confidence_of(scorer.confidence, best.features) if best else 0.0,
                right=bool(best and case.merits_of([best.candidate])[0]),
            )
        )
    return found
