"""A reader's folder, opened."""

from dataclasses import dataclass, field
from pathlib import Path

from demur.answering.deciding import Weights
from demur.answering.scorer import usual_scorer
from demur.calibration.confidence import UNCALIBRATED
from demur.calibration.record import PATH, Calibration
from demur.errors import warn_once
from demur.inference.runtime import open_session
from demur.inference.scanner import Scanner
from demur.inference.windows import LONGEST_WINDOW
from demur.readers.ensemble import Ensemble
from demur.readers.folder import NETWORK, open_tokenizer, read_manifest
from demur.readers.manifest import Manifest
from demur.retrieval.query import Regime


@dataclass(frozen=True, kw_only=True)
class Parts:
    name: str
    """What its user called it."""
    folder: Path
    manifest: Manifest
    finder: Scanner | Ensemble
    warned: set[str] = field(default_factory=set)

    def warn_once(self, message: str) -> None:
        warn_once(message, self.warned)

    def gives_own_span(self, regime: Regime) -> bool:
        return regime == "paragraphs" and not self.manifest.scores_short_texts

    def cap(self, given: int | None) -> int | None:
        """The most words of an answer of any kind."""
        return given or (self.manifest.max_answer_words if self.manifest.caps_every_kind else None)

    def calibration_for(self, regime: Regime) -> Calibration | None:
        """None also for one that was made with another path. The network's own span depends on no path."""
        found = self.manifest.calibration.get(regime)
        return found if found and (found.path == PATH or self.gives_own_span(regime)) else None

    def weights_for(self, regime: Regime) -> Weights:
        scorer, calibration = self.manifest.scorer or usual_scorer(), self.calibration_for(regime)
        fitted = calibration.weights if calibration else None
        if self.gives_own_span(regime):
            return Weights(scorer=scorer, confidence=scorer.confidence, of_own_span=fitted or UNCALIBRATED)
        return Weights(scorer=scorer, confidence=fitted or scorer.confidence)


def open_parts(folder: Path, name: str) -> Parts:
    manifest = read_manifest(folder)
    return Parts(name=name, folder=folder, manifest=manifest, finder=open_finder(folder, manifest))


def open_finder(folder: Path, manifest: Manifest) -> Scanner | Ensemble:
    if not manifest.members:
        return Scanner(
            open_tokenizer(folder, manifest),
            open_session(folder / NETWORK),
            manifest.network.get("positions", LONGEST_WINDOW),
        )
    homes = [folder / member.folder for member in manifest.members]
    return Ensemble([open_finder(home, read_manifest(home)) for home in homes], manifest.members)
