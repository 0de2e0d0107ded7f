"""A trial is a request, with what tells a right quote from a wrong one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from demur.answering.candidate import Candidate
from demur.answering.request import Request
from demur.labels.example import Example
from demur.metrics import KINDS_WITH_LONG_ANSWERS, judge

_SHARPNESS = 4
_WORTH_OF_A_SCRAP = 0.1


@dataclass(frozen=True, kw_only=True)
class Trial:
    example: Example
    request: Request
    merit: Callable[[str], float]
    """Of a quote: 0 if it is wrong, and up to 1 the better it is."""


def trial_of(example: Example, request: Request) -> Trial:
    return Trial(example=example, request=request, merit=partial(merit_of, example))


def merit_of(example: Example, quote: str) -> float:
    outcome = judge(example, quote)
    return 1.0 if outcome.holds else outcome.right * outcome.f1**_SHARPNESS


def merits_of(trial: Trial, candidates: Sequence[Candidate]) -> np.ndarray:
    """Where a question asks how, whether or for a list, a phrase may count as right, but the whole answer is better."""
    worth_of_a_phrase = _WORTH_OF_A_SCRAP if trial.example.kind in KINDS_WITH_LONG_ANSWERS else 1.0
    return np.array([trial.merit(one.text) * (worth_of_a_phrase if one.kind == "phrase" else 1) for one in candidates])
