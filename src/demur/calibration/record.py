"""What a reader's manifest keeps of a calibration."""

from msgspec import Struct


class Calibration(Struct, frozen=True, kw_only=True):
    weights: dict[str, float]
    """Of a logistic regression, by feature. A feature that is not named counts for nothing."""
    thresholds: list[tuple[float, float]]
    """Each certified error rate, lowest first, with the confidence that an answer needs for it."""
    questions: int
    max_answer_words: int
