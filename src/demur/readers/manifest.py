"""What a reader's folder says about itself. docs/formats.md describes it for users."""

from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from demur.answering.scorer import Scorer
from demur.calibration.record import Calibration
from demur.inference.windows import WindowSettings
from demur.metrics import Metrics
from demur.retrieval.query import Regime

FORMAT = 2
DEFAULT_ANSWER_WORDS = 30

Precision = Literal["int8", "fp32"]
Curve = list[dict[str, float | None]]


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
    caps_every_kind: bool = False
    """Whether `max_answer_words` caps more than phrases. It does if a user gave it when calibrating."""
    precision: Precision = "fp32"
    network: dict[str, Any] = {}
    declines: bool | None = None
    """Whether it was trained on unanswerable questions; None where that is not known."""
    scripts: list[str] = []
    english_only: bool = False
    scorer: Scorer | None = None
    """None for the usual one."""
    scores_short_texts: bool = False
    """Whether the scorer also answers on a short text. Otherwise the network's own best phrase does."""
    floors: dict[Regime, float] = {}
    """The confidence that an answer needs when no error rate is asked for."""
    recipe: dict[str, Any] = {}
    trained_on: dict[str, Any] = {}
    scores: Metrics = {}
    curves: dict[str, Curve] = {}
    calibration: dict[Regime, Calibration] = {}
    fields: dict[str, Calibration] = {}
    """For `extract`, by the field's name."""
    reviewed: str | None = None
    """A mark of the review that wrote this folder, and may bring it up to date."""
    members: list[Member] = []
    files: dict[str, str] = {}
    """Each file's SHA-256."""

    def capped_at(self, words: int | None) -> "Manifest":
        """With a user's cap as its own. Rates that were certified without that cap do not hold with it."""
        if words is None or (self.caps_every_kind and words == self.max_answer_words):
            return self
        return replace(self, max_answer_words=words, caps_every_kind=True, calibration={}, fields={})
