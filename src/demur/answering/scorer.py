"""The one thing that decides. It weighs all the candidates, and gives the chosen ones their confidence.

It has three steps, each a weighted sum of features. The first shares a belief out among the candidates and no answer.
The second sees how much of that belief agrees with a candidate, since many quotes of one place would all be right.
The third turns the merit of a chosen one into the chance that it is not wrong.
"""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import msgspec
import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from demur.answering.candidate import Candidate
from demur.answering.features.network import Column, Line
from demur.answering.features.table import Table
from demur.metrics import WRONG_BELOW_F1, normalise

TIMES = " * "
"""A weight's name is a feature's, or those of two features whose product it weighs."""
SHORTLIST = 30
"""Less likely candidates hold next to no belief."""


class Scorer(Struct, frozen=True, kw_only=True):
    belief: dict[str, float]
    """Gives a candidate's log odds against no answer."""
    merit: dict[str, float]
    """Gives how good an answer it is expected to be, as log odds. The candidates are chosen by this."""
    confidence: dict[str, float]
    """Gives the log odds that it is not wrong. A calibration moves these alone, and so changes no answer."""
    floor: float = 0
    """The confidence that an answer needs, unless the reader has a floor of its own."""


@cache
def usual_scorer() -> Scorer:
    """For a reader that has none of its own."""
    return msgspec.json.decode(Path(__file__).with_name("usual-scorer.json").read_bytes(), type=Scorer)


def weighed(table: Table, weights: Mapping[str, float]) -> Column:
    sums, columns = np.zeros(len(table.candidates)), table.columns
    for name, weight in weights.items():
        first, _, second = name.partition(TIMES)
        if first in columns and (not second or second in columns):
            sums += weight * columns[first] * (columns[second] if second else 1)
    return sums


def odds_of(table: Table, belief: Mapping[str, float]) -> Column:
    return np.exp(weighed(table, belief).clip(-60, 60))


def shortlisted(table: Table, belief: Mapping[str, float], size: int = SHORTLIST) -> Table:
    """The likeliest candidates, likeliest first, with the belief that backs each as further features."""
    all_odds = odds_of(table, belief)
    likeliest = np.argsort(-all_odds, kind="stable")[:size]
    short = table.rows(likeliest)
    # A longer list, for more alternatives, must not change the answer.
    odds = all_odds[likeliest] * (np.arange(len(likeliest)) < SHORTLIST)
    overlaps, held = overlaps_of(short.candidates)
    agrees, touches = overlaps >= WRONG_BELOW_F1, overlaps > 0
    # Where several answers are wanted, another answer is no rival.
    rivals = np.where(short.columns["many"] > 0, touches @ odds, odds.sum())
    beliefs = {
        "belief in it": odds,
        "belief that agrees": agrees @ odds,
        "belief that it holds": (agrees | held) @ odds,
        "belief that it touches": touches @ odds,
        "belief by overlap": overlaps @ odds,
        "belief in some answer": rivals,
    }
    shares = {name: (own / (1 + rivals)).clip(1e-4, 1 - 1e-4) for name, own in beliefs.items()}
    columns = {name: np.log(share / (1 - share)) / 2 for name, share in shares.items()}
    behind = np.log(odds[0] / all_odds[likeliest]).clip(max=8) / 4
    return Table(short.candidates, short.columns | columns | {"behind the likeliest": behind})


def overlaps_of(candidates: list[Candidate]) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """For each pair: their F1 in characters, and whether the first holds the second. The same words agree anywhere."""
    places, numbers = Line().places(candidates), dict[str, int]()
    shared, lengths = places.shared_with(places), places.lengths
    given = (one.given_as or one for one in candidates)
    said = [(one.found and one.found.value) or normalise(one.text) or one.text for one in given]
    texts = np.array([numbers.setdefault(text, len(numbers)) for text in said])
    same = texts[:, None] == texts
    return np.where(same, 1.0, 2 * shared / (lengths[:, None] + lengths)), same | (shared >= 0.9 * lengths)
