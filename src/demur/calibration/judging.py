"""Certifying rates from yes-or-no judgements. The confidences stay as they are, and every judgement certifies."""

import math
from collections.abc import Hashable, Sequence
from pathlib import PurePath
from statistics import NormalDist

import numpy as np

from demur.calibration.certification import RISK, Sample
from demur.calibration.distributions import rank_sum_chance, ranks_of
from demur.labels.judged.judgements import Judgement

USUAL_SIZE = 200
_SIGN_OF_PICKING = 1e-3


def risk_after(judged: int, planned: int) -> float:
    """The risk to test at, so that it adds up to `RISK` even if someone stops as soon as the figure looks good.

    It is O'Brien and Fleming's boundary for a test after every judgement: strict early, and half of `RISK` at the end.
    """
    normal = NormalDist()
    return max(1e-12, normal.cdf(normal.inv_cdf(RISK / 2) * math.sqrt(max(planned, judged) / max(1, judged))))


def sample_of(judged: Sequence[Judgement], planned: int, lowest: float) -> Sample:
    """One that is not marked correct counts as wrong. `lowest`: the least confidence that the file's answers have."""
    return Sample(
        confidences=np.array([one.confidence for one in judged]),
        wrong=np.array([not one.correct for one in judged], bool),
        paragraphs=_numbered([(one.source, one.field or one.context or one.id) for one in judged]),
        articles=_numbered([one.source or one.context or one.id for one in judged]),
        risk=risk_after(len(judged), planned),
        lowest=math.floor(lowest * 1e6) / 1e6,
    )


def _numbered(keys: Sequence[Hashable]) -> np.ndarray:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int64)


def picking(answers: Sequence[Judgement]) -> str | None:
    """How the judged answers differ from the others, if by more than chance. Then they are no fair sample."""
    ranks: dict[bool, list[float]] = {True: [], False: []}
    for field in {one.field for one in answers if one.correct is not None}:
        own = [one for one in answers if one.field == field]
        for one, rank in zip(own, ranks_of([one.confidence for one in own]) / (len(own) + 1), strict=True):
            ranks[one.correct is not None].append(rank)
    if not ranks[False] or rank_sum_chance(ranks[True], ranks[False]) >= _SIGN_OF_PICKING:
        return None
    return "confident" if np.mean(ranks[True]) > np.mean(ranks[False]) else "doubtful"


def file_names(judged: Sequence[Judgement]) -> list[str]:
    return [PurePath(one.source).name for one in judged if one.source]
