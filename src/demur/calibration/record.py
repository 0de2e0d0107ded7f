"""What a reader's manifest keeps of a calibration."""

from msgspec import Struct

from demur.retrieval.form import PASSAGE_FORM
from demur.retrieval.retrievers import RETRIEVER

PATH = f"passages {PASSAGE_FORM}, {RETRIEVER}, candidates 3"
"""Count the last number up whenever the candidates, their features or the usual scorer change."""
ALL_FIELDS = ""
"""The key of the calibration for all judged fields together. No field can have this name."""
USELESS_RATE = 0.5
"""A reader is not recommended for a rate at which its answers are as often wrong as right."""


class Calibration(Struct, frozen=True, kw_only=True):
    weights: dict[str, float]
    """Of a logistic regression, by feature. A feature that is not named counts for nothing."""
    thresholds: list[tuple[float, float]]
    """Each certified error rate, lowest first, with the confidence that an answer needs for it."""
    questions: int
    max_answer_words: int
    path: str = PATH
    """How the answers were found. The rates hold only while that stays the same."""
    asked: list[str] = []
    """The questions, if the same few were asked of every text. The rates then hold for those alone."""
    texts: list[str] = []
    """The articles or files, if they were too few to speak for others."""
    profiles: list[list[float]] = []
    """Quantiles of the confidences that it saw: of all the questions, and of each kind in a mixture."""
    covers_fields: bool = False
    """Whether the fields of contracts and forms were among its questions."""

    @property
    def lowest_rate(self) -> float:
        return min((rate for rate, _ in self.thresholds), default=1.0)
