"""What a reader's folder says about itself. docs/formats.md describes it for users."""

from typing import Any, Literal

from msgspec import Struct

from demur.metrics import Metrics
from demur.reading.readings import Regime
from demur.reading.windows import WindowSettings

FORMAT = 1
DEFAULT_ANSWER_WORDS = 30

Precision = Literal["int8", "fp32"]
Curve = list[dict[str, float | None]]


class Calibration(Struct, frozen=True, kw_only=True):
    weights: dict[str, float]
    """Of a logistic regression, by feature. A feature that is not named counts for nothing."""
    thresholds: list[tuple[float, float]]
    """Each certified error rate, lowest first, with the confidence that an answer needs for it."""
    questions: int
    max_answer_words: int


class Member(Struct, frozen=True, kw_only=True):
    folder: str
    f1: float
    f1_tp: float


class Manifest(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    name: str
    kind: Literal["words", "pieces", "ensemble"]
    window: WindowSettings = WindowSettings()
    max_answer_words: int = DEFAULT_ANSWER_WORDS
    precision: Precision = "fp32"
    network: dict[str, Any] = {}
    declines: bool | None = None
    """Whether it was trained on unanswerable questions; None where that is not known."""
    scripts: list[str] = []
    recipe: dict[str, Any] = {}
    trained_on: dict[str, Any] = {}
    scores: Metrics = {}
    curves: dict[str, Curve] = {}
    calibration: dict[Regime, Calibration] = {}
    members: list[Member] = []
    files: dict[str, str] = {}
    """Each file's SHA-256."""
