"""Fitting the belief: a softmax over the candidates and no answer, which should favour the best right quote."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from demur.answering.candidate import Candidate
from demur.answering.features.table import Table
from demur.answering.scorer import TIMES, weighed
from demur.answering.wording import ASKS
from demur.labels.example import Example

_SIZES = ("phrase", "sentence", "list", "code", "section", "length", "length squared")
_BY_SIZE = (
    *(
        f"{log}{name} the guesses"
        for log in ("", "log: ")
        for name in ("agrees with", "holds", "starts with", "ends with")
    ),
    *("passage near no answer", "passage behind no answer", "passage behind the best", "irrelevance", "uncovered"),
    *("question in it", "question in it or its headings", "echoes the question", "heading is the question"),
    *(
        "opening",
        "bare lines",
        "read whole",
        "a name is missing",
        "off topic",
        "first passage",
        "near the top",
        "in a changelog",
    ),
    *("overlap with its passage", "a whole section", "opens its section", "overlap with the guesses"),
    *("early", "question just before it", "whole lines", "closes its line", "in bare lines"),
    *("label in the question", "question in the label", "under another label", "a label elsewhere fits better"),
)
_IN_A_FORM = (
    *(
        f"log: {name} the guesses"
        for name in ("agrees with", "matches", "holds", "lies within", "starts with", "ends with")
    ),
    *("overlap with the guesses", "longer than the guesses", "shorter than the guesses", "passage behind no answer"),
    *("asks more than a value", "near the top", "echoes the question", "length"),
)
PRODUCTS = [
    *(f"asks {asks}{TIMES}{size}" for asks in ASKS for size in _SIZES),
    *(f"{kind}{TIMES}{name}" for kind in ("phrase", "value", "asks more than a value") for name in _BY_SIZE),
    *(f"many{TIMES}{name}" for name in ("a name", "stands for a name", "opening", "length", "answer_in_question")),
    *(f"many{TIMES}log: {name} the guesses" for name in ("agrees with", "lies within")),
    *(
        f"opening{TIMES}{name}"
        for name in (
            "near the top",
            "in capitals",
            "a name",
            "asks more than a value",
            "whole lines",
            "the first value",
            "question in it",
            "length",
        )
    ),
    *(f"in bare lines{TIMES}{name}" for name in _IN_A_FORM),
    *(f"long quote of bare lines{TIMES}{name}" for name in ("asks more than a value", "asks a value", "read whole")),
    *(f"laid out{TIMES}{name}" for name in _IN_A_FORM),
    *(f"read whole{TIMES}{name}" for name in (*_SIZES, *_BY_SIZE) if name != "read whole"),
]
"""The features that count differently for a phrase, and the sizes that each sort of question wants."""

_PULL, _PULL_ON_PRODUCTS = 1.0, 3.0
_KEPT = 40
_STEPS = 150


@dataclass(frozen=True, kw_only=True)
class Case:
    """A trial, once read."""

    example: Example
    table: Table
    merits: np.ndarray

    def merits_of(self, candidates: Sequence[Candidate]) -> list[float]:
        by_identity = dict(zip(map(id, self.table.candidates), self.merits.tolist(), strict=True))
        return [by_identity[id(one)] for one in candidates]


def fit_belief(sets: Sequence[Sequence[Case]], start: dict[str, float] | None = None) -> dict[str, float]:
    """A large set counts for more than a small one, but not in proportion."""
    cases = [one for own in sets for one in own if one.table.candidates]
    weights = torch.tensor([len(own) ** -0.5 for own in sets for one in own if one.table.candidates])
    names = sorted({name for one in cases for name in one.table.columns}) + PRODUCTS
    x = torch.from_numpy(np.concatenate([matrix_of(one.table, names) for one in cases]))
    owner = torch.repeat_interleave(torch.tensor([len(one.merits) for one in cases]))
    merits = torch.from_numpy(np.concatenate([one.merits for one in cases])).float()
    has_right = torch.tensor([one.merits.any() for one in cases])
    pulls = torch.tensor([_PULL_ON_PRODUCTS if TIMES in name else _PULL for name in names])
    fitted = torch.tensor([(start or {}).get(name, 0.0) for name in names], requires_grad=True)
    optimiser = torch.optim.LBFGS([fitted], max_iter=_STEPS, history_size=30, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        odds, zeros = (x @ fitted).double().clamp(-60, 60).exp(), torch.zeros(len(cases), dtype=torch.float64)
        wanted = torch.where(has_right, zeros.index_add(0, owner, odds * merits), 1.0)
        surprise = (1 + zeros.index_add(0, owner, odds)).log() - wanted.log()
        total = (surprise * weights / weights.mean()).sum() + (pulls * fitted**2).sum() / 2
        (total := total / len(cases)).backward()
        return total

    optimiser.step(loss)
    return {name: round(weight, 3) for name, weight in zip(names, fitted.tolist(), strict=True) if abs(weight) >= 0.005}


def thinned(case: Case, belief: dict[str, float]) -> Case:
    """With only its likeliest candidates and its right ones. Fitting on those is several times faster."""
    kept = np.union1d(np.argsort(-weighed(case.table, belief))[:_KEPT], np.flatnonzero(case.merits)).astype(int)
    return Case(example=case.example, table=case.table.rows(kept), merits=case.merits[kept])


def matrix_of(table: Table, names: Sequence[str]) -> np.ndarray:
    matrix, columns = np.zeros((len(table.candidates), len(names)), np.float32), table.columns
    for at, (first, _, second) in enumerate(name.partition(TIMES) for name in names):
        if first in columns and (not second or second in columns):
            matrix[:, at] = columns[first] * (columns[second] if second else 1)
    return matrix
