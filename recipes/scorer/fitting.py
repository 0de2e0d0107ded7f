"""Fitting a whole scorer, and trying it on a set."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from demur.answering.scorer import TIMES, Scorer, shortlisted
from demur.answering.selection import AS_SCORED, choices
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
    *("asks how", "asks whether", "asks why", "asks a list", "asks a value", "asks keywords"),
    *("row and column named", "in a changelog", f"many{TIMES}behind the likeliest"),
)
_CASES = ("asks more than a value", "read whole", "many", "value")
CHANCE = [
    *_BELIEFS,
    *_SIZES,
    *_OTHERS,
    *_CASES,
    *(f"{case}{TIMES}{name}" for case in _CASES[:2] for name in (*_SIZES, *_BELIEFS)),
    *(f"{case}{TIMES}{name}" for case in ("phrase", *_CASES[2:]) for name in _BELIEFS),
]
_PULL = 20.0
_MOST_OF_A_SET = 700


@dataclass(frozen=True, kw_only=True)
class Result:
    """What a scorer makes of a case."""

    example: Example
    quote: str | None
    confidence: float
    right: bool


def fit_scorer(sets: Sequence[Sequence[Case]], start: Scorer | None = None) -> Scorer:
    belief, rows, right = fit_belief(sets, start and start.belief), [], []
    for own in sets:
        for case in (one for one in own[:: len(own) // _MOST_OF_A_SET + 1] if one.table.candidates):
            rows.append(matrix_of(short := shortlisted(case.table, belief), CHANCE))
            right += [merit > 0 for merit in case.merits_of(short.candidates)]
    weights = regression(np.vstack(rows), np.array(right, float), np.zeros(len(right)), np.full(len(CHANCE), _PULL))
    return Scorer(belief=belief, chance=dict(zip(CHANCE, weights.round(3).tolist(), strict=True)))


def results_of(scorer: Scorer, cases: Sequence[Case]) -> list[Result]:
    found = []
    for case in cases:
        best = next(iter(choices(case.table, scorer, 1)), None)
        found.append(
            Result(
                example=case.example,
                quote=best and best.candidate.text,
                confidence=confidence_of(AS_SCORED, best.features) if best else 0.0,
                right=bool(best and case.merits_of([best.candidate])[0]),
            )
        )
    return found
